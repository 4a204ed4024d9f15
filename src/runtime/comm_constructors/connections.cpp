#include "runtime/comm_constructors/connections.h"

#include <algorithm>

#include "runtime/base/hash.h"
#include "runtime/base/no_destructor.h"
#include "runtime/collectives/movement.h"
#include "runtime/p2p/receive.h"
#include "runtime/progress/engine.h"
#include "runtime/state/job.h"

namespace strictmpi {
namespace {

// A Connection stands for all communicators of one family that have the same processes, so that duplicates take no
// memory.
struct Connection {
  Ref<Comm> barrier_comm;
  Count comms = 0;
};

using Connections = std::map<SessionId, std::map<Context, Connection>>;

bool needs_connection(const Comm& comm) {
  if (comm.session != kWorldModel) return comm.whole().size() > 1;
  return comm.family != 0 && comm.whole().without(world_members()).size() > 0;
}

Context context_of_connection(const Comm& comm) {
  return context_from(hash_of(comm.family, comm.whole().digest()));
}

void remove_connection(const Comm& comm) {
  if (!needs_connection(comm)) return;
  auto& connections = singleton<Connections>()[comm.session];
  if (--connections.at(context_of_connection(comm)).comms == 0) connections.erase(context_of_connection(comm));
}

// Handles all incoming packets, then waits until the outgoing ones are delivered and no message is partly received.
void drain_traffic() {
  while (engine().progress()) {
  }
  engine().wait_until(
      [] { return engine().outbox().empty() && !is_receiving_data() && engine().transport().has_delivered_all(); });
}

// The barriers that end a set of connections. Operations whose requests were freed, and sends that completed before
// they were matched, can still need both of their ranks. So each connection takes two barriers: all messages have
// arrived after the first, and all replies to them after the second.
class DisconnectBarriers {
 public:
  void begin(Comm& comm) { first_.push_back({Ref(comm), started(barrier(comm))}); }

  // Each connection proceeds to its second barrier as soon as it can, since another process may end the same
  // connections one after the other.
  void finish() {
    while (!first_.empty()) {
      const auto ended = wait_for_any_first_barrier();
      drain_traffic();
      second_.push_back(started(barrier(*ended->comm)));
      first_.erase(ended);
    }
    for (const Ref<Request>& request : second_) wait_for(*request);
  }

 private:
  struct PendingBarrier {
    Ref<Comm> comm;
    Ref<Request> request;
  };

  std::vector<PendingBarrier>::iterator wait_for_any_first_barrier() {
    auto find_ended = [this] {
      return std::ranges::find_if(first_, [](auto& each) { return each.request->is_complete(); });
    };
    auto wait_edges = [this] {
      Alternatives any;
      for (const PendingBarrier& pending : first_) add_edges(*pending.request, any.emplace_back());
      return any;
    };
    engine().wait_until([&] { return find_ended() != first_.end(); }, wait_edges);
    return find_ended();
  }

  std::vector<PendingBarrier> first_;
  std::vector<Ref<Request>> second_;
};

void forget_other_jobs() {
  const std::vector<Peer> connected = connected_processes_of_other_jobs();
  engine().transport().forget_jobs([&](JobId id) { return std::ranges::count(connected, id, &Peer::job) > 0; });
}

}  // namespace

void add_connection(const Comm& comm) {
  if (!needs_connection(comm)) return;
  Connection& connection = singleton<Connections>()[comm.session][context_of_connection(comm)];
  if (connection.comms++ == 0) connection.barrier_comm = make_internal_comm(comm.whole(), context_of_connection(comm));
}

void disconnect(Comm& comm) {
  for (int round = 0; round < 2; ++round) {
    drain_traffic();
    run(barrier(comm)).throw_if_failed();
  }
  drain_traffic();
  remove_connection(comm);
  observer().disconnected(comm);
  forget_other_jobs();
}

void disconnect_all(SessionId session) {
  const bool is_world = session == kWorldModel;
  acknowledge_probed_messages(session);
  drain_traffic();
  DisconnectBarriers barriers;
  for (const auto& [context, connection] : singleton<Connections>()[session]) barriers.begin(*connection.barrier_comm);
  if (is_world) {
    barrier_until_all_agree(comm_world());
    drain_traffic();
    barrier_until_all_agree(library_world());
  }
  barriers.finish();
  drain_traffic();
  singleton<Connections>().erase(session);
  forget_other_jobs();
}

std::vector<Peer> connected_processes_of_other_jobs() {
  std::vector<Peer> connected;
  for (const auto& [session, connections] : singleton<Connections>()) {
    for (const auto& [context, connection] : connections) {
      std::ranges::copy_if(connection.barrier_comm->members().peers(), std::back_inserter(connected),
                           std::not_fn(is_in_own_job));
    }
  }
  return connected;
}

}  // namespace strictmpi
