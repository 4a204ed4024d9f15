#include "checks/variables/types.h"

#include <absl/container/flat_hash_map.h>

#include "checks/memory/footprint.h"
#include "checks/variables/spot.h"
#include "generated/catalogue.h"
#include "runtime/base/immortal.h"

namespace strictmpi::checks {
namespace {

using notice::Type;
using Form = Type::Form;

// Arrays repeat, so a difference shows early.
constexpr Count kMostElements = 4096;
constexpr std::size_t kMostRememberedFits = 1 << 12;
// So far before a buffer, a pointer to a struct may still be what leads to it.
constexpr Count kFurthestMember = 4096;

enum class Fit { kExact, kOtherSign, kNone };

struct Misfit {
  Fit fit;
  Address address;
  const Basic* basic;
};

Form form_of(const Basic& basic) {
  if (basic.category == Category::kFloatingPoint || basic.category == Category::kComplex) return Form::kFloat;
  if (basic.category != Category::kCInteger && basic.category != Category::kFortranInteger) return Form::kInteger;
  return basic.number >= Number::kUint8 ? Form::kUnsigned : Form::kSigned;
}

Fit fit_of_number(const Basic& basic, const Type& scalar) {
  const Form form = form_of(basic);
  if (scalar.bytes != size_of(basic.number) || (form == Form::kFloat) != (scalar.form == Form::kFloat))
    return Fit::kNone;
  const bool both_have_signs =
      form != Form::kInteger && (scalar.form == Form::kSigned || scalar.form == Form::kUnsigned);
  return both_have_signs && form != scalar.form ? Fit::kOtherSign : Fit::kExact;
}

bool is_number_of(const Type& type, const Basic& basic) {
  return type.form <= Form::kFloat && fit_of_number(basic, type) == Fit::kExact;
}

bool is_untyped(const Basic& basic) {
  return basic.category == Category::kByte || basic.category == Category::kPacked;
}

// Walks a buffer's basic elements until one does not fit at all.
class Comparer {
 public:
  Comparer(const TypedMemory& typed, bool is_derived) : typed_(typed), is_derived_(is_derived) {}

  void compare(const Layout& layout, Address base, Count count) {
    if (const Basic* basic = layout.as_basic()) return compare_run(*basic, base, count);
    for (Count element = 0; element < count && !is_over(); ++element) {
      for (Count repeat = 0; repeat < layout.repeats() && !is_over(); ++repeat) {
        for (const Layout::Block& block : layout.block_list()) {
          if (is_over()) return;
          compare(*block.element, base + element * layout.extent() + repeat * layout.stride() + block.displacement,
                  block.length);
        }
      }
    }
  }

  std::optional<Misfit> worst;

 private:
  bool is_over() const { return elements_left_ <= 0 || (worst && worst->fit == Fit::kNone); }

  void note(Fit fit, Address address, const Basic& basic) {
    if (fit > (worst ? worst->fit : Fit::kExact)) worst = {fit, address, &basic};
  }

  // An address can be sent as an integer. But with the very type that it points to, the & is a slip.
  bool is_pointer_to(const Basic& basic, const Type& scalar) const {
    if (scalar.form != Form::kPointer || scalar.element == Type::kNone) return false;
    const Type& pointee = typed_.table->types[scalar.element];
    const bool is_number = pointee.form >= Form::kCharacter && pointee.form <= Form::kFloat;
    const bool suits_address = basic.category == Category::kMultiLanguage || basic.number == Number::kUint64;
    return is_number && !suits_address && fit_of_number(basic, pointee) == Fit::kExact;
  }

  void compare_run(const Basic& basic, Address start, Count count) {
    --elements_left_;
    if (is_untyped(basic)) return;
    if (basic.size() == 1 && basic.category != Category::kLogical) return compare_characters(basic, start, count);
    const Count bytes = size_of(basic.number);
    for (Count index = 0; index < count * basic.parts() && !is_over(); ++index, --elements_left_) {
      const Address address = start + index * bytes;
      note(fit_at(spot_at(typed_, address), basic), address, basic);
    }
  }

  Fit fit_at(const Spot& spot, const Basic& basic) const {
    if (spot.scalar != nullptr && spot.scalar->form == Form::kStorage) return Fit::kExact;
    if (spot.scalar == nullptr || spot.offset != 0 || is_pointer_to(basic, *spot.scalar)) return Fit::kNone;
    return fit_of_number(basic, *spot.scalar);
  }

  // Programs use them for the bytes of anything, in pieces of any size. But a count of values is no count of bytes.
  void compare_characters(const Basic& basic, Address start, Count count) {
    const Spot first = spot_at(typed_, start);
    if (first.scalar == nullptr || first.scalar->form == Form::kStorage) return;
    const bool is_all_of_variable =
        start == typed_.memory.begin && count * first.scalar->bytes == typed_.memory.length();
    const bool is_one_member = is_derived_ && !first.is_element && count < first.scalar->bytes;
    const bool is_lone_pointer = first.scalar->bytes == typed_.memory.length() && is_pointer_to(basic, *first.scalar);
    if (first.scalar->bytes > 1 && (is_all_of_variable || is_one_member || is_lone_pointer))
      note(Fit::kNone, start, basic);
  }

  const TypedMemory& typed_;
  const bool is_derived_;
  Count elements_left_ = kMostElements;
};

const Type& innermost_element(const TypedMemory& typed) {
  const Type* type = &typed.table->types[typed.type];
  while (type->form == Form::kArray) type = &typed.table->types[type->element];
  return *type;
}

// `phase` is how far into an element of the variable the buffer begins.
[[gnu::noinline]] std::optional<Misfit> search_for_misfit(const Buffer& buffer, const TypedMemory& typed, Count phase) {
  const Type& element = innermost_element(typed);
  const Basic* basic = buffer.layout->as_basic();
  // The reference keeps the layout's address from being reused.
  auto& fits = immortal<absl::flat_hash_map<std::tuple<const Type*, Count, const Layout*, Count>, LayoutRef>>();
  const std::tuple key(&element, phase, buffer.layout.get(), buffer.count);
  if (fits.contains(key)) return std::nullopt;
  Comparer comparer(typed, basic == nullptr);
  comparer.compare(*buffer.layout, buffer.address, buffer.count);
  // What characters fit depends on the whole variable.
  if (fits.size() == kMostRememberedFits) fits.clear();
  if (!comparer.worst && (basic == nullptr || basic->size() > 1)) fits.emplace(key, buffer.layout);
  return comparer.worst;
}

std::optional<Misfit> find_misfit(const Buffer& buffer, const TypedMemory& typed) {
  const Type& element = innermost_element(typed);
  if (element.form == Form::kStorage) return std::nullopt;
  const Count phase = (buffer.address - typed.memory.begin) % element.bytes;
  const Basic* basic = buffer.layout->as_basic();
  if (basic != nullptr && phase == 0 && is_number_of(element, *basic)) return std::nullopt;
  return search_for_misfit(buffer, typed, phase);
}

template <class Mismatch>
STRICTMPI_RARE Problem problem_of(const Misfit& misfit, const TypedMemory& typed, Name name) {
  Problem problem = Mismatch{name.text(), misfit.basic->name, describe_spot(typed, misfit.address)};
  problem.places.push_back(typed.declaration());
  return problem;
}

// A block is often carved up, so a pointer speaks only for the element that it points to, or for an array from there.
[[gnu::noinline]] bool speaks_for(const TypedMemory& pointee, const Buffer& buffer) {
  const Type& type = pointee.table->types[pointee.type];
  const Interval data = hull_of(buffer).shifted(-pointee.memory.begin);
  if (!pointee.variable->is_named || data.begin >= type.bytes) return false;
  // A derived class can have its members in the padding of its base.
  if (spot_at(pointee, hull_of(buffer).begin).scalar == nullptr) return false;
  const bool may_be_header = buffer.count == 1 && buffer.layout->unit() == nullptr;
  return !may_be_header || data.end <= type.bytes;
}

}  // namespace

bool suits_throughout(const TypedMemory& variable, const Layout& layout) {
  const Basic* basic = layout.as_basic();
  if (basic == nullptr || !variable.is_fixed) return false;
  const Type& element = innermost_element(variable);
  if (element.form == Form::kStorage || is_untyped(*basic)) return true;
  return is_number_of(element, *basic) && variable.memory.begin % element.bytes == 0;
}

bool pointers_plainly_agree(const Buffer& buffer) {
  const Basic& basic = *buffer.layout->as_basic();
  for (const LivePointer& pointer : live_pointers()) {
    const auto distance = static_cast<std::uint64_t>(buffer.address) - pointer.value();
    if (distance >= static_cast<std::uint64_t>(pointer.pointee->bytes) || !pointer.variable->is_named) continue;
    if (distance != 0 || !(is_number_of(*pointer.pointee, basic) || is_untyped(basic))) return false;
  }
  return true;
}

std::optional<Problem> mismatch_with_variable(const Buffer& buffer, const TypedMemory& variable, Name name) {
  const std::optional<Misfit> misfit = find_misfit(buffer, variable);
  if (!misfit) return std::nullopt;
  if (misfit->fit == Fit::kOtherSign) return problem_of<problem::VariableSign>(*misfit, variable, name);
  return problem_of<problem::VariableType>(*misfit, variable, name);
}

std::optional<Problem> mismatch_with_elements(const Buffer& buffer, Interval memory, const notice::Variables& table,
                                              Name name) {
  static const notice::Variable nameless{};
  const std::optional<Misfit> misfit = find_misfit(buffer, {memory, &table, &nameless, 0});
  if (!misfit) return std::nullopt;
  const std::string actual = phrase::values_of_type(table.types[0].name);
  if (misfit->fit == Fit::kOtherSign) return problem::VariableSign{name.text(), misfit->basic->name, actual};
  return problem::VariableType{name.text(), misfit->basic->name, actual};
}

std::optional<Problem> mismatch_with_pointers(const Buffer& buffer, Name name) {
  const Address start = buffer.start();
  const Pointees pointees = pointees_within({start - kFurthestMember, start + 1});
  for (const TypedMemory& pointee : pointees) {
    const std::optional<Misfit> misfit = speaks_for(pointee, buffer) ? find_misfit(buffer, pointee) : std::nullopt;
    if (!misfit) continue;
    auto vouches = [&](const TypedMemory& other) {
      const bool is_typed = innermost_element(other).form != Form::kStorage;
      return other.memory.begin >= pointee.memory.begin && is_typed && !find_misfit(buffer, other);
    };
    if (std::ranges::any_of(pointees, vouches)) continue;
    if (pointee.variable->is_allocatable) return mismatch_with_variable(buffer, pointee, name);
    return problem_of<problem::VariablePointee>(*misfit, pointee, name);
  }
  return std::nullopt;
}

std::optional<Problem> mismatch_with_stored_pointer(Address address, const TypedMemory& variable, Name name) {
  const Spot spot = spot_at(variable, address);
  if (spot.scalar == nullptr || spot.room >= Count{sizeof(void*)}) return std::nullopt;
  Problem problem = problem::VariableNotPointer{name.text(), describe_spot(variable, address)};
  problem.places.push_back(variable.declaration());
  return problem;
}

}  // namespace strictmpi::checks
