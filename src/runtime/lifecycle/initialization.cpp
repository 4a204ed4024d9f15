#include "runtime/lifecycle/initialization.h"

#include "generated/catalogue.h"
#include "runtime/base/standard_streams.h"
#include "runtime/collectives/protocol.h"
#include "runtime/comm_constructors/connections.h"
#include "runtime/config/exit_status.h"
#include "runtime/config/options.h"
#include "runtime/datatypes/datatype.h"
#include "runtime/launchers/membership.h"
#include "runtime/lifecycle/environment.h"
#include "runtime/lifecycle/exit.h"
#include "runtime/objects/handle_table.h"
#include "runtime/objects/observer.h"
#include "runtime/p2p/held_send.h"
#include "runtime/p2p/protocol.h"
#include "runtime/p2p/receive.h"
#include "runtime/processes/protocol.h"
#include "runtime/processes/spawn.h"
#include "runtime/progress/clock_piggybacking.h"
#include "runtime/progress/engine.h"
#include "runtime/progress/fragmentation.h"
#include "runtime/progress/remote_sites.h"
#include "runtime/replay/recording_scheduler.h"
#include "runtime/state/monitor_link.h"
#include "runtime/transport/cluster.h"
#include "runtime/transport/shared_memory.h"
#include "runtime/windows/access_order.h"
#include "runtime/windows/protocol.h"

namespace strictmpi {
namespace {

int live_ranks_on_host() {
  int live = 0;
  for (int index = 0; index < job_memory().size(); ++index) {
    const RankSlot& slot = job_memory().slot(index);
    if (!slot.has_exited && slot.host == own_slot().host) ++live;
  }
  return live;
}

std::unique_ptr<Transport> make_transport() {
  auto on_host = make_shared_memory_transport(job_memory(), job_rank(), process_options().single_copy);
  if (!job_memory().spans_hosts()) return on_host;
  try {
    auto report_unreachable = [](int rank, const std::string& reason) {
      notify_monitor(protocol::Unreachable{rank, reason});
    };
    auto transport = make_cluster_transport(job_memory(), job_rank(), std::move(on_host), report_unreachable);
    notify_monitor(protocol::Reachable{});
    return transport;
  } catch (const std::runtime_error& error) {
    std::fprintf(stderr, "strictmpi: rank %d: %s\n", job_rank(), error.what());
    abort_job(kCannotRunStatus);
  }
}

void register_all_packets() {
  register_packets<Fragment, PiggybackedClock, SiteDescription>();
  register_p2p_packets();
  register_collective_packets();
  register_rma_packets();
  register_port_packets();
}

Clock::time_point do_idle_work() {
  const Clock::time_point next = release_overdue_sends();
  if (is_scheduling() && next == kNever) scheduler().note_idle();
  return next;
}

void resume_delayed_work() {
  match_delayed_messages();
  handle_deferred_accesses();
}

void join_job() {
  const StandardStreamsReserved reserved;
  connect_to_monitor();
  claim_launch();
  on_broken_invariant = [] { notify_monitor(protocol::EndJob{kInternalErrorStatus}); };
  const JobMemory& memory = job_memory();
  job().self = {memory.id(), static_cast<std::uint32_t>(job_rank())};
  for (int kind = 0; kind < kKindCount; ++kind) handle_table(static_cast<Kind>(kind)).distinguish_rank(job_rank());
  if (membership()) job().appnum = membership()->appnum;
  if (own_slot().pid.exchange(getpid()) != 0) refuse(problem::StateRankReused{.rank = job_rank()});

  const bool is_all_here = world_members().size() == memory.size() && !memory.spans_hosts();
  const int ranks = is_all_here ? memory.size() : live_ranks_on_host();
  register_all_packets();
  const Engine::Callbacks callbacks{
      .after_receiving = send_acknowledgements, .take_receipts = take_receipts, .while_idle = do_idle_work};
  Engine::instance = new Engine(make_transport(), job().self, ranks_per_core(ranks), callbacks);
  library_lock.favour_this_thread();
  job().main_thread = this_thread_tag();
  if (memory.is_scheduled()) install_recording_scheduler(ask_for_plan(), resume_delayed_work);
  observer().initialized();
}

// A failing callback does not keep the rank from finalizing, which would leave the others waiting.
std::optional<Problem> delete_predefined_attributes() {
  try {
    comm_self().delete_attributes();
    comm_world().delete_attributes();
    for (const Ref<Datatype>& type : named_datatypes()) type->delete_attributes();
    return std::nullopt;
  } catch (Problem& problem) {
    return std::move(problem);
  }
}

}  // namespace

void begin_using_mpi() {
  if (Engine::instance == nullptr) join_job();
  engine().start_service_thread();
  own_slot().phase = Phase::kRunning;
}

void end_using_mpi() {
  if (job().is_active()) return;
  discard_staging_area();
  own_slot().phase = Phase::kFinalized;
}

void initialize(ThreadLevel level) {
  begin_using_mpi();
  own_slot().uses_world = true;
  ActiveCall::current->session = kWorldModel;
  set_up_predefined_comms();
  job().initialized_by = current_call();
  job().thread_level = level;
  job().main_thread = this_thread_tag();
  job().phase = Phase::kRunning;
  info_env().hints = describe_environment(command_line());
  info_env().hints.set("thread_level", name_of(level));
  connect_to_parents();
}

void finalize() {
  job().finalized_by = current_call();
  std::optional<Problem> failure = delete_predefined_attributes();
  observer().finalizing(kWorldModel);
  job().is_finalizing = job().open_sessions == 0;
  if (is_scheduling() && job().is_finalizing) scheduler().finalize();
  disconnect_all(kWorldModel);
  // Ranks on other hosts may still ask this one to confirm delivery of their packets, which takes the service thread.
  if (job().open_sessions == 0 && !job_memory().spans_hosts()) engine().stop_service_thread();
  observer().finalized(kWorldModel);
  job().is_finalizing = false;
  job().phase = Phase::kFinalized;
  end_using_mpi();
  if (failure) refuse(std::move(*failure));
}

}  // namespace strictmpi
