#include "checks/reductions/trials.h"

#include <cmath>

#include "checks/hangs/isolation.h"
#include "checks/signatures/basic_runs.h"
#include "runtime/base/valgrind.h"
#include "runtime/errors/unchecked.h"
#include "runtime/reductions/op.h"

namespace strictmpi::checks {
namespace {

constexpr Count kMostTriedBytes = 1 << 20;
// Results that differ by less than this part of the largest number in their element may be equal but for rounding.
constexpr double kRoundingTolerance = 1e-3;

Values values_of(const Buffer& buffer) {
  Values values(buffer.bytes());
  buffer.pack(0, buffer.bytes(), values.data());
  return values;
}

// Returns nullopt for anything but a float or a double.
std::optional<double> real_at(const Basic& basic, const std::byte* number) {
  if (basic.number == Number::kFloat) return load<float>(number);
  return basic.number == Number::kDouble ? std::optional(load<double>(number)) : std::nullopt;
}

// Bytes and characters can be padding or parts of reals, and other reals are not decoded.
bool is_exact(const Basic& basic) {
  using enum Category;
  return basic.category == kCInteger || basic.category == kFortranInteger || basic.category == kMultiLanguage ||
         basic.category == kLogical;
}

// All memory is allocated before the process is copied, since the copy cannot get more.
class TrialRunner {
 public:
  TrialRunner(const OpApplication& application, const Operands& operands)
      : application_(application),
        runs_(basic_runs_of(Signature::of(*application.type.layout), application.type.layout->size())),
        in_(operands.in),
        inout_(operands.inout),
        left_(OwnedBuffer::shaped_like(application.in)),
        right_(OwnedBuffer::shaped_like(application.inout)),
        whole_(in_.size()),
        other_(in_.size()),
        partial_(in_.size()) {}

  Trials failed_among(Trials wanted) {
    apply(in_, inout_, 0, count(), whole_);
    const Trials failed{wanted.length && ignores_length(), wanted.order && depends_on_order()};
    return failed.any() ? failed : Trials{.grouping = wanted.grouping && depends_on_grouping()};
  }

 private:
  Count count() const { return application_.in.count; }
  Count element_bytes() const { return application_.type.layout->size(); }

  void apply(const Values& in, const Values& inout, Count first, Count length, Values& result) {
    left_.buffer.unpack(0, std::ssize(in), in.data());
    right_.buffer.unpack(0, std::ssize(inout), inout.data());
    application_.op.call_function(left_.buffer.slice(first, length), right_.buffer.slice(first, length),
                                  application_.type);
    right_.buffer.pack(0, std::ssize(result), result.data());
  }

  // Neither test compares two computed values, so rounding cannot matter.
  bool ignores_length() {
    auto has_changed_later_elements = [this](const Values& result) {
      return !std::equal(result.begin() + element_bytes(), result.end(), inout_.begin() + element_bytes());
    };
    apply(in_, inout_, 0, 1, other_);
    if (has_changed_later_elements(other_)) return true;
    if (has_changed_later_elements(whole_)) return false;
    apply(in_, inout_, 1, count() - 1, other_);
    return has_changed_later_elements(other_);
  }

  void for_each_number(Count element, auto visit) const {
    Count offset = element * element_bytes();
    for (const auto& [basic, bytes] : runs_) {
      for (const Count end = offset + bytes; offset < end; offset += size_of(basic->number)) visit(*basic, offset);
    }
  }

  bool differs_in(Count element) const {
    double largest = 0;
    double largest_difference = 0;
    bool has_other_integer = false;
    for_each_number(element, [&](const Basic& basic, Count offset) {
      has_other_integer |= is_exact(basic) && std::memcmp(&whole_[offset], &other_[offset], size_of(basic.number)) != 0;
      if (!real_at(basic, &whole_[offset])) return;
      auto real_in = [&](const Values& values) { return real_at(basic, &values[offset]).value_or(0); };
      for (const Values* values : {&in_, &inout_, &whole_}) largest = std::fmax(largest, std::fabs(real_in(*values)));
      largest_difference = std::fmax(largest_difference, std::fabs(real_in(whole_) - real_in(other_)));
    });
    return has_other_integer || largest_difference > kRoundingTolerance * largest;
  }

  bool depends_on_order() {
    apply(inout_, in_, 0, count(), other_);
    for (Count element = 0; element < count(); ++element) {
      if (differs_in(element) && is_computed(element)) return true;
    }
    return false;
  }

  // Compares (a op b) op b with a op (b op b). This trial comes last, since it replaces the result for all elements.
  bool depends_on_grouping() {
    apply(whole_, inout_, 0, count(), whole_);
    apply(inout_, inout_, 0, count(), partial_);
    apply(in_, partial_, 0, count(), other_);
    for (Count element = 0; element < count(); ++element) {
      if (differs_in(element)) return true;
    }
    return false;
  }

  // An element that the function leaves alone in both orders may be unused, as after the end of a list.
  bool is_computed(Count element) const {
    auto is_same = [&](const Values& one, const Values& other) {
      return std::memcmp(&one[element * element_bytes()], &other[element * element_bytes()], element_bytes()) == 0;
    };
    return count() == 1 || !is_same(whole_, inout_) || !is_same(other_, in_);
  }

  const OpApplication& application_;
  const std::vector<BasicRun> runs_;
  const Values& in_;
  const Values& inout_;
  const OwnedBuffer left_;
  const OwnedBuffer right_;
  // The result for all elements, and that of a trial.
  Values whole_;
  Values other_;
  Values partial_;
};

}  // namespace

std::optional<Operands> Operands::of(const OpApplication& application) {
  if (!is_under_valgrind() && application.in.bytes() <= kMostTriedBytes)
    return Operands{values_of(application.in), values_of(application.inout)};
  note_unchecked(Unchecked::kUserOperations);
  return std::nullopt;
}

Trials Operands::decisive_among(Trials wanted, const Buffer& result) const {
  if (in != inout) return wanted;
  return {.length = wanted.length, .grouping = wanted.grouping && values_of(result) != in};
}

Trials run_trials(const OpApplication& application, const Operands& operands, Trials wanted) {
  std::optional<IsolationPlan> plan = plan_isolation();
  Trials failed;
  if (!plan) {
    note_unchecked(Unchecked::kUserOperations);
    return failed;
  }
  // The copy's memory is its own, and need not be watched.
  plan->to_watch.clear();
  plan->code.clear();
  TrialRunner runner(application, operands);
  const ProcessCopy copy = copy_process();
  if (copy.is_copy) {
    isolate(*plan, copy.pipe.get());
    try {
      failed = runner.failed_among(wanted);
    } catch (...) {
      give_up_in_isolation();
    }
    answer_from_isolation(copy.pipe.get(), std::as_bytes(std::span(&failed, 1)));
  }
  if (read(copy.pipe.get(), &failed, sizeof failed) != sizeof failed) note_unchecked(Unchecked::kUserOperations);
  return failed;
}

}  // namespace strictmpi::checks
