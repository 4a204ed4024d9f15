#include "checks/files/settings.h"

#include <unistd.h>
#include <bit>

#include "checks/arguments/buffers.h"
#include "checks/arguments/values.h"
#include "checks/memory/mappings.h"
#include "checks/reports/reporter.h"
#include "checks/signatures/mismatch.h"
#include "generated/catalogue.h"
#include "runtime/datatypes/overlap.h"
#include "runtime/datatypes/runs.h"
#include "runtime/errors/unchecked.h"

namespace strictmpi::checks {
namespace {

// Returns the start of the first run that `is_wrong` after the one before it. Only the first kMaxOverlapRuns runs are
// looked at.
std::optional<Count> find_run(const Layout& layout, Count copies, auto is_wrong) {
  struct Stop {
    std::optional<Count> found;
  };
  Interval last;
  Count runs = 0;
  try {
    for_each_run(layout, 0, 0, copies * layout.size(), [&](Address start, Count bytes) {
      if (runs > 0 && is_wrong(last, start)) throw Stop{start};
      last = {start, start + bytes};
      if (++runs < kMaxOverlapRuns) return;
      note_unchecked(Unchecked::kLongDatatypes);
      throw Stop();
    });
  } catch (const Stop& stop) {
    return stop.found;
  }
  return std::nullopt;
}

// A displacement may be repeated, so a run may begin at the last element of the one before.
std::optional<Count> find_step_back(const Layout& layout, bool looks_inside_runs) {
  if (layout.data().begin < 0) return layout.data().begin;
  const Layout* unit = looks_inside_runs ? layout.unit() : nullptr;
  return find_run(layout, 1, [unit](Interval last, Address start) {
    return start < (unit != nullptr ? std::max(last.begin, last.end - unit->size()) : last.begin);
  });
}

// Only an etype without gaps tells the filetype's holes from its own.
void check_holes(const Datatype& etype, const Datatype& filetype) {
  const Layout& unit = *etype.layout;
  if (!unit.is_contiguous(2) || unit.size() == 1 || filetype.layout->size() > INT64_MAX / 2) return;
  auto is_odd_hole = [&](Interval last, Address start) {
    return start > last.end && (start - last.end) % unit.size() != 0;
  };
  if (const std::optional<Count> end = find_run(*filetype.layout, 2, is_odd_hole))
    report(problem::FileHoles{*end, etype.label(), unit.size(), filetype.made()});
}

// No file is this large, so an offset of this size that is mapped in the process is taken for an address.
bool report_if_addresses(const Datatype& type, Name name) {
  constexpr Address kLeastAddress = Address{1} << 44;
  const Address first = type.layout->data().begin;
  const bool is_address = first >= kLeastAddress && usable_memory({first, first + 1}, Use::kRead).end > first;
  if (is_address) report(problem::FileAbsoluteAddresses{name.text(), hexadecimal(first), type.made()});
  return is_address;
}

}  // namespace

unsigned access_mode(unsigned mode, Name name) {
  auto has = [mode](unsigned flags) { return (mode & flags) != 0; };
  auto refuse_with = [&](const std::string& reason) { refuse(problem::FileMode{name.text(), reason}); };
  if (!std::has_single_bit(mode & (kReadOnly | kReadWrite | kWriteOnly))) refuse_with(phrase::needs_one_access());
  if (has(kReadOnly) && has(kCreate)) refuse_with(phrase::excludes("MPI_MODE_RDONLY", "MPI_MODE_CREATE"));
  if (has(kReadOnly) && has(kExclusive)) refuse_with(phrase::excludes("MPI_MODE_RDONLY", "MPI_MODE_EXCL"));
  if (has(kReadWrite) && has(kSequential)) refuse_with(phrase::excludes("MPI_MODE_RDWR", "MPI_MODE_SEQUENTIAL"));
  return mode;
}

void mode_suits_file(const File& file) {
  if (!file.has_mode(kSequential) && lseek(file.descriptor.get(), 0, SEEK_CUR) < 0 && errno == ESPIPE)
    report(problem::FileStream{file.name, phrase::not_sequential()});
}

Count view_displacement(Count displacement, const File& file, Name name) {
  const bool is_current = displacement == kCurrentDisplacement;
  if (is_current != file.has_mode(kSequential)) refuse(problem::FileCurrentDisplacement{name.text(), file.made()});
  return is_current ? displacement : non_negative(displacement, name, ErrorClass::kArg);
}

void can_be_viewed(const Datatype& etype, const Datatype& filetype, const File& file) {
  const Layout& unit = *etype.layout;
  const Layout& tile = *filetype.layout;
  if (tile.size() == 0) return;
  if (unit.size() == 0 || tile.size() % unit.size() != 0) {
    refuse(problem::FileFiletype{filetype.label(), tile.size(), etype.label(), unit.size(), filetype.made()});
  }
  if (const std::optional<Count> offset = find_step_back(tile, false))
    refuse(problem::FileDisplacements{*offset, filetype.made()});
  // MPICH reads through a view that steps back into a run. In a file that is written, that is an overlap.
  if (const std::optional<Count> offset = file.has_mode(kReadOnly) ? find_step_back(tile, true) : std::nullopt)
    report(problem::FileDisplacements{*offset, filetype.made()});

  const Buffer one_tile{0, 1, &tile};
  if (unit.unit() != byte_datatype().layout.get())
    signatures_match(one_tile, "filetype", {0, tile.size() / unit.size(), &unit}, "etype");
  if (!report_if_addresses(filetype, "filetype")) report_if_addresses(etype, "etype");
  if (const std::optional<Count> offset = find_step_back(unit, false))
    report(problem::FileDisplacements{*offset, etype.made()});
  if (file.is_stream && (!tile.is_contiguous(2) || !unit.is_contiguous(2)))
    report(problem::FileStream{file.name, phrase::view_has_holes()});
  check_holes(etype, filetype);
  if (file.has_mode(kReadOnly)) return;
  if (const std::optional<Count> offset = find_overlap(tile, 1)) refuse(problem::FileOverlap{*offset, filetype.made()});
}

const Representation& known_representation(std::string_view representation, Name name) {
  if (const Representation* found = find_representation(representation)) return *found;
  refuse(problem::FileUnknownRepresentation{name.text(), representation});
}

void is_new_representation(std::string_view representation) {
  if (find_representation(representation) != nullptr) refuse(problem::FileRepresentationExists{representation});
}

}  // namespace strictmpi::checks
