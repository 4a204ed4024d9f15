#include "checks/windows/accesses.h"

#include "checks/arguments/operations.h"
#include "checks/arguments/overlaps.h"
#include "checks/arguments/values.h"
#include "checks/signatures/mismatch.h"
#include "checks/windows/memory_traits.h"
#include "generated/catalogue.h"

namespace strictmpi::checks {
namespace {

// Linux maps nothing below this address by default.
constexpr Address kLowestAddress = 1 << 16;

void fits(Count bytes, Count room, const RemoteBuffer& target) {
  if (target.rank != kProcNull && bytes > room) refuse(problem::WindowTruncated{.bytes = bytes, .room = room});
}

const Layout& unit_of(const Buffer& buffer, const char* parameter) {
  if (buffer.layout->unit() == nullptr) refuse(problem::WindowMixedTypes{.parameter = parameter});
  return *buffer.layout->unit();
}

// Names for one representation, such as MPI_INT and MPI_INT32_T, work alike on every MPI.
bool are_alike(const Layout& first, const Layout& second) {
  return Operand::packed(first) == Operand::packed(second);
}

void has_unit(const Buffer& buffer, const char* parameter, const Layout& expected) {
  if (buffer.bytes() == 0 || are_alike(unit_of(buffer, parameter), expected)) return;
  refuse(problem::WindowDifferentTypes{
      .parameter = parameter, .actual = name_of_unit(unit_of(buffer, parameter)), .expected = name_of_unit(expected)});
}

[[noreturn]] void refuse_flavor(const Window& window) {
  refuse(problem::WindowFlavor{.function = current_function(),
                               .window = window.label(),
                               .maker = window.made().site.function->name,
                               .made = window.made()});
}

}  // namespace

STRICTMPI_HOT RemoteBuffer remote_buffer(Window& window, int rank, Count displacement, Count count,
                                         const Datatype& type, Use use, Name name) {
  if (rank == kProcNull) return {window, rank, {}};
  const Exposure& exposure = window.targets[rank].exposure;
  // In a dynamic window the displacement is an address, which may be negative.
  if (window.flavor != Flavor::kDynamic) non_negative(displacement, name, ErrorClass::kDisp);
  const Count offset = checked_multiply(displacement, exposure.unit);
  const Buffer buffer{offset, count, type.layout};
  if (checked_multiply(count, type.layout->size()) == 0) return {window, rank, buffer};

  const Interval data = type.layout->data(count).shifted(offset);
  if (window.flavor != Flavor::kDynamic && (data.begin < 0 || data.end > exposure.size)) {
    refuse(problem::WindowOutOfRange{.first = data.begin,
                                     .last = data.end - 1,
                                     .rank = rank,
                                     .size = exposure.size,
                                     .parameter = name.text(),
                                     .displacement = displacement,
                                     .unit = exposure.unit,
                                     .made = window.made()});
  }
  // Nothing is ever attached at address zero.
  if (window.flavor == Flavor::kDynamic && displacement == 0 && data.begin >= kLowestAddress)
    report(problem::WindowAbsoluteDatatype{hexadecimal(data.begin), type.made()});
  if (exposure.traits.number_bytes != 0 || exposure.traits.is_constant) suits_target_memory(window, rank, buffer, use);
  if (use == Use::kWrite && !buffer.is_contiguous()) entries_disjoint(buffer, "target_datatype");
  return {window, rank, buffer};
}

STRICTMPI_HOT void put_fits(const Buffer& origin, const RemoteBuffer& target) {
  signatures_match(origin, "origin_datatype", target.buffer, "target_datatype");
  fits(origin.bytes(), target.buffer.bytes(), target);
}

STRICTMPI_HOT void get_fits(const Buffer& result, const char* datatype_parameter, const RemoteBuffer& target) {
  signatures_match(target.buffer, "target_datatype", result, datatype_parameter);
  fits(target.buffer.bytes(), result.bytes(), target);
}

void can_accumulate(const Buffer& origin, const Buffer& result, const RemoteBuffer& target, const Op& op) {
  if (target.buffer.bytes() > 0) {
    const Layout& unit = unit_of(target.buffer, "target_datatype");
    has_unit(origin, "origin_datatype", unit);
    has_unit(result, "result_datatype", unit);
    op_suits_unit(op, unit);
  }
  put_fits(origin, target);
}

void is_dynamic(const Window& window) {
  if (window.flavor != Flavor::kDynamic) refuse_flavor(window);
}

void is_not_dynamic(const Window& window) {
  if (window.flavor == Flavor::kDynamic) refuse_flavor(window);
}

void can_attach(const Window& window, Address base, Count bytes) {
  is_dynamic(window);
  auto after = window.attached.lower_bound(checked_add(base, bytes));
  while (bytes > 0 && after != window.attached.begin()) {
    const auto [start, size] = *--after;
    if (size == 0) continue;
    if (start + size <= base) return;
    refuse(problem::WindowAttachOverlap{.size = size, .address = hexadecimal(start)});
  }
}

void is_attached(const Window& window, Address base) {
  is_dynamic(window);
  if (!window.attached.contains(base)) refuse(problem::WindowDetachUnknown{.address = hexadecimal(base)});
}

}  // namespace strictmpi::checks
