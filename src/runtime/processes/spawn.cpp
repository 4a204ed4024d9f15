#include "runtime/processes/spawn.h"

#include <absl/strings/str_split.h>

#include <filesystem>

#include "generated/catalogue.h"
#include "runtime/collectives/movement.h"
#include "runtime/comm_constructors/intercomms.h"
#include "runtime/progress/engine.h"
#include "runtime/state/job.h"
#include "runtime/state/monitor_link.h"

namespace strictmpi {
namespace {

namespace fs = std::filesystem;

struct Parent {
  Ref<Comm> comm;
};

bool is_program(const fs::path& path) {
  std::error_code error;
  return fs::is_regular_file(path, error) && access(path.c_str(), X_OK) == 0;
}

// A name that is not found here is left to the launcher, which tries the PATH.
std::string find_program(const Command& command) {
  std::vector<std::string> folders;
  if (const auto path = command.hints.get("path")) folders = absl::StrSplit(*path, ':');
  if (command.program.find('/') != std::string::npos) folders = {command.hints.get("wdir").value_or("."), "."};
  for (const std::string& folder : folders) {
    const fs::path path = fs::absolute(fs::path(folder) / command.program).lexically_normal();
    if (is_program(path)) return path;
  }
  return command.program;
}

protocol::Spawn::Program program_of(const Command& command) {
  std::vector<std::string> words = command.arguments;
  words.insert(words.begin(), find_program(command));
  return {static_cast<int>(command.processes), std::move(words),
          fs::absolute(command.hints.get("wdir").value_or(".")).lexically_normal()};
}

Allotment store_for_children(const std::string& bytes) {
  const Allotment place{job_memory().allot(std::ssize(bytes)), std::ssize(bytes)};
  std::memcpy(job_memory().map(place.offset, place.bytes).get(), bytes.data(), bytes.size());
  return place;
}

// The children are not waited for: what is sent to them stays in their inboxes.
Negotiation start_children(const std::vector<Command>& commands, const Members& parents) {
  if (job_memory().is_under_launcher()) refuse(problem::ProcessNotStarted{phrase::no_spawn_under_launcher()});
  const GroupDescription own = GroupDescription::of(parents);
  const Allotment place = store_for_children(own.bytes());
  protocol::Spawn request{{}, place.offset, place.bytes, locate(current_call())};
  std::ranges::transform(commands, std::back_inserter(request.programs), program_of);
  const protocol::Spawned spawned = ask_to_spawn(request);
  if (!spawned.failure.empty()) refuse(problem::ProcessNotStarted{spawned.failure});
  return {own, {own.proposal, members_in_own_job(spawned.world)}};
}

}  // namespace

Ref<Comm> comm_spawn(const std::vector<Command>& commands, int root, Comm& comm, Count& processes) {
  job().has_dynamic_connections = true;
  engine().note_oversubscription();
  processes = 0;
  for (const Command& command : commands) processes += command.processes;
  run(broadcast(Buffer::of_object(processes), root, comm)).throw_if_failed();
  return intercomm_through_leader(comm, root, [&] { return start_children(commands, comm.members()); });
}

void connect_to_parents() {
  const Allotment place = own_slot().parents;
  if (place.bytes == 0) return;
  job().has_dynamic_connections = true;
  const Mapping mapping = job_memory().map(place.offset, place.bytes);
  const auto parents = GroupDescription::from_bytes(
      {reinterpret_cast<const char*>(mapping.get()), static_cast<std::size_t>(place.bytes)});
  const Ref<Comm> comm = make_intercomm({parents.proposal, world_members()}, parents, initial_errhandler());
  comm->name = "MPI_COMM_PARENT";
  comm->publish();
  singleton<Parent>().comm = comm;
}

Comm* comm_parent() {
  const Ref<Comm>& comm = singleton<Parent>().comm;
  return comm && comm->is_held() ? comm.get() : nullptr;
}

}  // namespace strictmpi
