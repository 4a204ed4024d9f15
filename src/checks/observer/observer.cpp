#include "checks/observer/observer.h"

#include "checks/collectives/call_details.h"
#include "checks/collectives/fingerprint.h"
#include "checks/collectives/mismatches.h"
#include "checks/common/pedantic.h"
#include "checks/crashes/crash.h"
#include "checks/files/accesses.h"
#include "checks/files/logging.h"
#include "checks/files/settings.h"
#include "checks/hangs/exited_peers.h"
#include "checks/hangs/polling_loops.h"
#include "checks/hangs/wait_reporter.h"
#include "checks/happens_before/library_locks.h"
#include "checks/happens_before/outside_inputs.h"
#include "checks/happens_before/uninstrumented_code.h"
#include "checks/lifetimes/leaks.h"
#include "checks/lifetimes/tombstones.h"
#include "checks/memory/checksum.h"
#include "checks/memory/heap.h"
#include "checks/memory/native_frees.h"
#include "checks/messages/lost.h"
#include "checks/messages/matches.h"
#include "checks/messages/ready_sends.h"
#include "checks/messages/rivals.h"
#include "checks/packing/packed_types.h"
#include "checks/packing/units.h"
#include "checks/pending/attached_buffers.h"
#include "checks/pending/inactive_buffers.h"
#include "checks/pending/pending_buffer.h"
#include "checks/pending/thread_buffers.h"
#include "checks/placement/python_arrays.h"
#include "checks/plans/plan_slot.h"
#include "checks/races/assertions.h"
#include "checks/races/exposed_memory.h"
#include "checks/races/shared_accesses.h"
#include "checks/reductions/user_operations.h"
#include "checks/reports/reporter.h"
#include "checks/state/library.h"
#include "checks/state/tools.h"
#include "checks/threads/cancellation.h"
#include "checks/threads/rules.h"
#include "checks/threads/single_level.h"
#include "checks/windows/events.h"
#include "runtime/calls/python_exception.h"
#include "runtime/config/options.h"
#include "runtime/objects/observer.h"
#include "runtime/progress/engine.h"

namespace strictmpi::checks {
namespace {

void expect_from_python(const char* id) {
  static constexpr Function kExpect{"strictmpi.expect", {}};
  const ActiveCall call(kExpect, STRICTMPI_ENTRY_FRAME, {});
  expect_finding(id);
}

[[gnu::noinline]] void note_freed(const Object& object) {
  const Kind kind = object.kind();
  if (kind == Kind::kComm || kind == Kind::kDatatype || kind == Kind::kOp || kind == Kind::kWindow)
    PlanSlot::forget_all();
  if (kind == Kind::kWindow) window_freed(static_cast<const Window&>(object));
}

bool check_release(Interval memory, absl::FunctionRef<ShownCall()> releasing_call) {
  forget_thread_buffers(memory);
  if (is_pedantic) forget_packing_positions(memory);
  if (report_if_pending(memory, releasing_call)) return true;
  if (is_pedantic) report_if_of_inactive_request(memory, releasing_call);
  return false;
}

class CheckingObserver : public Observer {
 public:
  STRICTMPI_HOT void object_freed(const Object& object) override {
    add_tombstone(object);
    if (object.kind() != Kind::kRequest) note_freed(object);
  }

  void allocated_for_program(Address start, Count bytes) override { track_allocation(start, bytes); }
  void tolerated(const Problem& problem) override { report(problem); }

  STRICTMPI_HOT Stamp stamp(const Layout& sent, StackId site, bool is_ready) override {
    return stamp_of(sent, site, is_ready);
  }
  const Layout* packed_types(const Buffer& sent, StackId site) override { return layout_of_packed_types(sent, site); }
  void ready_send_starting() override { note_ready_send(); }
  STRICTMPI_HOT Fit message_matched(const Match& match) override { return check_match(match); }
  std::string mismatch_details(const Call& send, const Layout& sent) override { return details_of_send(send, sent); }
  SenderDetails check_sender_details(const Match& match, std::string_view details) override {
    return check_with_details(match, details);
  }
  WildcardComparison matched_after_wildcards(const MatchAfterWildcards& match) override {
    return compare_with_wildcards(match);
  }
  VectorClock message_probed(const MatchKey& wanted, const MatchKey& message, Count wildcards) override {
    VectorClock revealed;
    revealed.add(revealed_wildcard(wanted, message, wildcards));
    return revealed;
  }

  STRICTMPI_HOT void collective_started(const CollectiveArguments& arguments) override {
    no_other_collective(arguments.comm);
    if (converted_datatype != nullptr) report_call_in_conversion();
  }

  STRICTMPI_HOT std::uint64_t fingerprint_of(const CollectiveArguments& arguments, const Call& call) override {
    return fingerprint(arguments, *call.site.function);
  }

  std::string mismatch_details(const CollectiveArguments& arguments, const Call& call) override {
    return encode_call_details(arguments, call);
  }

  Verdict check_collective(const CollectiveArguments& own, const std::vector<std::string>& all_details) override {
    return report_collective_mismatches(own, all_details);
  }

  void broadcast_described(const Buffer& buffer, std::string_view description, const Call& call) override {
    note_packed_broadcast(buffer, description, call);
  }

  void all_have_synchronized(const Comm& comm, const VectorClock& clock) override {
    ExposedMemory::forget_synchronized(comm, clock);
  }

  bool apply_user_operation(const OpApplication& application) override {
    apply_and_check(application);
    return true;
  }

  void file_step(const File& file, FileStep step) override {
    if (step == FileStep::kOpened) mode_suits_file(file);
    if (step == FileStep::kOpened) log_open(file);
    if (step == FileStep::kSyncing) log_sync(file);
    if (step == FileStep::kClosing) log_close(file);
    if (step == FileStep::kClosed) log_progress();
  }

  void file_resizing(const File& file, Count size) override { log_resize(file, size); }
  void file_access_started(const Request& access, const FileData& data) override { log_access_start(access, data); }
  void file_access_done(const Request& access, const FileData& data, Count position) override {
    log_access_bytes(access, data, position);
  }

  void file_access_ended(const Request& access) override { log_access_end(access); }

  STRICTMPI_HOT VectorClock access_arrived(const Window& window, const IncomingAccess& access) override {
    return checks::access_arrived(window, access);
  }

  void shared_access_arrived(const Window& window, const SharedAccess& access, const VectorClock& clock) override {
    checks::shared_access_arrived(window, access, clock);
  }

  void describe_known_values(const Window& window, const IncomingAccess& fetch, const VectorClock& learnt,
                             KnownValues& known) override {
    known = ExposedMemory::of(window).known_after(fetch, learnt);
  }

  void update_applied(const Window& window, const IncomingAccess& access) override {
    if (access.fragment.info.epoch == EpochKind::kLock) ExposedMemory::of(window).note_update_applied(access);
  }

  STRICTMPI_HOT void signal_arrived(const Window& window, const WindowSignal& signal,
                                    const VectorClock& clock) override {
    checks::signal_arrived(window, signal, clock);
  }

  STRICTMPI_HOT void accesses_completed(const Window& window, int rank) override {
    checks::accesses_completed(window, rank);
  }

  void post_matched(const Window& window, int rank, unsigned assertions) override {
    check_start_against_post(window, rank, assertions);
  }

  Clock::time_point still_waiting(const Wait& wait) override {
    end_job_if_peer_has_exited(wait);
    report_if_cancelled(wait);
    return report_if_blocked(wait);
  }

  void poll_failed(const Wait& poll, Clock::time_point now) override { note_poll(poll, now); }
  Loop examine_loop_of_test() override { return examine_test_loop(); }
  bool may_buffer_tested_sends() override { return has_time_for_loop_proof(); }
  void service_thread_woken() override { handle_monitor_commands(); }

  void initialized() override {
    is_pedantic = process_options().is_pedantic;
    catch_crashes();
    note_own_libraries();
    watch_for_library_locks();
    if (is_pedantic) spawned_without_fork();
    if (is_pedantic) watch_for_new_threads();
    if (job_memory().size() <= LogicalThread::kMostRanksForMessages) {
      watch_for_outside_inputs();
      keep_clocks_if_ready_sends_are_imported();
    }
    if (!may_take_checksums()) note_unchecked(Unchecked::kChecksums);
    const Unlocked unlocked;
    if (imports_native_frees()) stop_tracking_heap();
    watch_python_events(expect_from_python);
    watch_python_arrays();
  }

  void finalizing(SessionId session) override {
    end_job_after_uncaught_exception();
    PlanSlot::forget_all();
    if (session == kWorldModel) can_finalize_on_this_thread();
    if (session == kWorldModel && is_pedantic) had_one_thread_if_single();
    note_all_detached(session);
    note_limits_of_heap_tracking();
    report_active_requests(session);
    if (job().open_sessions == 0) report_active_requests(kNoSession);
    flush_records();
  }

  void finalized(SessionId session) override {
    report_lost_messages(session);
    report_leaks(session);
    has_unchecked_objects_ = job().open_sessions > 0;
    if (!has_unchecked_objects_) report_leaks(kNoSession);
    flush_records();
  }

  void disconnected(const Comm& comm) override { report_lost_messages(comm); }

  void exiting(int status) override {
    library_was_finalized(status);
    if (!job().is_active() && status == 0) tools_were_finalized();
    if (job().is_active() || Engine::instance == nullptr) return;
    report_leaks_at_exit();
    if (!has_unchecked_objects_) return;
    report_active_requests(kNoSession);
    report_leaks(kNoSession);
  }

  void ending() override {
    if (job().is_active()) note_limits_of_heap_tracking();
    flush_records();
  }

 private:
  // An object that belongs to no session can be used in the next session, so it has leaked only if the process exits.
  bool has_unchecked_objects_ = false;
};

}  // namespace

void install_observer() {
  Observer::installed = &singleton<CheckingObserver>();
  flush_further_records = flush_file_log;
  catch_early_crashes();
  start_tracking_heap(check_release);
}

}  // namespace strictmpi::checks
