#include "checks/placement/placement.h"

#include "checks/common/pedantic.h"
#include "checks/intervals/footprint.h"
#include "checks/memory/stack_frames.h"
#include "checks/placement/containing_object.h"
#include "checks/placement/python_arrays.h"
#include "checks/placement/validated_buffers.h"
#include "checks/reports/reporter.h"
#include "checks/variables/derivation.h"
#include "checks/variables/received_pointers.h"
#include "checks/variables/scalar_position.h"
#include "checks/variables/types.h"
#include "checks/variables/vector_sizes.h"
#include "checks/variables/views.h"
#include "generated/catalogue.h"
#include "runtime/errors/unchecked.h"

namespace strictmpi::checks {
namespace {

// At most this many parts are looked up for a datatype that spans several variables.
constexpr int kMaxParts = 256;

[[gnu::noinline]] void refuse_if_unusable(Interval wanted, Use use, Name name) {
  const Address gap = usable_memory(wanted, use).end;
  if (gap >= wanted.end) return;
  if (use == Use::kWrite && usable_memory({gap, gap + 1}, Use::kRead).end > gap) {
    refuse(problem::BufferReadOnly{.parameter = name.text(), .address = hexadecimal(gap)});
  }
  refuse(problem::BufferUnmapped{.parameter = name.text(), .address = hexadecimal(gap)});
}

STRICTMPI_RARE Problem use_after_free(const heap::Block& block, Name name) {
  // Keeping the block lets the call go on, as it would on other MPIs.
  keep_heap_block(block);
  return problem::BufferFreed{.parameter = name.text(), .freed = release_of(block), .allocated = allocation_of(block)};
}

// Whether the datatype is meant to reach several variables. If not, the buffer's elements would fit, and there are only
// too many of them.
bool spans_variables(const Buffer& buffer, Interval memory) {
  const Layout& layout = *buffer.layout;
  const bool is_array_there =
      encloses(memory, layout.data().shifted(buffer.address)) && std::abs(layout.extent()) <= memory.length();
  return layout.may_span_variables && !is_array_there;
}

// Displacements in elements should stay within one array, but programs also compute them between rows that were
// allocated one by one.
bool lies_in_heap_block(Interval data) {
  const std::optional<heap::Block> block = watch_heap_block(data.begin);
  return block && !block->is_freed && data.end <= block->start + block->bytes;
}

STRICTMPI_RARE bool lies_in_heap_blocks(const Buffer& buffer) {
  const std::vector<Layout::Block>& parts = buffer.layout->block_list();
  if (buffer.count > 1 || parts.size() < 2) return false;
  return std::ranges::all_of(parts, [&](const Layout::Block& part) {
    return lies_in_heap_block(part.element->data(part.length).shifted(buffer.address + part.displacement));
  });
}

class PlacementChecker {
 public:
  PlacementChecker(Use use, Reach reach, Name name) : use_(use), reach_(reach), name_(name) {}

  void place(const Buffer& buffer) {
    if (result.has_finding || parts_left_-- <= 0) return;
    const Address first = first_byte_of(buffer);
    if (is_below_stack(first)) return report_dead_frame();
    const std::optional<ContainingObject> container = object_containing(first, name_);
    // The bounds of a variable-length array can change, and so can memory of which nothing is known.
    may_change |= container ? container->variable && !container->variable->is_fixed : !frame_holding(first);
    if (!container) return place_in_mapping(buffer, first);
    if (container->block && container->block->is_freed) return report_finding(use_after_free(*container->block, name_));

    if (container->variable && container->variable->is_static) refuse_if_unusable({first, first + 1}, use_, name_);
    if (encloses(container->memory, hull_of(buffer))) return check_type(buffer, *container);
    spans_objects = true;
    if (spans_variables(buffer, container->memory)) return place_parts(buffer);
    if (!lies_in_heap_blocks(buffer)) overrun(buffer, *container);
  }

  [[gnu::noinline]] void place_beside(const Buffer& buffer, Address sibling) {
    const std::optional<ContainingObject> container =
        buffer.layout->may_span_variables ? std::nullopt : object_containing(sibling);
    const Interval hull = hull_of(buffer);
    const bool is_outside =
        container && !encloses(container->memory, hull) && !lies_in_heap_block(hull) && !lies_in_heap_blocks(buffer);
    is_outside ? overrun(buffer, *container) : place(buffer);
  }

  void place_past(const Buffer& buffer, Interval array) {
    const std::string text = shortfall(hull_of(buffer), array, phrase::the_array_passed());
    const Problem warning = problem::BufferOversized{name_.text(), text};
    const Problem error = problem::BufferOverrun{name_.text(), text};
    // If the array is part of a larger object that has the room, other MPIs carry the call out.
    const std::optional<ContainingObject> whole = object_containing(array.begin);
    if (whole && encloses(whole->memory, hull_of(buffer)))
      return report_finding(reach_ == Reach::kMessage ? warning : error);
    fall_short(buffer, array, warning, error);
  }

  // Checks what the program's source or its Python object says of the argument. Called after the buffer is placed.
  void check_argument(const Buffer& buffer, Address pointer) {
    if (is_in_python) return check_python_array(buffer, pointer);
    if (use_ == Use::kWrite && note_if_receiving_pointers(buffer, name_)) {
      validated.reset();
      may_change = true;
    }
    std::optional<Problem> mismatch = has_own_type_ ? std::nullopt : mismatch_with_views(buffer, pointer, name_);
    if (mismatch) return report_finding(std::move(*mismatch));
    const std::optional<VectorSize> vector = block_ ? size_of_vector(*block_, name_) : std::nullopt;
    if (!vector) return;
    may_change = true;
    if (validated) validated->vector_end_slot = vector->end_slot;
    if (hull_of(buffer).end <= vector->elements.end) return;
    validated.reset();
    Problem problem = problem::BufferBeyondSize{
        name_.text(), shortfall(hull_of(buffer), vector->elements, phrase::the_vector(vector->name))};
    problem.places.push_back(vector->declaration);
    report(std::move(problem));
  }

  Placement result;
  // Memory in which the next such buffer needs only its bounds compared.
  std::optional<ValidatedMemory> validated;
  // Another check of the same buffer on the same call path can have another result.
  bool may_change = false;
  // The buffer reaches beyond the variable or heap block in which it begins.
  bool spans_objects = false;

 private:
  void report_finding(Problem problem) {
    result.has_finding = true;
    report(std::move(problem));
  }

  STRICTMPI_RARE void report_dead_frame() {
    const Problem problem = problem::BufferDangling{.parameter = name_.text()};
    // The library's own frames lie there now.
    if (use_ == Use::kWrite) refuse(problem);
    report_finding(problem);
  }

  // Arrays of any type take turns in one block and on one native path, so nothing is cached.
  void check_python_array(const Buffer& buffer, Address pointer) {
    validated.reset();
    const std::optional<PythonArray> array = python_array_at(pointer);
    if (!array || buffer.layout->may_span_variables) return;
    const Interval hull = hull_of(buffer);
    const bool is_typed = array->table != nullptr && hull.begin >= pointer;
    std::optional<Problem> mismatch =
        is_typed ? mismatch_with_elements(buffer, {pointer, pointer}, *array->table, name_) : std::nullopt;
    if (array->memory.length() > 0 && !encloses(array->memory, hull)) return place_past(buffer, array->memory);
    if (mismatch) report_finding(std::move(*mismatch));
  }

  void check_type(const Buffer& buffer, const ContainingObject& container) {
    const bool is_typed = container.variable && is_type_binding(*container.variable);
    std::optional<Problem> mismatch =
        is_typed ? mismatch_with_variable(buffer, *container.variable, name_) : mismatch_with_pointers(buffer, name_);
    if (mismatch) return report_finding(std::move(*mismatch));
    has_own_type_ |= container.variable && !find_misfit(buffer, *container.variable);
    if (container.block) {
      block_ = container.memory;
      validated = {container.memory, true};
    }
    if (is_typed && matches_throughout(*container.variable, *buffer.layout)) validated = {container.memory, false};
  }

  // The last elements are checked first, since they are the likeliest to be wrong.
  [[gnu::noinline]] void place_parts(const Buffer& buffer) {
    may_change = true;
    const Reach reach = std::exchange(reach_, Reach::kAll);
    const Layout& layout = *buffer.layout;
    for (Count element = buffer.count - 1; element >= 0 && parts_left_ > 0; --element) {
      for (Count repeat = layout.repeats() - 1; repeat >= 0 && parts_left_ > 0; --repeat) {
        const Address base = buffer.address + element * layout.extent() + repeat * layout.stride();
        for (const Layout::Block& block : layout.block_list())
          place({base + block.displacement, block.length, block.element});
      }
    }
    if (parts_left_ <= 0) note_unchecked(Unchecked::kScatteredDatatypes);
    reach_ = reach;
  }

  [[gnu::noinline]] void place_in_mapping(const Buffer& buffer, Address first) {
    const Interval hull = hull_of(buffer);
    refuse_if_unusable({first, first + 1}, use_, name_);
    // An unknown variable can still be followed by known ones.
    if (buffer.layout->may_span_variables && buffer.layout->block_list().size() > 1) return place_parts(buffer);
    const Interval memory = usable_memory(hull, use_);
    if (encloses(memory, hull)) return check_type(buffer, {memory});
    if (!buffer.is_contiguous()) return place_parts(buffer);
    if (reach_ == Reach::kAll) return refuse_if_unusable(hull, use_, name_);

    const std::string text = shortfall(hull, {hull.begin, memory.end}, phrase::the_mapping());
    fall_short(buffer, memory, problem::BufferOversized{name_.text(), text},
               problem::BufferOverrun{name_.text(), text});
  }

  STRICTMPI_RARE void overrun(const Buffer& buffer, const ContainingObject& container) {
    const Interval hull = hull_of(buffer);
    const std::string text = shortfall(hull, container.memory, container.description());
    fall_short(buffer, container.memory, container.shown_in(problem::BufferOversized{name_.text(), text}),
               container.shown_in(problem::BufferOverrun{name_.text(), text}));
  }

  STRICTMPI_RARE void fall_short(const Buffer& buffer, Interval memory, Problem warning, Problem error) {
    result.has_finding = true;
    if (reach_ == Reach::kMessage) {
      result.shortage = make_ref<Shortage>(bytes_within(buffer, memory), std::move(warning), std::move(error));
      return;
    }
    // Other MPIs read past the end without harm, as long as the memory is mapped.
    const Interval hull = hull_of(buffer);
    if (reach_ == Reach::kAll && (use_ == Use::kWrite || !encloses(usable_memory(hull, use_), hull))) refuse(error);
    report(std::move(error));
  }

  const Use use_;
  Reach reach_;
  const Name name_;
  int parts_left_ = kMaxParts;
  // The buffer lies in a variable whose type fits, whatever the pointers to it say.
  bool has_own_type_ = false;
  std::optional<Interval> block_;
};

}  // namespace

std::string shortfall(Interval wanted, Interval memory, const std::string& owner) {
  if (wanted.begin < memory.begin) return phrase::begins_before(memory.begin - wanted.begin, owner);
  if (wanted.begin == memory.begin) return phrase::needs_more(wanted.length(), owner, memory.length());
  return phrase::needs_more_inside(wanted.length(), wanted.begin - memory.begin, owner, memory.length());
}

bool is_already_validated(const Buffer& buffer, Use use) {
  const ValidatedMemory* place = find_validated(buffer, use);
  return place != nullptr && (!place->is_untyped || pointers_plainly_agree(buffer));
}

bool is_still_validated(const Buffer& buffer, Use use) {
  return is_already_validated(buffer, use);
}

bool stays_validated(const Buffer& buffer, Use use) {
  const ValidatedMemory& place = *find_validated(buffer, use);
  return place.vector_end_slot == 0 && (!place.is_untyped || live_pointers().empty());
}

Placement check_placement(const Buffer& buffer, Use use, Reach reach, Name name, Passing passing) {
  PlacementChecker checker(use, reach, name);
  passing.sibling != 0 ? checker.place_beside(buffer, passing.sibling) : checker.place(buffer);
  if (!checker.result.has_finding && passing.pointer != 0) checker.check_argument(buffer, passing.pointer);
  if (!checker.result.has_finding && checker.validated) remember_validated(buffer, use, *checker.validated);
  const bool is_from_bottom = buffer.address == 0 && buffer.count == 1;
  if (is_pedantic && checker.spans_objects && !checker.result.has_finding && !is_from_bottom)
    report(problem::BufferSeveralVariables{name.text()});
  checker.result.is_repeatable = !checker.result.has_finding && !checker.may_change && live_pointers().empty();
  return std::move(checker.result);
}

Placement place_past_array(const Buffer& buffer, Interval array, Use use, Reach reach, Name name) {
  PlacementChecker checker(use, reach, name);
  checker.place_past(buffer, array);
  return std::move(checker.result);
}

void check_still_allocated(const Buffer& buffer, Use use, Name name, const Call& made) {
  const Address first = first_byte_of(buffer);
  const std::optional<heap::Block> block = watch_heap_block(first);
  if (!block) return refuse_if_unusable({first, first + 1}, use, name);
  if (!block->is_freed) return;
  Problem problem = use_after_free(*block, name);
  problem.places.insert(problem.places.begin(), {role::kMade, made});
  report(std::move(problem));
}

std::optional<Problem> too_short_array(Address array, Count length, Count element_bytes, Name name) {
  const std::optional<ContainingObject> container = object_containing(array);
  const Count room = container ? (container->memory.end - array) / element_bytes : length;
  if (room >= length) return std::nullopt;
  return container->shown_in(problem::ArgumentTooShort{name.text(), length, container->description(), room});
}

void not_a_fortran_scalar(Address array, Name name) {
  const std::optional<ContainingObject> container = fortran_call() != nullptr ? object_containing(array) : std::nullopt;
  if (!container || !container->variable || !is_type_binding(*container->variable)) return;
  const TypedMemory& typed = *container->variable;
  if (typed.table->types[typed.variable->type].form == protocol::Type::Form::kSigned)
    report(container->shown_in(problem::ArgumentScalar{name.text(), container->description()}));
}

void not_an_integer(Address address, const std::string& keyval) {
  const std::optional<ContainingObject> container = object_containing(address);
  if (!container || !container->variable || !is_declared_type_evidence(*container->variable, address)) return;
  const protocol::Type* scalar = scalar_at(*container->variable, address).scalar;
  if (scalar == nullptr || scalar->form != protocol::Type::Form::kSigned || scalar->name == "intptr_t") return;
  report(container->shown_in(problem::VariableAttribute{keyval, describe_scalar_at(*container->variable, address)}));
}

void holds_pointer(Address address, Name name) {
  const std::optional<ContainingObject> container = object_containing(address);
  if (!container || !container->variable) return;
  if (std::optional<Problem> mismatch = mismatch_with_stored_pointer(address, *container->variable, name))
    refuse(*mismatch);
}

}  // namespace strictmpi::checks
