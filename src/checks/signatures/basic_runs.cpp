#include "checks/signatures/basic_runs.h"

namespace strictmpi::checks {
namespace {

class RunLister {
 public:
  RunLister(const Signature& signature, Count bytes) : signature_(signature), bytes_left_(bytes) {}

  void add(Signature::Run run) {
    const std::span<const Basic> basics = basic_types();
    if (run.part < std::ssize(basics)) {
      const Basic& basic = basics[run.part];
      const Count bytes = run.copies > bytes_left_ / basic.size() ? bytes_left_ : run.copies * basic.size();
      if (bytes > 0) append_run(runs, {&basic, bytes});
      bytes_left_ -= bytes;
      return;
    }
    const std::vector<Signature::Run>& list = signature_.lists[run.part - basics.size()];
    // Many copies of a single run are one run.
    if (list.size() == 1)
      return add({list[0].part, std::min(run.copies, bytes_left_) * std::min(list[0].copies, bytes_left_)});
    for (Count copy = 0; copy < run.copies && !list.empty() && !is_full(); ++copy) {
      for (auto each = list.begin(); each != list.end() && !is_full(); ++each) add(*each);
    }
  }

  std::vector<BasicRun> runs;

 private:
  // A long list of blocks of one type makes a single run, so the steps are limited too.
  bool is_full() { return bytes_left_ == 0 || runs.size() >= kMostBasicRuns || ++steps_ > 64 * kMostBasicRuns; }

  const Signature& signature_;
  Count bytes_left_;
  std::size_t steps_ = 0;
};

}  // namespace

void append_run(std::vector<BasicRun>& runs, BasicRun run) {
  if (runs.empty() || runs.back().basic != run.basic) return runs.push_back(run);
  runs.back().bytes += run.bytes;
}

std::vector<BasicRun> basic_runs_of(const Signature& signature, Count bytes) {
  // Products of two counts then cannot overflow.
  RunLister lister(signature, std::min(bytes, Count{1} << 31));
  lister.add({static_cast<int>(basic_types().size() + signature.lists.size() - 1), bytes});
  return std::move(lister.runs);
}

}  // namespace strictmpi::checks
