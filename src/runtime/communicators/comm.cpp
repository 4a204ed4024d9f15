#include "runtime/communicators/comm.h"

#include <deque>

#include "runtime/base/hash.h"
#include "runtime/base/no_destructor.h"
#include "runtime/config/launch.h"
#include "runtime/state/job.h"

namespace strictmpi {
namespace {

constexpr std::size_t kMostLiveListed = 4096;
constexpr std::size_t kMostDestroyedListed = 64;

struct AllComms {
  IntrusiveList<Comm> live;
  std::size_t live_count = 0;
  std::deque<std::pair<Context, Count>> destroyed;
};

struct PredefinedComms {
  PredefinedComms() { world->session = self->session = library->session = kWorldModel; }

  Ref<Comm> world = make_ref<Comm>();
  Ref<Comm> self = make_ref<Comm>();
  Ref<Comm> library = make_ref<Comm>();
};

bool are_crowded(const Members& members) {
  return members.size() > 2 && job_memory().is_oversubscribed() && std::ranges::all_of(members.peers(), is_in_own_job);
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
            {kMemoryKindsKey, kMemoryKinds}} {
  singleton<AllComms>().live.push_back(*this, links_of);
  ++singleton<AllComms>().live_count;
}

Comm::~Comm() {
  auto& all = singleton<AllComms>();
  all.live.erase(*this, links_of);
  --all.live_count;
  if (all.destroyed.size() == kMostDestroyedListed) all.destroyed.pop_front();
  all.destroyed.emplace_back(context, collectives_);
}

std::vector<std::pair<Context, Count>> Comm::collectives_by_context() {
  const auto& all = singleton<AllComms>();
  std::vector<std::pair<Context, Count>> counts(all.destroyed.begin(), all.destroyed.end());
  const std::size_t most = counts.size() + kMostLiveListed;
  for (const Comm* comm = all.live.front(); comm != nullptr && counts.size() < most; comm = comm->links_.next) {
    counts.emplace_back(comm->context, comm->collectives_);
  }
  return counts;
}

bool Comm::are_any_unlisted() {
  const auto& all = singleton<AllComms>();
  return all.live_count > kMostLiveListed || all.destroyed.size() == kMostDestroyedListed;
}

void Comm::join(Members members) {
  members_ = peers_ = whole_ = std::move(members);
  rank_ = members_.rank_of(job().self);
  is_oversubscribed_ = are_crowded(whole_);
}

void Comm::join(Members local, Members remote, bool is_first) {
  join(std::move(local));
  peers_ = std::move(remote);
  whole_ = is_first ? members_.united_with(peers_) : peers_.united_with(members_);
  first_local_ = is_first ? 0 : peer_count();
  is_oversubscribed_ = are_crowded(whole_);
}

Comm& comm_world() {
  return *singleton<PredefinedComms>().world;
}

Comm& comm_self() {
  return *singleton<PredefinedComms>().self;
}

Comm& library_world() {
  return *singleton<PredefinedComms>().library;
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

Ref<Comm> make_internal_comm(Members members, Context context) {
  auto comm = make_ref<Comm>();
  comm->join(std::move(members));
  comm->context = context;
  return comm;
}

// Each process counts up from a random start among 2^62 values, since processes of different jobs have no unique number
// to build on.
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
