#include "monitor/files/consistency.h"

#include <absl/hash/hash.h>

#include "generated/catalogue.h"

namespace strictmpi::monitor {
namespace {

constexpr Count kLeastBytesToPrune = 1 << 20;
constexpr Count kMostBytesOfHistory = 512 << 20;

Count bytes_of(const protocol::FileClock& clock) {
  return static_cast<Count>(sizeof clock + (clock.ticks.size() + clock.inputs.size()) * sizeof(Count));
}

Problem problem_of(const FileConflict& conflict, const std::string& name, const std::string& first,
                   const std::string& second) {
  const std::string bytes = phrase::bytes_of_file(conflict.bytes.begin, conflict.bytes.end - 1, name);
  switch (conflict.kind) {
    case FileConflict::Kind::kRace:
      return problem::FileRace{first, second, bytes};
    case FileConflict::Kind::kSameData:
      return problem::FileSameData{first, second, bytes};
    case FileConflict::Kind::kUnsynced:
      return problem::FileUnsynced{first, second, bytes};
    case FileConflict::Kind::kDeletedWhileOpen:
      return problem::FileDeletedWhileOpen{first, name, second};
    case FileConflict::Kind::kSeparateOpens:
      return problem::FileSeparateOpens{first, second, name};
    default:
      return problem::FileNotUnique{first, second, name};
  }
}

}  // namespace

std::shared_ptr<const protocol::FileClock> ConsistencyChecker::shared_copy_of(const protocol::FileClock& clock) {
  auto& known = clocks_[absl::HashOf(clock.ticks, clock.inputs, clock.is_incomplete)];
  std::shared_ptr<const protocol::FileClock> shared = known.lock();
  if (shared && *shared == clock) return shared;
  shared = std::make_shared<protocol::FileClock>(clock);
  known = shared;
  bytes_ += bytes_of(clock);
  return shared;
}

void ConsistencyChecker::handle(int rank, const protocol::FileLog& log) {
  const auto ranks = static_cast<std::size_t>(std::max(rank_access_.size(), rank + 1));
  sites_.resize(std::max(sites_.size(), ranks));
  latest_.resize(sites_.size());
  std::ranges::copy(log.new_sites, std::back_inserter(sites_[rank]));
  std::vector<std::shared_ptr<const protocol::FileClock>> clocks;
  clocks.reserve(log.clocks.size());
  for (const protocol::FileClock& clock : log.clocks) clocks.push_back(shared_copy_of(clock));

  auto point_of = [&](protocol::FileMoment moment) {
    return FilePoint{rank, moment.number, moment.tick, clocks.at(moment.clock)};
  };
  for (const protocol::FileEvent& event : log.events) add(rank, event, point_of(event.begin), point_of(event.end));
  if (bytes_ > next_pruning_) limit_memory();
}

void ConsistencyChecker::add(int rank, const protocol::FileEvent& event, const FilePoint& begin, const FilePoint& end) {
  using enum protocol::FileEvent::Kind;
  latest_[rank] = end;
  if (event.kind == kDelete) return file_of(event).history.add(event, begin, end);
  if (event.kind == kOpen) opens_[{rank, event.open}] = event;
  // An access whose request was never completed can end after its file is closed.
  const auto handle = opens_.find({rank, event.open});
  if (event.kind == kProgress || handle == opens_.end()) return;

  const protocol::FileEvent& open = handle->second;
  KnownFile& file = file_of(open);
  // Resizing counts as a write that suits any format.
  if (event.kind == kWrite || !event.is_about_size) {
    const FileCall call{rank, event.site, event.kind == kWrite};
    formats_.add(open, call, format_of(call), event.bytes, call.writes ? end : begin);
  }
  const Count bytes_before = file.history.bytes();
  file.history.add(event, begin, end);
  bytes_ += file.history.bytes() - bytes_before;
  if (event.kind != kClose) return;
  formats_.note_close(open, event.version);
  opens_.erase(handle);
  if (!file.history.is_open()) report_conflicts(file, false);
}

ConsistencyChecker::KnownFile& ConsistencyChecker::file_of(const protocol::FileEvent& open_or_deletion) {
  const auto [file, is_new] = files_.try_emplace(open_or_deletion.file);
  if (is_new) file->second = {open_or_deletion.name, FileHistory(monitor_.options().is_pedantic)};
  return file->second;
}

void ConsistencyChecker::limit_memory() {
  bytes_ = 0;
  for (auto file = files_.begin(); file != files_.end();) {
    FileHistory& history = file->second.history;
    history.forget_synchronized(latest_);
    bytes_ += history.bytes();
    if (history.empty()) report_conflicts(file->second, true);
    file = history.empty() ? files_.erase(file) : std::next(file);
  }
  std::erase_if(clocks_, [this](const auto& entry) {
    const auto clock = entry.second.lock();
    if (clock) bytes_ += bytes_of(*clock);
    return !clock;
  });
  if (bytes_ > kMostBytesOfHistory) {
    for (auto& [id, file] : files_) file.history.forget_accesses();
    monitor_.note_unchecked(Unchecked::kFileAccesses, {});
    bytes_ = 0;
  }
  next_pruning_ = std::clamp(2 * bytes_, kLeastBytesToPrune, bytes_ + kMostBytesOfHistory / 4);
}

// Of the conflicts between two calls, only the gravest is told, with its lowest ranks as the example.
void ConsistencyChecker::report_conflicts(KnownFile& file, bool is_final) {
  std::map<Stacks, std::pair<FileConflict, RankSet>> gravest;
  for (const FileConflict& conflict : file.history.take_conflicts(is_final)) {
    const Stacks stacks = std::minmax(site_of(conflict.calls[0]).stack, site_of(conflict.calls[1]).stack);
    auto& [example, ranks] = gravest.try_emplace(stacks, conflict, RankSet()).first->second;
    if (conflict.kind != example.kind) continue;
    for (const FileCall& call : conflict.calls) ranks.add(call.rank);
  }
  for (const auto& [stacks, found] : gravest) {
    const auto [known, is_new] = gravest_reported_.try_emplace(stacks, found.first.kind);
    if (!is_new && known->second <= found.first.kind) continue;
    known->second = found.first.kind;
    report(found.first, file.name, found.second);
  }
}

void ConsistencyChecker::report(const FileConflict& conflict, const std::string& name, const RankSet& ranks) {
  std::vector<Location> calls;
  for (const FileCall& call : conflict.calls) {
    Location& location = calls.emplace_back(site_of(call));
    location.role = call.writes ? role::kWritten : role::kRead;
    if (conflict.kind == FileConflict::Kind::kNotUnique || conflict.kind == FileConflict::Kind::kDeletedWhileOpen)
      location.role = role::kDefault;
  }
  auto describe = [&](int index) { return phrase::access_by(conflict.calls[index].rank, calls[index].function()); };
  report(problem_of(conflict, name, describe(0), describe(1)), calls, ranks);
}

void ConsistencyChecker::report(const FormatMismatch& mismatch) {
  const bool is_representation = have_other_representations(format_of(mismatch.read), format_of(mismatch.write));
  auto how = [&](const FileCall& call) {
    const protocol::FileFormat& format = format_of(call);
    return is_representation ? phrase::in_representation(format.representation) : phrase::with_etype(format.etype);
  };
  const std::string bytes = phrase::bytes_of_file(mismatch.bytes.begin, mismatch.bytes.end - 1, mismatch.file);
  std::vector<Location> calls{site_of(mismatch.read), site_of(mismatch.write)};
  calls[0].role = role::kRead;
  calls[1].role = role::kWritten;
  report(problem::FileFormat{bytes, how(mismatch.read), how(mismatch.write)}, calls, {mismatch.read.rank});
}

void ConsistencyChecker::report(const Problem& problem, const std::vector<Location>& calls, const RankSet& ranks) {
  const protocol::Finding finding{wording_of(problem), calls, ranks, 1};
  monitor_.add([finding](Symbolizer& symbolizer) { return symbolizer.symbolize(finding); });
}

void ConsistencyChecker::finish() {
  for (auto& [id, file] : files_) report_conflicts(file, true);
  const FormatHistory::Mismatches mismatches = std::exchange(formats_, {}).find_mismatches();
  for (const FormatMismatch& mismatch : mismatches.list) report(mismatch);
  if (mismatches.is_incomplete) monitor_.note_unchecked(Unchecked::kFileFormats, {});
}

}  // namespace strictmpi::monitor
