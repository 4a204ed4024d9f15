#include "monitor/files/file_history.h"

#include <bitset>

#include "property.h"

namespace strictmpi::monitor {
namespace {

constexpr int kFileRanks = 3;
constexpr int kMostFileSteps = 64;

// One step of a rank, with all the steps that happen before it.
struct FileStep {
  protocol::FileEvent event;
  FilePoint point;
  std::bitset<kMostFileSteps> past;
  std::set<Count> bytes = {};
};

// A random run of ranks that share one open file.
class RandomFileRun {
 public:
  RandomFileRun() {
    using enum protocol::FileEvent::Kind;
    for (int rank = 0; rank < kFileRanks; ++rank) add(rank, kOpen);
    for (int left = pick(0, 40); left > 0; --left) {
      const int rank = pick(0, kFileRanks - 1);
      if (pick(0, 1) == 0) pass_message(pick(0, kFileRanks - 1), rank);
      add(rank, *rc::gen::element(kRead, kWrite, kSync, kSync));
    }
    for (int rank = 0; rank < kFileRanks; ++rank) add(rank, kClose);
  }

  std::vector<FileStep> steps;

 private:
  void pass_message(int sender, int receiver) {
    past_[receiver] |= past_[sender];
    for (int rank = 0; rank < kFileRanks; ++rank)
      ticks_[receiver][rank] = std::max(ticks_[receiver][rank], ticks_[sender][rank]);
  }

  void add(int rank, protocol::FileEvent::Kind kind) {
    const int number = static_cast<int>(steps.size());
    const Count tick = ++ticks_[rank][rank];
    protocol::FileClock clock;
    clock.ticks.assign(ticks_[rank].begin(), ticks_[rank].end());
    FileStep step{{.kind = kind, .open = 1, .site = number},
                  {rank, tick, tick, std::make_shared<protocol::FileClock>(clock)},
                  past_[rank]};
    if (kind == protocol::FileEvent::Kind::kRead || kind == protocol::FileEvent::Kind::kWrite) add_bytes(step);
    steps.push_back(step);
    past_[rank].set(number);
  }

  static void add_bytes(FileStep& step) {
    StridedInterval bytes{pick(0, 30), pick(1, 3), 0, pick(1, 3)};
    if (bytes.runs > 1) bytes.stride = bytes.width + pick(1, 4);
    step.event.bytes = {bytes};
    for (Count run = 0; run < bytes.runs; ++run) {
      for (Count offset = bytes.run(run).begin; offset < bytes.run(run).end; ++offset) step.bytes.insert(offset);
    }
  }

  std::array<std::array<Count, kFileRanks>, kFileRanks> ticks_{};
  std::array<std::bitset<kMostFileSteps>, kFileRanks> past_{};
};

// For each pair of conflicting steps, whether nothing at all orders them.
using FileVerdicts = std::map<std::pair<int, int>, bool>;

// Returns the nearest step of the same rank, in the given direction, that is no access.
int nearest_sync(const std::vector<FileStep>& steps, int index, int direction) {
  int sync = index;
  while (steps[sync].point.rank != steps[index].point.rank || !steps[sync].bytes.empty()) sync += direction;
  return sync;
}

FileVerdicts verdicts_of_model(const std::vector<FileStep>& steps) {
  FileVerdicts verdicts;
  auto writes = [&](int index) { return steps[index].event.kind == protocol::FileEvent::Kind::kWrite; };
  for (int later = 0; later < std::ssize(steps); ++later) {
    for (int earlier = 0; earlier < later; ++earlier) {
      auto is_common = [&](Count offset) { return steps[later].bytes.contains(offset); };
      if (steps[earlier].point.rank == steps[later].point.rank || (!writes(earlier) && !writes(later))) continue;
      if (std::ranges::none_of(steps[earlier].bytes, is_common)) continue;
      if (steps[nearest_sync(steps, later, -1)].past[nearest_sync(steps, earlier, 1)]) continue;
      verdicts[{earlier, later}] = !steps[later].past[earlier];
    }
  }
  return verdicts;
}

// The ranks' logs arrive interleaved at random, and the history forgets what it may after each step.
FileVerdicts verdicts_of_history(const std::vector<FileStep>& steps) {
  std::array<std::list<FileStep>, kFileRanks> logs;
  for (const FileStep& step : steps) logs[step.point.rank].push_back(step);
  FileHistory history;
  std::vector<FilePoint> latest(kFileRanks);
  for (std::size_t left = steps.size(); left > 0; --left) {
    int rank = pick(0, kFileRanks - 1);
    while (logs[rank].empty()) rank = (rank + 1) % kFileRanks;
    latest[rank] = logs[rank].front().point;
    history.add(logs[rank].front().event, latest[rank], latest[rank]);
    logs[rank].pop_front();
    history.forget_synchronized(latest);
  }
  FileVerdicts verdicts;
  for (const auto& [kind, calls, bytes] : history.take_conflicts(true))
    verdicts[std::minmax(calls[0].site, calls[1].site)] |= kind != FileConflict::Kind::kUnsynced;
  return verdicts;
}

TEST(FileHistory, FindsTheConflictsOfAModelWhateverTheOrderOfTheLogs) {
  expect_property(400, [] {
    const RandomFileRun run;
    RC_ASSERT(verdicts_of_history(run.steps) == verdicts_of_model(run.steps));
  });
}

TEST(FileHistory, ForgetsWhatIsSynchronized) {
  using enum protocol::FileEvent::Kind;
  FileHistory history;
  Count moments = 0;
  FilePoint point{0, 0, 0, std::make_shared<protocol::FileClock>()};
  auto add = [&](const protocol::FileEvent& event) {
    point.number = point.tick = ++moments;
    history.add(event, point, point);
  };
  add({.kind = kOpen});
  for (Count index = 0; index < 1000; ++index) add({.kind = kWrite, .bytes = {{index * 16, 8}}});
  history.forget_synchronized({point});
  const Count unsynchronized = history.bytes();
  add({.kind = kSync});
  history.forget_synchronized({point});
  EXPECT_LT(history.bytes() * 100, unsynchronized);
}

}  // namespace
}  // namespace strictmpi::monitor
