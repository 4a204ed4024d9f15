#include "checks/memory/placement.h"

#include "checks/memory/footprint.h"
#include "checks/memory/home.h"
#include "checks/memory/sound_places.h"
#include "checks/memory/stack_frames.h"
#include "checks/reports/reporter.h"
#include "checks/variables/types.h"
#include "generated/catalogue.h"

namespace strictmpi::checks {
namespace {

// So many parts of a datatype that spans several variables are looked up, at most.
constexpr int kMostParts = 256;

[[gnu::noinline]] void refuse_if_unusable(Interval wanted, Use use, Name name) {
  const Address gap = usable_memory(wanted, use).end;
  if (gap >= wanted.end) return;
  if (use == Use::kWrite && usable_memory({gap, gap + 1}, Use::kRead).end > gap) {
    refuse(problem::BufferReadOnly{.parameter = name.text(), .address = hexadecimal(gap)});
  }
  refuse(problem::BufferUnmapped{.parameter = name.text(), .address = hexadecimal(gap)});
}

STRICTMPI_RARE Problem use_after_free(const heap::Block& block, Name name) {
  // So the call can go on, as it would on other MPIs.
  keep_heap_block(block);
  return problem::BufferFreed{.parameter = name.text(), .freed = release_of(block), .allocated = allocation_of(block)};
}

// Otherwise its elements would fit, and there are only too many.
bool spans_variables(const Buffer& buffer, Interval memory) {
  const Layout& layout = *buffer.layout;
  const bool is_array_there =
      encloses(memory, layout.data().shifted(buffer.address)) && std::abs(layout.extent()) <= memory.length();
  return layout.may_span_variables && !is_array_there;
}

// Displacements in elements should stay within one array, but programs also take them between rows that were allocated
// one by one.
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

class Placer {
 public:
  Placer(Use use, Reach reach, Name name) : use_(use), reach_(reach), name_(name) {}

  void place(const Buffer& buffer) {
    if (result.has_finding || parts_left_-- <= 0) return;
    const Address first = first_byte_of(buffer);
    if (is_below_stack(first)) return report_dead_frame();
    const std::optional<Home> home = home_of(first);
    if (!home) return place_in_mapping(buffer, first);
    if (home->block && home->block->is_freed) return tell(use_after_free(*home->block, name_));

    if (home->variable && home->variable->is_static) refuse_if_unusable({first, first + 1}, use_, name_);
    if (encloses(home->memory, hull_of(buffer))) return check_type(buffer, *home);
    if (spans_variables(buffer, home->memory)) return place_parts(buffer);
    if (!lies_in_heap_blocks(buffer)) overrun(buffer, *home);
  }

  [[gnu::noinline]] void place_beside(const Buffer& buffer, Address sibling) {
    const std::optional<Home> home = buffer.layout->may_span_variables ? std::nullopt : home_of(sibling);
    const Interval hull = hull_of(buffer);
    const bool has_strayed =
        home && !encloses(home->memory, hull) && !lies_in_heap_block(hull) && !lies_in_heap_blocks(buffer);
    has_strayed ? overrun(buffer, *home) : place(buffer);
  }

  void place_past(const Buffer& buffer, Interval array) {
    const std::string text = shortfall(hull_of(buffer), array, phrase::the_array_passed());
    const Problem warning = problem::BufferOversized{name_.text(), text};
    const Problem error = problem::BufferOverrun{name_.text(), text};
    // If the array is a part of one that has the room, other MPIs carry the call out.
    const std::optional<Home> whole = home_of(array.begin);
    if (whole && encloses(whole->memory, hull_of(buffer))) return tell(reach_ == Reach::kMessage ? warning : error);
    fall_short(buffer, array, warning, error);
  }

  Placement result;

 private:
  void tell(Problem problem) {
    result.has_finding = true;
    report(std::move(problem));
  }

  STRICTMPI_RARE void report_dead_frame() {
    const Problem problem = problem::BufferDangling{.parameter = name_.text()};
    // The library's own frames lie there now.
    if (use_ == Use::kWrite) refuse(problem);
    tell(problem);
  }

  void check_type(const Buffer& buffer, const Home& home) {
    const bool is_typed = home.variable && is_type_binding(*home.variable);
    std::optional<Problem> mismatch =
        is_typed ? mismatch_with_variable(buffer, *home.variable, name_) : mismatch_with_pointers(buffer, name_);
    if (mismatch) return tell(std::move(*mismatch));
    if (home.block) remember_place(buffer, use_, {home.memory, true});
    if (is_typed && suits_throughout(*home.variable, *buffer.layout))
      remember_place(buffer, use_, {home.memory, false});
  }

  // The last parts first, since those are the likeliest to be wrong.
  [[gnu::noinline]] void place_parts(const Buffer& buffer) {
    const Reach reach = std::exchange(reach_, Reach::kAll);
    const Layout& layout = *buffer.layout;
    for (Count element = buffer.count - 1; element >= 0 && parts_left_ > 0; --element) {
      for (Count repeat = layout.repeats() - 1; repeat >= 0 && parts_left_ > 0; --repeat) {
        const Address base = buffer.address + element * layout.extent() + repeat * layout.stride();
        for (const Layout::Block& block : layout.block_list())
          place({base + block.displacement, block.length, block.element});
      }
    }
    reach_ = reach;
  }

  [[gnu::noinline]] void place_in_mapping(const Buffer& buffer, Address first) {
    const Interval hull = hull_of(buffer);
    refuse_if_unusable({first, first + 1}, use_, name_);
    // A variable that is not known can still be followed by some that are.
    if (buffer.layout->may_span_variables && buffer.layout->block_list().size() > 1) return place_parts(buffer);
    const Interval memory = usable_memory(hull, use_);
    if (encloses(memory, hull)) return check_type(buffer, {memory});
    if (!buffer.is_contiguous()) return place_parts(buffer);
    if (reach_ == Reach::kAll) return refuse_if_unusable(hull, use_, name_);

    const std::string text = shortfall(hull, {hull.begin, memory.end}, phrase::the_mapping());
    fall_short(buffer, memory, problem::BufferOversized{name_.text(), text},
               problem::BufferOverrun{name_.text(), text});
  }

  STRICTMPI_RARE void overrun(const Buffer& buffer, const Home& home) {
    const Interval hull = hull_of(buffer);
    const std::string text = shortfall(hull, home.memory, home.description());
    fall_short(buffer, home.memory, home.shown_in(problem::BufferOversized{name_.text(), text}),
               home.shown_in(problem::BufferOverrun{name_.text(), text}));
  }

  STRICTMPI_RARE void fall_short(const Buffer& buffer, Interval memory, Problem warning, Problem error) {
    result.has_finding = true;
    if (reach_ == Reach::kMessage) {
      result.shortage = make_ref<Shortage>(bytes_within(buffer, memory), std::move(warning), std::move(error));
      return;
    }
    // Other MPIs read past the end without harm, while there is memory.
    const Interval hull = hull_of(buffer);
    if (reach_ == Reach::kAll && (use_ == Use::kWrite || !encloses(usable_memory(hull, use_), hull))) refuse(error);
    report(std::move(error));
  }

  const Use use_;
  Reach reach_;
  const Name name_;
  int parts_left_ = kMostParts;
};

}  // namespace

std::string shortfall(Interval wanted, Interval memory, const std::string& owner) {
  if (wanted.begin < memory.begin) return phrase::begins_before(memory.begin - wanted.begin, owner);
  if (wanted.begin == memory.begin) return phrase::needs_more(wanted.length(), owner, memory.length());
  return phrase::needs_more_inside(wanted.length(), wanted.begin - memory.begin, owner, memory.length());
}

bool is_known_to_be_sound(const Buffer& buffer, Use use) {
  const SoundPlace* place = remembered_place(buffer, use);
  return place != nullptr && (!place->is_untyped || pointers_plainly_agree(buffer));
}

Placement check_placement(const Buffer& buffer, Use use, Reach reach, Name name, Address sibling) {
  Placer placer(use, reach, name);
  sibling != 0 ? placer.place_beside(buffer, sibling) : placer.place(buffer);
  return std::move(placer.result);
}

Placement place_past_array(const Buffer& buffer, Interval array, Use use, Reach reach, Name name) {
  Placer placer(use, reach, name);
  placer.place_past(buffer, array);
  return std::move(placer.result);
}

void is_still_there(const Buffer& buffer, Use use, Name name, const Call& made) {
  const Address first = first_byte_of(buffer);
  const std::optional<heap::Block> block = watch_heap_block(first);
  if (!block) return refuse_if_unusable({first, first + 1}, use, name);
  if (!block->is_freed) return;
  Problem problem = use_after_free(*block, name);
  problem.places.insert(problem.places.begin(), {role::kMade, made});
  report(std::move(problem));
}

std::optional<Problem> shortness_of(Address array, Count length, Count element_bytes, Name name) {
  const std::optional<Home> home = home_of(array);
  const Count room = home ? (home->memory.end - array) / element_bytes : length;
  if (room >= length) return std::nullopt;
  return home->shown_in(problem::ArgumentTooShort{name.text(), length, home->description(), room});
}

void holds_pointer(Address address, Name name) {
  const std::optional<Home> home = home_of(address);
  if (!home || !home->variable) return;
  if (std::optional<Problem> mismatch = mismatch_with_stored_pointer(address, *home->variable, name)) refuse(*mismatch);
}

}  // namespace strictmpi::checks
