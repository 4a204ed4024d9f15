#include "checks/observer.h"

#include "checks/collectives/fingerprint.h"
#include "checks/collectives/judge.h"
#include "checks/collectives/statement.h"
#include "checks/endings/crash.h"
#include "checks/hangs/departures.h"
#include "checks/hangs/informer.h"
#include "checks/lifetimes/leaks.h"
#include "checks/lifetimes/tombstones.h"
#include "checks/memory/heap.h"
#include "checks/messages/lost.h"
#include "checks/messages/matches.h"
#include "checks/races/assertions.h"
#include "checks/races/exposures.h"
#include "checks/reports/reporter.h"
#include "checks/state/library.h"
#include "checks/threads/rules.h"
#include "checks/windows/events.h"
#include "runtime/objects/observer.h"
#include "runtime/progress/engine.h"

namespace strictmpi::checks {
namespace {

class CheckingObserver : public Observer {
 public:
  STRICTMPI_HOT void object_freed(const Object& object) override {
    add_tombstone(object);
    if (object.kind() == Kind::kWindow) window_freed(static_cast<const Window&>(object));
  }

  void allocated_for_program(Address start, Count bytes) override { track_allocation(start, bytes); }
  void tolerated(const Problem& problem) override { report(problem); }

  STRICTMPI_HOT Stamp stamp(const Layout& sent, StackId site, bool is_ready) override {
    return stamp_of(sent, site, is_ready);
  }
  STRICTMPI_HOT bool message_matched(const Match& match) override { return !try_to_check(match); }
  std::string testify(const Call& send, const Layout& sent) override { return testimony_of_send(send, sent); }
  Testified hear(const Match& match, std::string_view testimony) override {
    return check_with_testimony(match, testimony);
  }

  STRICTMPI_HOT std::uint64_t collective_started(const Terms& terms, const Call& call) override {
    no_other_collective(terms.comm);
    return fingerprint(terms, *call.site.function);
  }

  std::string testify(const Terms& terms, const Call& call) override { return testimony_of_collective(terms, call); }

  Verdict judge(const Terms& own, const std::vector<std::string>& testimonies) override {
    return judge_collective(own, testimonies);
  }

  void all_have_met(const Comm& comm, const VectorClock& past) override { ExposedMemory::forget_ordered(comm, past); }

  STRICTMPI_HOT VectorClock access_arrived(const Window& window, const ArrivedAccess& access) override {
    return checks::access_arrived(window, access);
  }

  STRICTMPI_HOT void signal_arrived(const Window& window, const WindowSignal& signal,
                                    const VectorClock& past) override {
    checks::signal_arrived(window, signal, past);
  }

  STRICTMPI_HOT void accesses_completed(const Window& window, int rank) override {
    checks::accesses_completed(window, rank);
  }

  void post_matched(const Window& window, int rank, unsigned assertions) override {
    check_start_against_post(window, rank, assertions);
  }

  Clock::time_point still_waiting(const Wait& wait) override {
    end_job_if_deserted(wait);
    return tell_if_blocked(wait);
  }

  void polled_in_vain(const Wait& poll, Clock::time_point now) override { note_poll(poll, now); }
  void nudged() override { obey_orders(); }

  void initialized() override { catch_crashes(); }

  void finalizing(SessionId session) override {
    if (session == kWorldModel) can_finalize_on_this_thread();
    report_active_requests(session);
    if (job().open_sessions == 0) report_active_requests(kNoSession);
    flush_repeats();
  }

  void finalized(SessionId session) override {
    report_lost_messages(session);
    report_leaks(session);
    has_unchecked_objects_ = job().open_sessions > 0;
    if (!has_unchecked_objects_) report_leaks(kNoSession);
    flush_repeats();
  }

  void disconnected(const Comm& comm) override { report_lost_messages(comm); }

  void exiting(int status) override {
    library_was_finalized(status);
    if (job().is_active() || Engine::instance == nullptr) return;
    report_leaks_at_exit();
    if (!has_unchecked_objects_) return;
    report_active_requests(kNoSession);
    report_leaks(kNoSession);
  }

  void ending() override { flush_repeats(); }

 private:
  // What belongs to no session can be used in the next, so after a session it has leaked only if the process exits.
  bool has_unchecked_objects_ = false;
};

}  // namespace

void install_observer() {
  Observer::installed = &immortal<CheckingObserver>();
  catch_early_crashes();
  start_tracking_heap();
}

}  // namespace strictmpi::checks
