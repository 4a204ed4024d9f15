#include "checks/variables/comparison.h"

#include "checks/intervals/footprint.h"
#include "checks/variables/scalar_position.h"
#include "runtime/base/hash_tables.h"
#include "runtime/base/no_destructor.h"
#include "runtime/errors/unchecked.h"

namespace strictmpi::checks {
namespace {

using protocol::Type;
using Form = Type::Form;

// Only this many elements are compared. Arrays repeat, so a difference shows early.
constexpr Count kMaxElements = 4096;
constexpr std::size_t kMaxRememberedFits = 1 << 12;

Form form_of(const Basic& basic) {
  if (basic.category == Category::kFloatingPoint || basic.category == Category::kComplex) return Form::kFloat;
  if (basic.category != Category::kCInteger && basic.category != Category::kFortranInteger) return Form::kInteger;
  return basic.number >= Number::kUint8 ? Form::kUnsigned : Form::kSigned;
}

Fit fit_of_number(const Basic& basic, const Type& scalar) {
  // C has no portable type for 16-bit floats, so programs keep their bits in integers.
  if (basic.number == Number::kHalf || basic.number == Number::kBfloat)
    return scalar.bytes == size_of(basic.number) ? Fit::kExact : Fit::kNone;
  const Form form = form_of(basic);
  if (scalar.bytes != size_of(basic.number) || (form == Form::kFloat) != (scalar.form == Form::kFloat))
    return Fit::kNone;
  const bool both_have_signs =
      form != Form::kInteger && (scalar.form == Form::kSigned || scalar.form == Form::kUnsigned);
  return both_have_signs && form != scalar.form ? Fit::kOtherSign : Fit::kExact;
}

// Walks a buffer's basic elements until one does not fit at all.
class Comparer {
 public:
  // Only the elements that begin in `compared` are compared.
  Comparer(const TypedMemory& typed, bool is_derived, Interval compared)
      : typed_(typed), is_derived_(is_derived), compared_(compared) {}
  Comparer(const Comparer&) = delete;
  ~Comparer() {
    if (elements_left_ <= 0) note_unchecked(Unchecked::kLongVariables);
  }

  void compare(const Layout& layout, Address base, Count count) {
    const Interval data = layout.data(count).shifted(base);
    if (data.end <= compared_.begin || data.begin >= compared_.end) return;
    if (const Basic* basic = layout.as_basic()) return compare_run(*basic, base, count);
    for (Count element = 0; element < count && !is_over(); ++element) {
      for (Count repeat = 0; repeat < layout.repeats() && !is_over(); ++repeat) {
        for (const Layout::Block& block : layout.block_list()) {
          if (is_over() || --blocks_left_ < 0) return;
          compare(*block.element, base + element * layout.extent() + repeat * layout.stride() + block.displacement,
                  block.length);
        }
      }
    }
  }

  std::optional<Misfit> worst;

 private:
  bool is_over() const { return elements_left_ <= 0 || blocks_left_ < 0 || (worst && worst->fit == Fit::kNone); }

  void note(Fit fit, Address address, const Basic& basic) {
    if (fit > (worst ? worst->fit : Fit::kExact)) worst = {fit, address, &basic};
  }

  // An address can be sent as an integer. But if the datatype is the very type that the pointer points to, the program
  // has passed &pointer by mistake.
  bool is_pointer_to(const Basic& basic, const Type& scalar) const {
    if (scalar.form != Form::kPointer || scalar.element == Type::kNone) return false;
    const Type& pointee = typed_.table->types[scalar.element];
    const bool is_number = pointee.form >= Form::kCharacter && pointee.form <= Form::kFloat;
    const bool suits_address = basic.category == Category::kMultiLanguage || basic.number == Number::kUint64;
    return is_number && !suits_address && fit_of_number(basic, pointee) == Fit::kExact;
  }

  void compare_run(const Basic& basic, Address start, Count count) {
    --elements_left_;
    if (basic.category == Category::kByte || basic.category == Category::kPacked) return;
    if (basic.size() == 1 && basic.category != Category::kLogical) return compare_characters(basic, start, count);
    const Count bytes = size_of(basic.number);
    for (Count index = 0; index < count * basic.parts() && !is_over(); ++index, --elements_left_) {
      const Address address = start + index * bytes;
      if (address >= compared_.end) return;
      if (address >= compared_.begin) note(fit_at(scalar_at(typed_, address), basic), address, basic);
    }
  }

  Fit fit_at(const ScalarPosition& position, const Basic& basic) const {
    if (position.scalar != nullptr && position.scalar->form == Form::kStorage) return Fit::kExact;
    if (position.scalar == nullptr || position.offset != 0 || is_pointer_to(basic, *position.scalar)) return Fit::kNone;
    return fit_of_number(basic, *position.scalar);
  }

  // Programs use character datatypes for the bytes of anything, in pieces of any size. The mistake to catch is a count
  // of values where a count of bytes was required.
  void compare_characters(const Basic& basic, Address start, Count count) {
    if (start < compared_.begin) return;
    const ScalarPosition first = scalar_at(typed_, start);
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
  const Interval compared_;
  Count elements_left_ = kMaxElements;
  Count blocks_left_ = 4 * kMaxElements;
};

// `phase` is how far into an element of the variable the buffer begins.
[[gnu::noinline]] std::optional<Misfit> search_for_misfit(const Buffer& buffer, const TypedMemory& typed, Count phase) {
  const Type& element = innermost_element(typed);
  const Basic* basic = buffer.layout->as_basic();
  // The LayoutRef keeps the layout's address, which is part of the key, from being reused.
  auto& fits = singleton<HashMap<std::tuple<const Type*, Count, const Layout*, Count>, LayoutRef>>();
  const std::tuple key(&element, phase, buffer.layout.get(), buffer.count);
  if (fits.contains(key)) return std::nullopt;
  Comparer comparer(typed, basic == nullptr, hull_of(buffer));
  comparer.compare(*buffer.layout, buffer.address, buffer.count);
  // A match of characters is not cached, since it depends on the whole variable.
  if (fits.size() == kMaxRememberedFits) fits.clear();
  if (!comparer.worst && (basic == nullptr || basic->size() > 1)) fits.emplace(key, buffer.layout);
  return comparer.worst;
}

}  // namespace

bool is_number_of(const Type& type, const Basic& basic) {
  return type.form <= Form::kFloat && fit_of_number(basic, type) == Fit::kExact;
}

bool is_untyped(const Basic& basic) {
  return basic.category == Category::kByte || basic.category == Category::kPacked;
}

const Type& innermost_element(const TypedMemory& typed) {
  const Type* type = &typed.table->types[typed.type];
  while (type->form == Form::kArray) type = &typed.table->types[type->element];
  return *type;
}

std::optional<Misfit> find_misfit(const Buffer& buffer, const TypedMemory& typed) {
  const Type& element = innermost_element(typed);
  if (element.form == Form::kStorage) return std::nullopt;
  const Count phase = (buffer.address - typed.memory.begin) % element.bytes;
  const Basic* basic = buffer.layout->as_basic();
  if (basic != nullptr && phase == 0 && is_number_of(element, *basic)) return std::nullopt;
  return search_for_misfit(buffer, typed, phase);
}

std::optional<Misfit> find_misfit_within(const Buffer& buffer, const TypedMemory& typed, Interval compared) {
  // Programs use character datatypes for the bytes of anything.
  if (buffer.layout->as_basic() != nullptr && buffer.layout->size() == 1) return std::nullopt;
  Comparer comparer(typed, false, compared);
  comparer.compare(*buffer.layout, buffer.address, buffer.count);
  return comparer.worst;
}

}  // namespace strictmpi::checks
