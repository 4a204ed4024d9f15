#include "runtime/comm_constructors/creation.h"

#include <algorithm>

#include "generated/catalogue.h"
#include "runtime/base/hash.h"
#include "runtime/collectives/movement.h"
#include "runtime/comm_constructors/connections.h"
#include "runtime/p2p/receive.h"
#include "runtime/p2p/send.h"
#include "runtime/state/job.h"

namespace strictmpi {
namespace {

Ref<Comm> make_child(const Comm& parent, const Members& members, Context context) {
  return members.contains(job().self) ? init_from_parent(parent, make_internal_comm(members, context), context)
                                      : nullptr;
}

Ref<Comm> with_same_groups(const Comm& original, Context context) {
  Ref<Comm> clone = make_internal_comm(original.members(), context);
  if (original.is_inter()) clone->join(original.members(), original.peers(), original.is_first_group());
  clone->topology = original.topology;
  return clone;
}

Ref<Comm> duplicate(Comm& parent, Context context, const Hints& hints) {
  Ref<Comm> child = init_from_parent(parent, with_same_groups(parent, context), context);
  child->hints.update_from(hints);
  return child;
}

Context agree_on_context(CollectiveArguments arguments) {
  const Context context = fresh_context();
  run(broadcast_from_first(Buffer::of_object(context), std::move(arguments))).throw_if_failed();
  return context;
}

// The request of MPI_Comm_idup. The new communicator becomes ready only when the program learns that the request is
// complete, however early the broadcast of the context has finished.
class Duplication : public Request {
 public:
  Duplication(Comm& parent, Comm& child)
      : Request(&parent), child_(child), broadcast_(broadcast_from_first(Buffer::of_object(child.context), {parent})) {
    child.is_ready = false;
  }

  const Outcome& inspect() override {
    child_->is_ready = true;
    return outcome_ = broadcast_->inspect();
  }
  const Outcome& collect() override {
    inspect();
    return Request::collect();
  }
  bool must_be_completed() const override { return true; }
  void list_edges(WaitForEdges& wait_edges) const override { add_edges(*broadcast_, wait_edges); }

 private:
  void begin() override { broadcast_->start(this); }
  void child_completed(Request& /*broadcast*/) override { complete(); }

  const Ref<Comm> child_;
  const Ref<Request> broadcast_;
};

// One rank's contribution to MPI_Comm_split.
struct SplitChoice {
  Count color;
  Count key;
  Context context;
  Peer peer;
};

Members chosen_among(const std::vector<SplitChoice>& all, RankRange ranks, Count color) {
  std::vector<SplitChoice> choices(all.begin() + ranks.begin, all.begin() + ranks.end);
  std::erase_if(choices, [&](const SplitChoice& choice) { return choice.color != color; });
  std::ranges::stable_sort(choices, {}, &SplitChoice::key);
  std::vector<Peer> peers;
  std::ranges::transform(choices, std::back_inserter(peers), &SplitChoice::peer);
  return Members(std::move(peers));
}

// Agrees on a context by point-to-point messages, since no communicator holds just these members. `route_to` returns
// the route to a member. The first member's proposal is used.
Context agree_among(const Members& members, auto route_to) {
  struct Proposal {
    Context context;
    std::uint64_t group;
  };
  const Proposal own{fresh_context(), members.digest()};
  Proposal received = own;
  auto send_to = [&](int member) { run(make_send(SendMode::kInternal, Buffer::of_object(own), route_to(member))); };
  auto receive_from = [&](int member) {
    run(make_receive(Buffer::of_object(received), route_to(member)));
    if (received.group != own.group) refuse(problem::CollectiveGroup{job().self.index, members[member].index});
  };

  if (members[0] != job().self) {
    send_to(0);
    receive_from(0);
    return received.context;
  }
  for (int member = 1; member < members.size(); ++member) send_to(member);
  for (int member = 1; member < members.size(); ++member) receive_from(member);
  return own.context;
}

void release_comm(Comm& comm) {
  if (comm.attached_buffer) detach_buffer(comm.attached_buffer);
  comm.release();
}

}  // namespace

Ref<Comm> private_comm(Comm& parent) {
  return with_same_groups(parent, agree_on_context({parent}));
}

Ref<Comm> init_from_parent(const Comm& parent, Ref<Comm> child, Context context) {
  child->context = context;
  child->family = parent.family;
  child->errhandler = parent.errhandler;
  add_connection(*child);
  return child;
}

Ref<Comm> init_as_family_root(Ref<Comm> comm, Context context, Errhandler& errhandler, const Hints& hints) {
  comm->context = comm->family = context;
  comm->errhandler = errhandler;
  comm->hints.update_from(hints);
  add_connection(*comm);
  return comm;
}

PendingComm comm_idup(Comm& parent, const Hints& hints) {
  const Ref<Comm> child = duplicate(parent, fresh_context(), hints);
  // The request starts before the attributes are copied, so that the other ranks are not left waiting if a copy
  // callback fails here.
  const Ref<Request> request = started(make_ref<Duplication>(parent, *child));
  child->copy_attributes_from(parent);
  return {child, request};
}

Ref<Comm> comm_dup(Comm& parent, const Hints& hints) {
  Ref<Comm> child = duplicate(parent, agree_on_context({parent}), hints);
  child->copy_attributes_from(parent);
  return child;
}

// Disjoint groups can share a context, since no message passes between them.
Ref<Comm> comm_of_members(CollectiveArguments arguments, const Members& members) {
  const Comm& parent = arguments.comm;
  return make_child(parent, members, agree_on_context(std::move(arguments)));
}

Ref<Comm> comm_create(Comm& parent, const Members& members) {
  const CollectiveArguments arguments{.comm = parent, .group = members};
  if (!parent.is_inter()) return comm_of_members(arguments, members);
  const int rank = members.rank_of(job().self);
  return comm_split(arguments, rank == kUndefined ? kUndefined : 0, rank);
}

Ref<Comm> comm_create_group(Comm& parent, const Members& members, int tag) {
  if (!members.contains(job().self)) return nullptr;
  auto route_to = [&](int member) {
    return Route{parent, parent.members().rank_of(members[member]), tag, Channel::kCreation};
  };
  return make_child(parent, members, agree_among(members, route_to));
}

Context agree_on_context_by_name(const Members& members, std::uint64_t name) {
  const Ref<Comm> named_comm = make_internal_comm(members, context_from(hash_of(name, members.digest())));
  return agree_among(members, [&](int member) { return Route{*named_comm, member, 0, Channel::kCollective}; });
}

Ref<Comm> comm_create_from_group(const Members& members, std::string_view tag, const Hints& hints,
                                 Errhandler& errhandler) {
  if (members.size() == 0) return nullptr;
  const Context context = agree_on_context_by_name(members, hash_of_text(tag));
  return init_as_family_root(make_internal_comm(members, context), context, errhandler, hints);
}

Ref<Comm> comm_split(CollectiveArguments arguments, Count color, int key) {
  const Comm& parent = arguments.comm;
  const std::vector<SplitChoice> choices =
      allgather_values(SplitChoice{color, key, fresh_context(), job().self}, std::move(arguments));
  if (color == kUndefined) return nullptr;
  const Context context = std::ranges::find(choices, color, &SplitChoice::color)->context;
  const Members local = chosen_among(choices, parent.local_ranks(), color);
  if (!parent.is_inter()) return make_child(parent, local, context);

  const Members remote = chosen_among(choices, parent.remote_ranks(), color);
  if (remote.size() == 0) return nullptr;
  auto child = make_ref<Comm>();
  child->join(local, remote, parent.is_first_group());
  return init_from_parent(parent, child, context);
}

void comm_free(Comm& comm) {
  comm.prepare_to_free();
  release_comm(comm);
}

void comm_disconnect(Comm& comm) {
  comm.prepare_to_free();
  comm.disconnected_at = current_call().site;
  disconnect(comm);
  release_comm(comm);
}

}  // namespace strictmpi
