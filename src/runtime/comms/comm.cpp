#include "runtime/comms/comm.h"

#include <deque>

#include "runtime/base/hash.h"
#include "runtime/base/immortal.h"
#include "runtime/job/job.h"
#include "runtime/job/launch.h"

namespace strictmpi {
namespace {

constexpr std::size_t kMostLiveListed = 4096;
constexpr std::size_t kMostGoneListed = 64;

struct AllComms {
  IntrusiveList<Comm> live;
  std::deque<std::pair<Context, Count>> gone;
};

struct PredefinedComms {
  PredefinedComms() { world->session = self->session = library->session = kWorldModel; }

  Ref<Comm> world = make_ref<Comm>();
  Ref<Comm> self = make_ref<Comm>();
  Ref<Comm> library = make_ref<Comm>();
};

bool are_crowded(const Members& members) {
  return members.size() > 2 && job_memory().is_crowded() && std::ranges::all_of(members.peers(), is_in_own_job);
}

void set_up(Comm& comm, const char* name, Context number, const Members& members) {
  comm.join(members);
  comm.name = name;
  comm.context = context_from(number);
  comm.errhandler = initial_errhandler();
}

}  // namespace

Comm::Comm()
    : ErrorTarget(kKind),
      hints{{"mpi_assert_no_any_tag", "false"},
            {"mpi_assert_no_any_source", "false"},
            {"mpi_assert_exact_length", "false"},
            {"mpi_assert_allow_overtaking", "false"},
            {"mpi_assert_strict_persistent_collective_ordering", "false"},
            {"mpi_memory_alloc_kinds", kMemoryKinds}} {
  immortal<AllComms>().live.push_back(*this, links_of);
}

Comm::~Comm() {
  auto& all = immortal<AllComms>();
  all.live.erase(*this, links_of);
  if (all.gone.size() == kMostGoneListed) all.gone.pop_front();
  all.gone.emplace_back(context, collectives_);
}

std::vector<std::pair<Context, Count>> Comm::collectives_by_context() {
  const auto& all = immortal<AllComms>();
  std::vector<std::pair<Context, Count>> counts(all.gone.begin(), all.gone.end());
  const std::size_t most = counts.size() + kMostLiveListed;
  for (const Comm* comm = all.live.front(); comm != nullptr && counts.size() < most; comm = comm->links_.next) {
    counts.emplace_back(comm->context, comm->collectives_);
  }
  return counts;
}

void Comm::join(Members members) {
  members_ = peers_ = whole_ = std::move(members);
  rank_ = members_.rank_of(job().self);
  is_crowded_ = are_crowded(whole_);
}

void Comm::join(Members local, Members remote, bool is_first) {
  join(std::move(local));
  peers_ = std::move(remote);
  whole_ = is_first ? members_.united_with(peers_) : peers_.united_with(members_);
  first_local_ = is_first ? 0 : peer_count();
  is_crowded_ = are_crowded(whole_);
}

Comm& comm_world() {
  return *immortal<PredefinedComms>().world;
}

Comm& comm_self() {
  return *immortal<PredefinedComms>().self;
}

Comm& library_world() {
  return *immortal<PredefinedComms>().library;
}

void set_up_predefined_comms() {
  set_up(comm_world(), "MPI_COMM_WORLD", 1, world_members());
  set_up(comm_self(), "MPI_COMM_SELF", 2, Members({job().self}));
  set_up(library_world(), "", 3, world_members());
}

Members members_in_own_job(RankRange ranks) {
  std::vector<Peer> peers;
  for (int index = ranks.begin; index < ranks.end; ++index)
    peers.push_back({job().self.job, static_cast<std::uint32_t>(index)});
  return Members(std::move(peers));
}

const Members& world_members() {
  static const auto& members = *new Members(members_in_own_job(job_memory().world_of(job_rank())));
  return members;
}

Ref<Comm> improvised_comm(Members members, Context context) {
  auto comm = make_ref<Comm>();
  comm->join(std::move(members));
  comm->context = context;
  return comm;
}

// Processes count on from random places among 2^62, since those of other jobs have no number that is theirs alone.
Context fresh_context() {
  static std::uint64_t next = hash_of(job_memory().salt(), job().self.index);
  return context_from(next++);
}

Comparison compare(const Comm& first, const Comm& second) {
  if (&first == &second) return Comparison::kIdentical;
  if (first.is_inter() != second.is_inter()) return Comparison::kUnequal;
  const Comparison of_groups =
      std::max(first.members().compare(second.members()), first.peers().compare(second.peers()));
  return of_groups == Comparison::kIdentical ? Comparison::kCongruent : of_groups;
}

}  // namespace strictmpi
