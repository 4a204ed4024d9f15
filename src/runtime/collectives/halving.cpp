#include "runtime/collectives/halving.h"

#include "runtime/collectives/patterns.h"

namespace strictmpi {
namespace {

// A range of a buffer's elements.
struct Portion {
  Buffer of(const Buffer& buffer) const { return buffer.slice(first, length); }

  Count first;
  Count length;
};

struct Division {
  Portion kept;
  Portion given;
};

Division divide(Portion whole, bool keeps_lower) {
  const Portion lower{whole.first, whole.length / 2};
  const Portion higher{whole.first + lower.length, whole.length - lower.length};
  return keeps_lower ? Division{lower, higher} : Division{higher, lower};
}

// The result so far, which lies in the output once anything has been added. Each element is worked out by one rank
// alone, so the order of the operands is free.
class RunningTotal {
 public:
  RunningTotal(Schedule& schedule, const Buffer& own, const Buffer& output)
      : schedule_(schedule), value_(own), output_(output) {}

  const Buffer& value() const { return value_; }

  // Receives `rank`'s values for the portion and adds them in. No portion may be longer than the one before it, since
  // the spare buffer is reused.
  void absorb(Portion portion, int rank) {
    const Buffer total = portion.of(output_);
    if (value_.address != output_.address) {
      schedule_.receive(total, rank);
      schedule_.reduce(portion.of(value_), total);
      value_ = output_;
      return;
    }
    if (!spare_.layout) spare_ = schedule_.scratch_like({0, portion.length, schedule_.element_layout()});
    schedule_.receive(spare_.slice(0, portion.length), rank);
    schedule_.reduce(spare_.slice(0, portion.length), total);
  }

 private:
  Schedule& schedule_;
  Buffer value_;
  const Buffer& output_;
  Buffer spare_;
};

}  // namespace

[[gnu::noinline]] void plan_allreduce_by_halving(Schedule& schedule, const Buffer& own, const Buffer& output) {
  const Butterfly butterfly(schedule.rank(), schedule.size());
  if (butterfly.sits_out()) return add_delegation(schedule, own, output, butterfly.companion());
  if (schedule.size() == 1 && own.address != output.address) return schedule.copy(own, output);

  RunningTotal total(schedule, own, output);
  Portion portion{0, own.length()};
  const bool has_companion = butterfly.companion() != kProcNull;
  if (has_companion) total.absorb(portion, butterfly.companion());

  std::vector<Division> divisions;
  for (int round = 0; round < butterfly.rounds(); ++round) {
    const Division& division = divisions.emplace_back(divide(portion, butterfly.partner(round) > schedule.rank()));
    schedule.send(division.given.of(total.value()), butterfly.partner(round));
    total.absorb(division.kept, butterfly.partner(round));
    portion = division.kept;
  }
  for (int round = butterfly.rounds() - 1; round >= 0; --round) {
    schedule.send(divisions[round].kept.of(output), butterfly.partner(round));
    schedule.receive(divisions[round].given.of(output), butterfly.partner(round));
    schedule.join();
  }
  if (has_companion) schedule.send(output, butterfly.companion());
}

}  // namespace strictmpi
