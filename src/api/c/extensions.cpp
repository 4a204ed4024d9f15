// Defines the functions of strictmpi.h, which StrictMPI offers beyond the standard.

#include <strictmpi.h>

#include <deque>

#include "api/c/error_codes.h"
#include "checks/reports/debugger.h"
#include "checks/reports/reporter.h"
#include "runtime/state/monitor_link.h"

namespace strictmpi::api {
namespace {

// The C view of an ErrorRecord, which owns everything that the view points to.
class OwnedError : public strictmpi_error {
 public:
  explicit OwnedError(std::shared_ptr<const ErrorRecord> record) : strictmpi_error{}, record_(std::move(record)) {
    for (const Location& location : record_->locations) add(location);
    if (record_->cause) cause_ = std::make_unique<OwnedError>(record_->cause);
    id = record_->entry->id;
    error_class = class_to_abi(record_->error_class);
    message = record_->message.c_str();
    fix = record_->entry->fix;
    location_count = static_cast<int>(locations_.size());
    locations = locations_.data();
    cause = cause_.get();
  }

 private:
  void add(const Location& location) {
    std::vector<strictmpi_frame>& frames = frames_.emplace_back();
    for (const SourceFrame& frame : stacks_.emplace_back(symbolize(location.stack))) {
      frames.push_back({frame.function.c_str(), frame.file.c_str(), frame.line, frame.module.c_str()});
    }
    locations_.push_back(
        {location.role.c_str(), location.call.c_str(), static_cast<int>(frames.size()), frames.data()});
  }

  std::shared_ptr<const ErrorRecord> record_;
  std::deque<SourceStack> stacks_;
  std::deque<std::vector<strictmpi_frame>> frames_;
  std::vector<strictmpi_location> locations_;
  std::unique_ptr<OwnedError> cause_;
};

[[gnu::constructor]] void install_breakpoint() {
  checks::on_finding = strictmpi_on_finding;
}

}  // namespace
}  // namespace strictmpi::api

using strictmpi::api::OwnedError;

[[gnu::visibility("default")]] const strictmpi_error* strictmpi_error_get(int code) {
  const strictmpi::LibraryScope scope;
  try {
    auto record = strictmpi::api::record_of(code);
    return record ? new OwnedError(std::move(record)) : nullptr;
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

[[gnu::visibility("default")]] void strictmpi_error_free(const strictmpi_error* error) {
  delete static_cast<const OwnedError*>(error);
}

[[gnu::visibility("default")]] int strictmpi_expect(const char* id) {
  using namespace strictmpi;
  static constexpr Function kExpect{"strictmpi_expect", {}};
  const ActiveCall call(kExpect, STRICTMPI_ENTRY_FRAME, {});
  return checks::expect_finding(id) ? 0 : -1;
}

[[gnu::visibility("default"), gnu::noinline]] void strictmpi_on_finding(const char* id, const char* message) {
  // The empty asm statement keeps the compiler from dropping the function or its arguments.
  asm volatile("" : : "r"(id), "r"(message));
}
