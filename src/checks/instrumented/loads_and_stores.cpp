#include "checks/instrumented/loads_and_stores.h"

#include "checks/common/user_operation.h"
#include "checks/happens_before/hook_scope.h"
#include "checks/pending/pending_buffer.h"
#include "checks/races/local_accesses.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/state/job.h"

namespace strictmpi::checks {
namespace {

using hooks::Touch;

constexpr Parameter kTouched[] = {{"address", hexadecimal, nullptr},
                                  {"bytes", [](Word bytes) { return std::to_string(bytes); }, nullptr}};
constexpr Function kLoad{"load", kTouched};
constexpr Function kStore{"store", kTouched};

Site site_of(Use use, EntryFrame entry) {
  return {use == Use::kWrite ? &kStore : &kLoad, capture_stack(entry)};
}

Count pending_bytes_of_word(Interval memory) {
  Count pending = 0;
  for (Address byte = memory.begin; byte < std::min(memory.end, memory.begin + Count{sizeof(Word)}); ++byte) {
    if (conflicting_pending_buffer(Buffer::of_bytes(pointer_to(byte), 1), Use::kRead) != nullptr) ++pending;
  }
  return pending;
}

bool report_if_in_pending_buffer(Interval memory, Use use, EntryFrame entry) {
  PendingBuffer* pending = conflicting_pending_buffer(Buffer::of_bytes(pointer_to(memory.begin), memory.length()), use);
  if (pending == nullptr) return false;
  if (use == Use::kRead && may_be_widened_load(memory.length(), pending_bytes_of_word(memory))) return false;
  if (use == Use::kWrite) pending->mark_explained();
  // If the buffer has gone out of scope, the memory belongs to another variable.
  if (pending->report_if_out_of_scope()) return true;

  Call touch(site_of(use, entry));
  touch.has_arguments = true;
  touch.arguments = {memory.begin, memory.length()};
  Problem problem =
      problem::BufferAccessed{touch.site.function->name, pending->argument.name.text(), pending->user_description()};
  if (use == Use::kRead && pending->argument.use == Use::kRead) {
    problem = problem::FileBufferShared{phrase::a_load(), pending->user_description(), {}};
    problem.places.clear();
  }
  problem.show(use == Use::kWrite ? role::kWritten : role::kRead, touch);
  problem.show(role::kStarted, pending->call);
  report(std::move(problem));
  return true;
}

}  // namespace

void check_marked_touch(Interval memory, Touch touch, Marks marks, EntryFrame entry) {
  // A callback, such as a reduction, is meant to work on pending buffers.
  if (is_in_library() || Unlocked::depth > 0) return;
  const HookScope scope;
  if (!job().is_active() || BufferCallbackScope::is_any_running()) return;
  const Use use = touch == Touch::kLoad || touch == Touch::kFlagLoad ? Use::kRead : Use::kWrite;
  if (report_if_in_pending_buffer(memory, use, entry) || !marks.has_window()) return;

  if (touch == Touch::kFlagLoad) return note_flag_load(memory.begin, entry.return_address);
  if (touch == Touch::kFlagStore) return note_flag_store(memory.begin, entry.return_address);
  coalesce_access(memory, use, entry.return_address, [&] { return site_of(use, entry); });
}

}  // namespace strictmpi::checks
