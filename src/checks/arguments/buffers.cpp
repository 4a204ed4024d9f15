#include "checks/arguments/buffers.h"

#include <algorithm>

#include "checks/arguments/addresses.h"
#include "checks/arguments/overlaps.h"
#include "checks/arguments/sections.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"

namespace strictmpi::checks {
namespace {

bool is_in_place(BufferPointer pointer, bool may_be_in_place, Name name) {
  if (pointer.is_in_place && !may_be_in_place) refuse(problem::BufferInPlace{.parameter = name.text()});
  return pointer.is_in_place;
}

// A null pointer is also MPI_BOTTOM, from which the displacements are the addresses of real memory.
void refuse_if_null(Address pointer, const Buffer& buffer, Name name) {
  const Count bytes = checked_multiply(buffer.count, buffer.layout->size());
  if (bytes == 0) return;
  const Interval data = hull_of(buffer);
  if (pointer == 0 && !is_mapped(data.begin)) refuse(problem::BufferNull{.parameter = name.text(), .bytes = bytes});
}

// Returns the buffer as it really lies in memory, which differs from `buffer` for a Fortran section with gaps.
Buffer check_memory(BufferPointer pointer, const Buffer& buffer, BufferRole role, Name name, CallBuffers& all,
                    Passing passing) {
  Buffer real = buffer;
  if (role.is_touched) {
    if (pointer.descriptor != nullptr) {
      real = in_section(*pointer.descriptor, buffer, role.reach, name);
      // A descriptor has the type and the bounds itself.
      passing.pointer = 0;
    }
    Placement placement = check_placement(real, role.use, role.reach, name, passing);
    if (pointer.descriptor != nullptr) check_against_descriptor(*pointer.descriptor, buffer, role, name, placement);
    all.add(real, role.use, name, placement);
    // A wrong type or location would be the cause of any misalignment, and has been reported.
    if (placement.has_finding) return real;
  }
  const Layout& layout = *buffer.layout;
  if (layout.unit() == &layout && (pointer.address & (layout.alignment() - 1)) != 0) {
    report(problem::BufferMisaligned{
        .parameter = name.text(), .address = hexadecimal(pointer.address), .alignment = layout.alignment()});
  }
  return real;
}

Buffers in_section(BufferPointer pointer, Buffers parts, Name name) {
  if (pointer.descriptor == nullptr) return parts;
  for (Buffer& part : parts.by_rank) part = in_section(*pointer.descriptor, part, Reach::kAll, name);
  return parts;
}

[[gnu::noinline]] STRICTMPI_HOT Buffer check_buffer(BufferPointer pointer, const Buffer& checked, BufferRole role,
                                                    Name name, CallBuffers& all) {
  if (is_in_place(pointer, role.may_be_in_place, name)) {
    all.note_in_place();
    return {.layout = nullptr, .is_in_place = true};
  }
  refuse_if_null(pointer.address, checked, name);
  if (checked.bytes() == 0) return checked;
  Buffer real = check_memory(pointer, checked, role, name, all, {pointer.address});
  if (role.use == Use::kWrite) entries_disjoint(checked, name);
  return real;
}

}  // namespace

STRICTMPI_HOT Buffer buffer(const BufferPointer& pointer, Count count, const Datatype& type, BufferRole role,
                            const Name& name, CallBuffers& all) {
  Buffer given{pointer.address, count, type.layout};
  if (role.is_touched && pointer.descriptor == nullptr && is_already_validated(given, role.use)) {
    all.add(given, role.use, name);
  } else {
    given = check_buffer(pointer, given, role, name, all);
    if (is_pedantic && pointer.address == 0 && !pointer.is_in_place && count > 0) has_no_address_as_count(type, name);
  }
  return given;
}

Buffers buffers(BufferPointer pointer, Buffers shape, BufferRole role, Name name, CallBuffers& all) {
  if (is_in_place(pointer, role.may_be_in_place, name)) return {.by_rank = {}, .is_in_place = true};
  for (Buffer& part : shape.by_rank) {
    part.address = checked_add(part.address, pointer.address);
    refuse_if_null(pointer.address, part, name);
  }
  const std::vector<Buffer> joined = joined_parts(shape.by_rank);
  for (const Buffer& part : joined) {
    const bool has_sibling = &part != &joined.front() && !shape.may_span_variables && pointer.address != 0;
    check_memory(pointer, part, role, name, all,
                 {shape.may_span_variables ? 0 : pointer.address, has_sibling ? first_byte_of(joined.front()) : 0});
  }
  if (role.use == Use::kRead) return in_section(pointer, std::move(shape), name);
  // Consecutive parts are checked as elements of one datatype, since they can interleave, as the columns of a matrix
  // do.
  const bool are_disjoint =
      std::ranges::all_of(joined, [&](const Buffer& part) { return entries_disjoint(part, name); });
  if (are_disjoint && joined.size() > 1) parts_disjoint(shape.by_rank, name);
  return in_section(pointer, std::move(shape), name);
}

Address region(BufferPointer pointer, Count bytes, Name name) {
  is_in_place(pointer, false, name);
  const Buffer memory = Buffer::of_bytes(pointer_to(pointer.address), bytes);
  refuse_if_null(pointer.address, memory, name);
  if (bytes == 0) return pointer.address;
  if (pointer.descriptor != nullptr) is_contiguous(*pointer.descriptor, name);
  Placement placement = check_placement(memory, Use::kRead, Reach::kOpen, name);
  if (pointer.descriptor != nullptr)
    check_against_descriptor(*pointer.descriptor, memory, {Use::kRead, Reach::kOpen, false, true}, name, placement);
  return pointer.address;
}

Buffers equal_parts(Count count, const Datatype& type, int parts) {
  const Buffer whole{0, checked_multiply(count, parts), type.layout};
  Buffers shape;
  shape.are_equal = true;
  shape.by_rank.reserve(parts);
  for (int part = 0; part < parts; ++part) shape.by_rank.push_back(whole.slice(part * count, count));
  return shape;
}

Buffers varying_parts(const Counts& counts, const Counts& displacements, const Datatype& type) {
  const Buffer whole{0, 0, type.layout};
  Buffers shape;
  for (std::size_t part = 0; part < counts.size(); ++part) {
    shape.by_rank.push_back(whole.slice(displacements[part], counts[part]));
  }
  return shape;
}

Buffers typed_parts(const Counts& counts, const Counts& byte_displacements, const Datatypes& types) {
  Buffers shape;
  shape.may_span_variables = true;
  for (std::size_t part = 0; part < counts.size(); ++part) {
    shape.by_rank.push_back({byte_displacements[part], counts[part], types[part]->layout});
  }
  return shape;
}

Count total(const Counts& counts) {
  Count sum = 0;
  for (const Count count : counts) sum = checked_add(sum, count);
  return sum;
}

void fits_packed(Count bytes, Count position, Count size, Name name) {
  if (bytes <= size - position) return;
  refuse(problem::BufferPackedTooSmall{.bytes = bytes, .position = position, .parameter = name.text(), .size = size});
}

}  // namespace strictmpi::checks
