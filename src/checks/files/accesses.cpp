#include "checks/files/accesses.h"

#include "checks/reports/reporter.h"
#include "checks/signatures/mismatch.h"
#include "generated/catalogue.h"

namespace strictmpi::checks {
namespace {

[[noreturn]] void refuse_mode(const File& file, ErrorClass error_class, const char* mode) {
  refuse(problem::FileAgainstMode{error_class, current_function(), file.label(), mode, file.made()});
}

// An etype of MPI_BYTE fits any data.
void fits_etype(const FileData& data) {
  const View& view = data.file.view;
  const Layout& etype = *view.etype->layout;
  const Count bytes = data.buffer.bytes();
  if (bytes == 0 || etype.unit() == byte_datatype().layout.get()) return;
  if (view.etype_bytes == 0 || data.bytes_in_file() % view.etype_bytes != 0) {
    refuse(
        problem::FilePartialEtype{data.bytes_in_file(), view.etype->label(), view.etype_bytes, data.file.view_set_at});
  }
  const Buffer etypes{0, round_up(bytes, etype.size()) / etype.size(), &etype};
  if (std::optional<Problem> problem = compare_signatures(data.buffer, "datatype", etypes, "etype")) {
    problem->places.push_back({role::kViewSet, data.file.view_set_at});
    report(std::move(*problem));
  }
}

}  // namespace

void can_access(const FileData& data, Positioning positioning) {
  const File& file = data.file;
  if (data.direction == Direction::kWrite) is_writable(file);
  if (data.direction == Direction::kRead && file.has_mode(kWriteOnly))
    refuse_mode(file, ErrorClass::kAccess, "MPI_MODE_WRONLY");
  if (positioning.kind == Positioning::Kind::kSharedPointer) {
    has_common_view(file);
  } else {
    is_seekable(file);
  }
  if (positioning.is_collective && file.split) refuse(problem::FileSplitActive{current_function(), file.split->made()});
  fits_etype(data);
}

void can_end_split(const File& file, std::string_view begun_by, const void* buffer) {
  if (!file.split || !std::string_view(file.split->made().site.function->name).starts_with(begun_by))
    refuse(problem::FileSplitNotBegun{current_function(), begun_by, file.split ? file.split->made() : Call()});
  if (file.split_thread != this_thread_tag()) report(problem::FileSplitThread{current_function(), file.split->made()});
  // Fortran and Python can pass copies, or no address at all for an empty array.
  if (buffer != file.split_buffer && fortran_call() == nullptr && !is_in_python)
    report(problem::FileSplitBuffer{current_function(), file.split->made()});
}

void report_call_in_conversion() {
  report(problem::FileConversionCalls{current_function()});
}

void no_split_access(const File& file) {
  if (file.split) report(problem::FileSplitActive{current_function(), file.split->made()});
}

void nothing_pending(const File& file) {
  for (const Request* access : file.accesses) {
    if (!access->is_known_complete) report(problem::FilePending{current_function(), access->made()});
  }
}

void is_seekable(const File& file) {
  if (file.has_mode(kSequential)) refuse_mode(file, ErrorClass::kUnsupportedOperation, "MPI_MODE_SEQUENTIAL");
}

void is_writable(const File& file) {
  if (file.has_mode(kReadOnly)) refuse_mode(file, ErrorClass::kReadOnly, "MPI_MODE_RDONLY");
}

void has_common_view(const File& file) {
  if (!file.is_view_common) report(problem::FileViewsDiffer{current_function(), file.view_set_at});
}

}  // namespace strictmpi::checks
