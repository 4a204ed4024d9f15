#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "runtime/base/intrusive_list.h"
#include "runtime/base/rank_set.h"
#include "runtime/comms/channel.h"
#include "runtime/errors/errhandler.h"
#include "runtime/groups/group.h"
#include "runtime/objects/info.h"
#include "runtime/p2p/attached_buffer.h"

namespace strictmpi {

struct Topology;

class Comm : public ErrorTarget {
 public:
  static constexpr Kind kKind = Kind::kComm;

  Comm();
  ~Comm() override;
  void join(Members members);
  // Makes it an intercommunicator. The two groups agree on which of them is the first.
  void join(Members local, Members remote, bool is_first);

  // Its own group.
  const Members& members() const { return members_; }
  int rank() const { return rank_; }
  int size() const { return members_.size(); }

  bool is_inter() const { return whole_.size() != size(); }
  // Whom the program's ranks name: the remote group of an intercommunicator, or else its own.
  const Members& peers() const { return peers_; }
  int peer_count() const { return peers_.size(); }

  // Both groups as one, in which collectives run, and where each lies in that.
  const Members& whole() const { return whole_; }
  int whole_rank() const { return first_local_ + rank_; }
  // They take turns on the cores of one host. All of them know this alike.
  bool is_crowded() const { return is_crowded_; }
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

  // How many collectives have been started in each context: of the oldest communicators, and of the last ones to go.
  static std::vector<std::pair<Context, Count>> collectives_by_context();

  Context context = 0;
  // The context of the communicator without a parent that it descends from.
  Context family = 0;
  std::shared_ptr<const Topology> topology;
  // How many partitioned requests have been made, by whether they send, their peer and their tag.
  std::map<std::tuple<bool, int, int>, std::uint32_t> partitioned_made;
  // False until MPI_Comm_idup has completed.
  bool is_ready = true;
  Hints hints;
  Ref<AttachedBuffer> attached_buffer;
  // The blocking collective that a thread is waiting in.
  const Call* busy_in = nullptr;

 private:
  static ListLinks<Comm>& links_of(Comm& comm) { return comm.links_; }

  Members members_;
  Members peers_;
  Members whole_;
  int rank_ = 0;
  int first_local_ = 0;
  bool is_crowded_ = false;
  Count collectives_ = 0;
  ListLinks<Comm> links_;
};

Comm& comm_world();
Comm& comm_self();
// The processes of MPI_COMM_WORLD, out of reach of the program's collectives.
Comm& library_world();
void set_up_predefined_comms();

Members members_in_own_job(RankRange ranks);

// The processes that were started together with this one, whether or not they call MPI_Init.
const Members& world_members();

// One for the library's own use, whose members have each worked out the same context.
Ref<Comm> improvised_comm(Members members, Context context);

// A context that no other process will make, so that agreeing on one takes only a broadcast.
Context fresh_context();

Comparison compare(const Comm& first, const Comm& second);

}  // namespace strictmpi
