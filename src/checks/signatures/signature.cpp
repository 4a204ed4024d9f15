#include "checks/signatures/signature.h"

#include <algorithm>
#include <limits>

#include "checks/signatures/polynomial.h"
#include "generated/catalogue.h"
#include "runtime/base/hash.h"
#include "runtime/base/hash_tables.h"

namespace strictmpi::checks {
namespace {

using Run = Signature::Run;

int first_list() {
  return static_cast<int>(basic_types().size());
}

int by_name(const Basic& type) {
  return static_cast<int>(&type - basic_types().data());
}

// Basic types that every MPI stores alike on this platform all get the index of the first such type.
int by_representation(const Basic& type) {
  auto representation_of = [](const Basic& each) {
    using enum Category;
    const bool is_special =
        each.category == kLogical || each.category == kComplex || each.category == kByte || each.category == kPacked;
    const bool is_text = each.category == kCharacter && each.size() == 1;
    const Number as_char = std::is_signed_v<char> ? Number::kInt8 : Number::kUint8;
    return std::pair(is_special ? each.category : kCInteger, is_text ? as_char : each.number);
  };
  return by_name(*std::ranges::find(basic_types(), representation_of(type), representation_of));
}

const Basic* only_basic_type(const Layout& layout) {
  return layout.unit() != nullptr ? layout.unit()->as_basic() : nullptr;
}

class Builder {
 public:
  Signature build(const Layout& layout) {
    signature_.lists.push_back({run_of(layout)});
    if (const Basic* basic = only_basic_type(layout))
      signature_.unit = layout.unit()->f90_name() != nullptr ? layout.unit()->f90_name() : basic->name;
    return std::move(signature_);
  }

 private:
  Run run_of(const Layout& layout) {
    if (const Basic* basic = only_basic_type(layout)) return {by_name(*basic), layout.elements()};
    if (const auto known = known_.find(&layout); known != known_.end()) return known->second;

    std::vector<Run> list;
    for (const Layout::Block& block : layout.block_list()) {
      const Run element = run_of(*block.element);
      if (list.empty() || list.back().part != element.part) list.push_back({element.part, 0});
      list.back().copies += element.copies * block.length;
    }
    Run once = list.size() == 1 ? list.front() : Run{first_list() + static_cast<int>(signature_.lists.size()), 1};
    if (list.size() != 1) signature_.lists.push_back(std::move(list));
    once.copies *= layout.repeats();
    return known_[&layout] = once;
  }

  Signature signature_;
  HashMap<const Layout*, Run> known_;
};

// A range of packed data. Positions count bytes, so that a message's length says which prefix to compare.
struct Stretch {
  Stretch then(const Stretch& next) const {
    return {bytes + next.bytes, elements + next.elements, hash.then(next.hash)};
  }
  Stretch repeated(Count copies) const { return {bytes * copies, elements * copies, hash.repeated(copies)}; }

  Count bytes = 0;
  Count elements = 0;
  Polynomial hash;
};

// The infinite repetition of a signature.
class Sequence {
 public:
  struct Position {
    Stretch before;
    const Basic* type;
  };

  Sequence(const Signature& signature, int (*symbol_of)(const Basic&)) : signature_(signature) {
    for (const Basic& type : basic_types()) parts_.push_back({type.size(), 1, {symbol_of(type) + 1U, type.size()}});
    for (const std::vector<Run>& list : signature.lists) {
      Stretch whole;
      for (const Run& run : list) whole = whole.then(parts_[run.part].repeated(run.copies));
      parts_.push_back(whole);
    }
  }

  const Stretch& period() const { return parts_.back(); }

  // Returns the element that contains the byte at `offset`.
  Position at(Count offset) const {
    Stretch before;
    for (int part = static_cast<int>(parts_.size()) - 1;;) {
      before = before.then(parts_[part].repeated((offset - before.bytes) / parts_[part].bytes));
      if (part < first_list()) return {before, &basic_types()[part]};
      for (const Run& run : signature_.lists[part - first_list()]) {
        part = run.part;
        if (offset - before.bytes < run.copies * parts_[part].bytes) break;
        before = before.then(parts_[part].repeated(run.copies));
      }
    }
  }

  // Returns the hash of the prefix up to and including the element at `offset`.
  std::uint64_t hash_through(Count offset) const {
    const auto [before, type] = at(offset);
    return before.hash.then(parts_[by_name(*type)].hash).value();
  }

 private:
  const Signature& signature_;
  std::vector<Stretch> parts_;
};

Difference::Kind kind_of(const Basic& sent, const Basic& received) {
  if (by_representation(sent) == by_representation(received)) return Difference::Kind::kName;
  const bool has_byte = sent.category == Category::kByte || received.category == Category::kByte;
  return has_byte ? Difference::Kind::kByte : Difference::Kind::kType;
}

// MPI_PACKED matches anything, and nothing can be said of what follows it.
std::optional<Difference> first_difference(const Sequence& sent, const Sequence& received) {
  auto agree_through = [&](Count offset) { return sent.hash_through(offset) == received.hash_through(offset); };
  // Periodic sequences that agree for the sum of their periods agree for ever (Fine and Wilf).
  constexpr Count kLongest = std::numeric_limits<Count>::max() / 4;
  Count differing = std::min(sent.period().bytes, kLongest) + std::min(received.period().bytes, kLongest);
  if (agree_through(differing)) return std::nullopt;
  for (Count agreeing = -1; differing - agreeing > 1;) {
    const Count middle = agreeing + (differing - agreeing) / 2;
    (agree_through(middle) ? agreeing : differing) = middle;
  }

  const auto [before, sent_type] = sent.at(differing);
  const Basic* received_type = received.at(differing).type;
  if (sent_type->category == Category::kPacked || received_type->category == Category::kPacked) return std::nullopt;
  return Difference{kind_of(*sent_type, *received_type), before.elements, differing, sent_type->name,
                    received_type->name};
}

std::optional<Difference> first_difference_in_name(const Signature& sent, const Signature& received) {
  std::optional<Difference> difference = first_difference({sent, by_name}, {received, by_name});
  const bool have_units = !sent.unit.empty() && !received.unit.empty();
  if (!have_units || sent.unit == received.unit) return difference;
  if (difference) return Difference{difference->kind, 0, 0, sent.unit, received.unit};
  const bool is_same_basic = sent.lists.back().front().part == received.lists.back().front().part;
  return is_same_basic ? std::optional(Difference{Difference::Kind::kName, 0, 0, sent.unit, received.unit})
                       : std::nullopt;
}

}  // namespace

Signature Signature::of(const Layout& layout) {
  return Builder().build(layout);
}

std::string Signature::describe(Count bytes) const {
  const int part = lists.back().front().part;
  if (bytes == 0) return phrase::no_data();
  if (part < first_list()) return phrase::basic_data(bytes / basic_types()[part].size(), basic_types()[part].name);
  return phrase::mixed_data(Sequence(*this, by_name).at(bytes).before.elements, bytes);
}

STRICTMPI_RARE Pattern compute_pattern(const Layout& layout) {
  if (layout.unit() != nullptr && layout.unit() != &layout) return pattern_of(*layout.unit());
  const Signature signature = Signature::of(layout);
  constexpr Pattern kLargest = (Pattern{1} << kPatternBits) - 1;
  if (layout.f90_name() != nullptr) return hash_of_text(layout.f90_name()) % kLargest + 1;
  return Sequence(signature, by_name).period().hash.of_any_repetition() % kLargest + 1;
}

Differences::Differences(const Signature& sent, const Signature& received)
    : in_name_(first_difference_in_name(sent, received)),
      in_representation_(first_difference({sent, by_representation}, {received, by_representation})) {}

std::optional<Difference> Differences::within(Count bytes) const {
  for (const std::optional<Difference>* difference : {&in_representation_, &in_name_}) {
    if (*difference && (*difference)->offset < bytes) return *difference;
  }
  return std::nullopt;
}

}  // namespace strictmpi::checks
