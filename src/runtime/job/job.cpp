#include "runtime/job/job.h"

#include "generated/catalogue.h"
#include "runtime/comms/ties.h"
#include "runtime/datatypes/datatype.h"
#include "runtime/job/environment.h"
#include "runtime/job/exit_status.h"
#include "runtime/job/launch.h"
#include "runtime/job/monitor_link.h"
#include "runtime/job/options.h"
#include "runtime/objects/observer.h"
#include "runtime/processes/spawn.h"
#include "runtime/progress/engine.h"
#include "runtime/transport/cluster.h"
#include "runtime/transport/shared_memory.h"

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
    auto tell_loss = [](int rank) { tell_monitor(notice::Unreachable{rank}); };
    auto transport = make_cluster_transport(job_memory(), job_rank(), std::move(on_host), tell_loss);
    tell_monitor(notice::Reachable{});
    return transport;
  } catch (const std::runtime_error& error) {
    std::fprintf(stderr, "strictmpi: rank %d: %s\n", job_rank(), error.what());
    abort_job(kCannotRunStatus);
  }
}

void join_job() {
  connect_to_monitor();
  claim_launch();
  const JobMemory& memory = job_memory();
  job().self = {memory.id(), static_cast<std::uint32_t>(job_rank())};
  if (membership()) job().appnum = membership()->appnum;
  if (own_slot().pid.exchange(getpid()) != 0) refuse(problem::StateRankReused{.rank = job_rank()});

  const bool is_all_here = world_members().size() == memory.size() && !memory.spans_hosts();
  const int ranks = is_all_here ? memory.size() : live_ranks_on_host();
  Engine::instance = new Engine(make_transport(), job().self, crowding_of(ranks));
  library_lock.favour_this_thread();
  job().main_thread = this_thread_tag();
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

[[gnu::noinline]] const JobMemory& job_memory() {
  static const auto* const memory =
      new JobMemory(membership() ? JobMemory(Descriptor(membership()->memory_descriptor)) : JobMemory::create(1));
  return *memory;
}

RankSlot& own_slot() {
  static RankSlot& slot = job_memory().slot(job_rank());
  return slot;
}

void begin_using_mpi() {
  if (Engine::instance == nullptr) join_job();
  engine().start_service_thread();
  own_slot().phase = Phase::kRunning;
}

void end_using_mpi() {
  if (!job().is_active()) own_slot().phase = Phase::kFinalized;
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
  meet_parents();
}

void finalize() {
  job().finalized_by = current_call();
  std::optional<Problem> failure = delete_predefined_attributes();
  observer().finalizing(kWorldModel);
  job().is_finalizing = job().open_sessions == 0;
  disconnect_all(kWorldModel);
  // Ranks on other hosts may yet ask for a receipt.
  if (job().open_sessions == 0 && !job_memory().spans_hosts()) engine().stop_service_thread();
  observer().finalized(kWorldModel);
  job().is_finalizing = false;
  job().phase = Phase::kFinalized;
  end_using_mpi();
  if (failure) refuse(std::move(*failure));
}

}  // namespace strictmpi
