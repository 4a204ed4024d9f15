#include "runtime/comm_constructors/intercomms.h"

#include "generated/catalogue.h"
#include "runtime/base/hash.h"
#include "runtime/collectives/movement.h"
#include "runtime/comm_constructors/creation.h"
#include "runtime/datatypes/numbers.h"
#include "runtime/p2p/probe.h"
#include "runtime/p2p/receive.h"
#include "runtime/p2p/send.h"
#include "runtime/state/job.h"

namespace strictmpi {
namespace {

// This bit lies above all of the program's tags, so that the leaders' messages never match those of
// MPI_Comm_create_group.
constexpr int kLeadersTagBit = kTagUpperBound + 1;

Buffer buffer_of(const std::string& bytes) {
  return Buffer::of_bytes(bytes.data(), std::ssize(bytes));
}

std::string receive_bytes(const Route& route) {
  std::string bytes(probe(route, Probing::kLook).status.bytes, '\0');
  run(make_receive(buffer_of(bytes), route));
  return bytes;
}

Negotiation exchange_group_descriptions(const Members& group, const Route& route) {
  const GroupDescription own = GroupDescription::of(group);
  const Ref<Request> sending = started(make_send_of_copy(SendMode::kInternal, buffer_of(own.bytes()), route));
  const GroupDescription other = GroupDescription::from_bytes(receive_bytes(route));
  wait_for(*sending);
  return {own, other};
}

// The header that the leader broadcasts to its group. The text that follows is the other group's description, or the
// message of a problem.
struct LeaderResult {
  static constexpr int kNoProblem = -1;

  Context proposal = 0;
  Count text_bytes = 0;
  // The problem's index in the catalogue.
  int entry = kNoProblem;
  ErrorClass error_class = {};
};

void refuse_if_overlapping(const Members& first, const Members& second) {
  const Members shared = first.intersected_with(second);
  if (shared.size() > 0) refuse(problem::CommOverlap{shared[0].index});
}

// Passes the remote group from the leader to the other members. Its leader travels in place of the proposal.
GroupWithLeader share_remote_group(const GroupWithLeader& local, const GroupWithLeader& remote, std::string_view tag) {
  const Context context = context_from(hash_of(hash_of_text(tag), local.members.digest(), local.leader));
  const Ref<Comm> comm = make_internal_comm(local.members, context);
  auto route_to = [&](int member) { return Route{*comm, member, 0, Channel::kCollective}; };
  if (comm->rank() != local.leader) {
    const GroupDescription received = GroupDescription::from_bytes(receive_bytes(route_to(local.leader)));
    return {received.group, static_cast<int>(received.proposal)};
  }
  const std::string bytes = GroupDescription{static_cast<Context>(remote.leader), remote.members}.bytes();
  for (int member = 0; member < comm->size(); ++member) {
    if (member != local.leader) run(make_send(SendMode::kInternal, buffer_of(bytes), route_to(member)));
  }
  return remote;
}

}  // namespace

GroupDescription GroupDescription::from_bytes(std::string_view bytes) {
  const auto* data = reinterpret_cast<const std::byte*>(bytes.data());
  std::vector<Peer> peers;
  for (std::size_t offset = sizeof(Context); offset < bytes.size(); offset += sizeof(Peer)) {
    peers.push_back(load<Peer>(data + offset));
  }
  return {load<Context>(data), Members(std::move(peers))};
}

std::string GroupDescription::bytes() const {
  std::string bytes(reinterpret_cast<const char*>(&proposal), sizeof proposal);
  return bytes.append(reinterpret_cast<const char*>(group.peers().data()), group.size() * sizeof(Peer));
}

Ref<Comm> make_intercomm(const GroupDescription& own, const GroupDescription& other, Errhandler& errhandler,
                         const Hints& hints) {
  refuse_if_overlapping(own.group, other.group);
  const bool is_first = own.group[0].key() < other.group[0].key();
  auto comm = make_ref<Comm>();
  comm->join(own.group, other.group, is_first);
  return init_as_family_root(comm, is_first ? own.proposal : other.proposal, errhandler, hints);
}

Ref<Comm> intercomm_through_leader(Comm& local, int leader, const std::function<Negotiation()>& negotiate) {
  // The barrier detects ranks that disagree on the leader, before two of them negotiate, or none does.
  run(barrier_on({.comm = local, .root = leader})).throw_if_failed();
  LeaderResult result;
  std::string text;
  try {
    if (local.rank() == leader) {
      const Negotiation negotiation = negotiate();
      result.proposal = negotiation.own.proposal;
      text = negotiation.other.bytes();
    }
  } catch (const Problem& problem) {
    result = {.entry = static_cast<int>(problem.entry - catalogue().data()), .error_class = problem.error_class};
    text = problem.message;
  }
  result.text_bytes = std::ssize(text);
  run(broadcast(Buffer::of_object(result), leader, local)).throw_if_failed();
  text.resize(result.text_bytes);
  run(broadcast(buffer_of(text), leader, local)).throw_if_failed();

  if (result.entry != LeaderResult::kNoProblem) refuse({&catalogue()[result.entry], result.error_class, text, {}});
  return make_intercomm({result.proposal, local.members()}, GroupDescription::from_bytes(text), *local.errhandler);
}

Ref<Comm> intercomm_create(Comm& local, int leader, Comm& bridge, int remote_leader, int tag) {
  return intercomm_through_leader(local, leader, [&] {
    const Peer other = bridge.peers()[remote_leader];
    refuse_if_overlapping(local.members(), Members({other}));
    return exchange_group_descriptions(
        local.members(), {bridge, bridge.whole().rank_of(other), tag | kLeadersTagBit, Channel::kCreation});
  });
}

Ref<Comm> intercomm_create_from_groups(const GroupWithLeader& local, GroupWithLeader remote, std::string_view tag,
                                       const Hints& hints, Errhandler& errhandler) {
  if (local.members.size() == 0) return nullptr;
  remote = share_remote_group(local, remote, tag);
  refuse_if_overlapping(local.members, remote.members);
  const Members own({local.members[local.leader], remote.members[remote.leader]});
  const bool is_first = own[0].key() < own[1].key();
  const Members leaders = is_first ? own : own.including({1, 0});
  // Calls match only if they agree on the tag, the groups and the leaders.
  const Members whole =
      is_first ? local.members.united_with(remote.members) : remote.members.united_with(local.members);
  const Context context = agree_on_context_by_name(whole, hash_of(hash_of_text(tag), leaders.digest()));
  return make_intercomm({context, local.members}, {context, remote.members}, errhandler, hints);
}

Ref<Comm> intercomm_merge(Comm& inter, bool is_high) {
  struct MergeChoice {
    Context context;
    Count is_high;
  };
  const std::vector<MergeChoice> choices = allgather_values(MergeChoice{fresh_context(), is_high}, {inter});
  const Count own_side = choices[inter.local_ranks().begin].is_high;
  const Count other_side = choices[inter.remote_ranks().begin].is_high;
  if (own_side != Count{is_high}) observer().tolerated(problem::CommHigh{inter.members()[0].index});
  const bool is_first = own_side == other_side ? inter.is_first_group() : own_side < other_side;
  const Members members =
      is_first ? inter.members().united_with(inter.peers()) : inter.peers().united_with(inter.members());
  const Context context = choices.front().context;
  return init_from_parent(inter, make_internal_comm(members, context), context);
}

}  // namespace strictmpi
