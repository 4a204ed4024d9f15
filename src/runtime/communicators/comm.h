// The communicator object and the predefined communicators. The constructors, which need collectives, are in
// comm_constructors/.
//
// A communicator has three groups: members(), peers() and whole(). In an intracommunicator they are the same.
#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "runtime/base/intrusive_list.h"
#include "runtime/base/rank_set.h"
#include "runtime/communicators/attached_buffer.h"
#include "runtime/groups/group.h"
#include "runtime/objects/errhandler.h"
#include "runtime/objects/info.h"
#include "runtime/protocol/channel.h"
#include "runtime/scheduler/scheduler.h"

namespace strictmpi {

struct Topology;

class Comm : public ErrorTarget {
 public:
  static constexpr Kind kKind = Kind::kComm;

  Comm();
  ~Comm() override;
  // Makes the object an intracommunicator of `members`.
  void join(Members members);
  // Makes the object an intercommunicator. The two groups agree on which of them comes first in whole().
  void join(Members local, Members remote, bool is_first);

  // The local group.
  const Members& members() const { return members_; }
  int rank() const { return rank_; }
  int size() const { return members_.size(); }

  bool is_inter() const { return whole_.size() != size(); }
  // The group that the program's rank arguments refer to: the remote group of an intercommunicator, or else the local
  // one.
  const Members& peers() const { return peers_; }
  int peer_count() const { return peers_.size(); }

  // The union of the local and remote groups, over which collectives run. whole_rank(), local_ranks() and
  // remote_ranks() are ranks in this group.
  const Members& whole() const { return whole_; }
  int whole_rank() const { return first_local_ + rank_; }
  // Returns whether the members oversubscribe the cores of one host. All members get the same result.
  bool is_oversubscribed() const { return is_oversubscribed_; }
  bool is_first_group() const { return first_local_ == 0; }
  RankRange local_ranks() const { return {first_local_, first_local_ + size()}; }
  RankRange remote_ranks() const {
    return is_first_group() ? RankRange{size(), whole_.size()} : RankRange{0, first_local_};
  }

  const Members& reached_on(Channel channel) const { return is_programs(channel) ? peers_ : whole_; }
  Context context_of(Channel channel) const { return context | static_cast<Context>(channel); }
  // The ranks agree on a collective's number, since they start collectives in the same order.
  Count number_collective() { return collectives_++; }
  Count next_collective() const { return collectives_; }

  // Returns how many collectives have been started in each context, for the oldest live communicators and the most
  // recently destroyed ones.
  static std::vector<std::pair<Context, Count>> collectives_by_context();
  static bool are_any_unlisted();

  // Under a scheduler, this is the same in every run, unlike the context and the handle. A predefined one has zero.
  const std::uint64_t stable_name = is_scheduling() ? scheduler().name_new_object() : 0;
  Context context = 0;
  // The context of the parentless communicator that this one descends from.
  Context family = 0;
  std::shared_ptr<const Topology> topology;
  // How many partitioned requests have been made, by whether they send, their peer and their tag.
  std::map<std::tuple<bool, int, int>, std::uint32_t> partitioned_made;
  // A communicator from MPI_Comm_idup is not ready until that request has completed.
  bool is_ready = true;
  Site disconnected_at;
  // For the private communicator of a persistent collective whose order of starts is asserted: the program's own.
  Ref<Comm> ordered_by;
  // How many persistent collectives have been started in such an order. A private communicator has the count as of its
  // own latest start, and that call.
  Count ordered_starts = 0;
  Site started_at;
  Hints hints;
  Ref<AttachedBuffer> attached_buffer;
  // The position in the blocking log at which the last collective was started.
  Count last_collective_position = 0;
  // The blocking collective that a thread is waiting in.
  const Call* busy_in = nullptr;

 private:
  static ListLinks<Comm>& links_of(Comm& comm) { return comm.links_; }

  Members members_;
  Members peers_;
  Members whole_;
  int rank_ = 0;
  int first_local_ = 0;
  bool is_oversubscribed_ = false;
  Count collectives_ = 0;
  ListLinks<Comm> links_;
};

Comm& comm_world();
Comm& comm_self();
// Returns the library's private duplicate of MPI_COMM_WORLD, where no collective of the program's can match.
Comm& library_world();
void set_up_predefined_comms();

Members members_in_own_job(RankRange ranks);

// The processes that were started together with this one, whether or not they call MPI_Init.
const Members& world_members();

// Makes a communicator for the library's own use, without communication. Every member has to compute the same context.
Ref<Comm> make_internal_comm(Members members, Context context);

// Returns a context that no other process will make, so that agreeing on one takes only a broadcast.
Context fresh_context();

Comparison compare(const Comm& first, const Comm& second);

}  // namespace strictmpi
