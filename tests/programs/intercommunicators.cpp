// run: -n 19
// run: -n 5
// run: -n 2
// Intercommunicators between the even and the odd ranks: their constructors, messages and collectives.
#include <bit>
#include <numeric>

#include "forms.h"

namespace {

int side;
int me;
int locals;
int remotes;
MPI_Comm half;

int remote_world_rank(int remote) {
  return 2 * remote + 1 - side;
}

Ints for_remotes(auto value_of) {
  Ints values(remotes);
  for (int remote = 0; remote < remotes; ++remote) values[remote] = value_of(remote);
  return values;
}

void check_shape(MPI_Comm comm) {
  int is_inter = 0;
  int own_rank = -1;
  int remote_size = 0;
  MPI_Comm_test_inter(comm, &is_inter);
  MPI_Comm_rank(comm, &own_rank);
  MPI_Comm_remote_size(comm, &remote_size);
  CHECK(is_inter && own_rank == me && remote_size == remotes);

  std::vector<MPI_Request> sends(remotes);
  for (int remote = 0; remote < remotes; ++remote) MPI_Isend(&rank, 1, MPI_INT, remote, 0, comm, &sends[remote]);
  for (int remote = 0; remote < remotes; ++remote) {
    int sender = -1;
    MPI_Status status;
    MPI_Recv(&sender, 1, MPI_INT, MPI_ANY_SOURCE, 0, comm, &status);
    CHECK(sender == remote_world_rank(status.MPI_SOURCE));
  }
  MPI_Waitall(remotes, sends.data(), MPI_STATUSES_IGNORE);
}

struct Trial {
  MPI_Comm comm;
  Form form;
  Numbers ones{Ints(remotes, 1)};
  Numbers in_order{for_remotes([](int remote) { return remote; })};
  Ints others = for_remotes(remote_world_rank);
  int sum_of_others = std::reduce(others.begin(), others.end());

  // Runs it with a buffer that it has to fill so.
  static void expect(const Ints& expected, auto collective) {
    Ints received(expected.size(), -1);
    collective(received.data());
    CHECK(received == expected);
  }

  void call(const auto& forms, const auto&... arguments) const { form.call(forms, arguments..., comm); }

  // The root is the first rank of its side, whose other ranks take no part.
  void rooted(int root_side) const {
    const bool is_root = side == root_side && me == 0;
    const bool is_served = side != root_side;
    const int root = is_served ? 0 : is_root ? MPI_ROOT : MPI_PROC_NULL;
    int value = rank;
    call(FORMS(Bcast, Ibcast), &value, 1, MPI_INT, root);
    CHECK(value == (is_served ? root_side : rank));

    const Ints gathered = is_root ? others : Ints();
    expect(gathered, [&](int* in) { call(FORMS(Gather, Igather), &rank, 1, MPI_INT, in, 1, MPI_INT, root); });
    expect(gathered,
           [&](int* in) { call(FORMS(Gatherv, Igatherv), &rank, 1, MPI_INT, in, ones, in_order, MPI_INT, root); });
    expect(is_root ? Ints{sum_of_others} : Ints(),
           [&](int* in) { call(FORMS(Reduce, Ireduce), &rank, in, 1, MPI_INT, MPI_SUM, root); });

    const Ints scattered = is_served ? Ints{rank} : Ints();
    const int* out = others.data();
    expect(scattered, [&](int* in) { call(FORMS(Scatter, Iscatter), out, 1, MPI_INT, in, 1, MPI_INT, root); });
    expect(scattered,
           [&](int* in) { call(FORMS(Scatterv, Iscatterv), out, ones, in_order, MPI_INT, in, 1, MPI_INT, root); });
  }

  void exchanges() const {
    expect(others, [&](int* in) { call(FORMS(Allgather, Iallgather), &rank, 1, MPI_INT, in, 1, MPI_INT); });
    expect(others,
           [&](int* in) { call(FORMS(Allgatherv, Iallgatherv), &rank, 1, MPI_INT, in, ones, in_order, MPI_INT); });

    const Ints sent = for_remotes([](int remote) { return 100 * rank + remote; });
    const Ints wanted = for_remotes([](int remote) { return 100 * remote_world_rank(remote) + me; });
    const int* out = sent.data();
    const Numbers bytes(for_remotes([](int remote) { return remote * sizeof(int); }));
    const std::vector<MPI_Datatype> types(remotes, MPI_INT);
    expect(wanted, [&](int* in) { call(FORMS(Alltoall, Ialltoall), out, 1, MPI_INT, in, 1, MPI_INT); });
    expect(wanted, [&](int* in) {
      call(FORMS(Alltoallv, Ialltoallv), out, ones, in_order, MPI_INT, in, ones, in_order, MPI_INT);
    });
    expect(wanted, [&](int* in) {
      call(FORMS(Alltoallw, Ialltoallw), out, ones, bytes, types.data(), in, ones, bytes, types.data());
    });
  }

  void reductions() const {
    expect({sum_of_others}, [&](int* in) { call(FORMS(Allreduce, Iallreduce), &rank, in, 1, MPI_INT, MPI_SUM); });

    Ints out(locals * remotes);
    std::iota(out.begin(), out.end(), rank);
    const Ints share = for_remotes([&](int index) { return sum_of_others + remotes * (me * remotes + index); });
    const Numbers counts(Ints(locals, remotes));
    expect(share, [&](int* in) {
      call(FORMS(Reduce_scatter_block, Ireduce_scatter_block), out.data(), in, remotes, MPI_INT, MPI_SUM);
    });
    expect(share,
           [&](int* in) { call(FORMS(Reduce_scatter, Ireduce_scatter), out.data(), in, counts, MPI_INT, MPI_SUM); });
  }
};

// A run of consecutive ranks of one side.
struct Run {
  int first;
  int last;
};

int runs_joined;

void join_runs(void* in, void* inout, int* count, MPI_Datatype* /*type*/) {
  for (int index = 0; index < *count; ++index) {
    const Run left = static_cast<Run*>(in)[index];
    Run& right = static_cast<Run*>(inout)[index];
    CHECK(left.last + 1 == right.first);
    right.first = left.first;
    ++runs_joined;
  }
}

void reductions_keep_rank_order_in_logarithmic_steps(MPI_Comm inter) {
  MPI_Op op;
  MPI_Op_create(join_runs, 0, &op);
  const int most_steps = std::bit_width<unsigned>(locals - 1);
  const Run own{me, me};
  Run all{-1, -1};
  MPI_Allreduce(&own, &all, 1, MPI_2INT, op, inter);
  CHECK(all.first == 0 && all.last == remotes - 1 && runs_joined <= most_steps);

  // The root is the last rank of the even side.
  const bool is_root = side == 0 && me == locals - 1;
  const int root = side == 1 ? remotes - 1 : is_root ? MPI_ROOT : MPI_PROC_NULL;
  runs_joined = 0;
  all = {-1, -1};
  MPI_Reduce(&own, &all, 1, MPI_2INT, op, root, inter);
  CHECK(all.last == (is_root ? remotes - 1 : -1) && runs_joined <= most_steps);
  MPI_Op_free(&op);
}

// Both sides send more than fits into one packet at once, and the parts differ in size and lie in reverse order.
void large_parts_reach_every_rank(MPI_Comm inter) {
  constexpr int kUnit = 20000;
  const Ints counts = for_remotes([](int remote) { return kUnit * (remote % 3); });
  Ints displacements(remotes);
  Ints expected;
  for (int remote = remotes - 1; remote >= 0; --remote) {
    displacements[remote] = static_cast<int>(expected.size());
    expected.insert(expected.end(), counts[remote], remote_world_rank(remote));
    expected.push_back(-1);
  }
  const Ints own(2 * kUnit, rank);
  Ints all(expected.size(), -1);
  MPI_Allgatherv(own.data(), kUnit * (me % 3), MPI_INT, all.data(), counts.data(), displacements.data(), MPI_INT,
                 inter);
  CHECK(all == expected);

  Ints largest(own.size());
  MPI_Allreduce(own.data(), largest.data(), 2 * kUnit, MPI_INT, MPI_MAX, inter);
  CHECK(largest == Ints(own.size(), remote_world_rank(remotes - 1)));
}

void copies_have_the_same_shape(MPI_Comm inter) {
  MPI_Group local;
  MPI_Group remote;
  MPI_Comm_group(inter, &local);
  MPI_Comm_remote_group(inter, &remote);
  MPI_Comm copies[5];
  MPI_Request request;
  MPI_Comm_dup(inter, &copies[0]);
  MPI_Comm_idup_with_info(inter, MPI_INFO_NULL, &copies[1], &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Comm_create(inter, local, &copies[2]);
  MPI_Comm_split(inter, 7, me, &copies[3]);
  MPI_Intercomm_create_from_groups(local, 0, remote, 0, "halves", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &copies[4]);
  for (MPI_Comm& copy : copies) {
    int likeness = MPI_UNEQUAL;
    MPI_Comm_compare(inter, copy, &likeness);
    CHECK(likeness == MPI_CONGRUENT);
    check_shape(copy);
    MPI_Comm_free(&copy);
  }
  MPI_Group_free(&local);
  MPI_Group_free(&remote);
}

void a_colour_on_one_side_gives_nothing(MPI_Comm inter) {
  MPI_Comm pair;
  MPI_Comm_split(inter, me, 0, &pair);
  CHECK((pair == MPI_COMM_NULL) == (me >= remotes));
  if (pair != MPI_COMM_NULL) MPI_Comm_free(&pair);
}

void merging_puts_the_high_side_last(MPI_Comm inter) {
  for (const int high_side : {0, 1}) {
    MPI_Comm merged;
    int merged_rank = -1;
    MPI_Intercomm_merge(inter, side == high_side, &merged);
    MPI_Comm_rank(merged, &merged_rank);
    CHECK(merged_rank == (side == high_side ? remotes + me : me));
    MPI_Comm_free(&merged);
  }
}

}  // namespace

int main() {
  start_mpi(MPI_THREAD_SINGLE);
  side = rank % 2;
  me = rank / 2;
  MPI_Comm_split(MPI_COMM_WORLD, side, rank, &half);
  MPI_Comm_size(half, &locals);
  remotes = size - locals;
  MPI_Comm inter;
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - side, 9, &inter);

  check_shape(inter);
  for (const Form form : kForms) {
    const Trial trial{inter, form};
    form.call_one_of(kBarriers, inter);
    trial.rooted(0);
    trial.rooted(1);
    trial.exchanges();
    trial.reductions();
  }
  reductions_keep_rank_order_in_logarithmic_steps(inter);
  large_parts_reach_every_rank(inter);
  copies_have_the_same_shape(inter);
  a_colour_on_one_side_gives_nothing(inter);
  merging_puts_the_high_side_last(inter);
  MPI_Comm_free(&inter);
  MPI_Comm_free(&half);
  MPI_Finalize();
}
