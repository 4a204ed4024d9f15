// run: -n 7
// run: -n 3 --single-copy no
// Each collective against its definition: on each number of ranks up to the job's, small and large, with each root,
// in each form, in place and not.
#include <numeric>
#include <vector>

#include "forms.h"

namespace {

using Values = std::vector<unsigned>;

// A value is the map x -> a x + b, with a and b in its halves. Composing maps is associative and does not commute.
unsigned compose(unsigned first, unsigned then) {
  const unsigned scale = (first >> 16) * (then >> 16);
  const unsigned shift = (first & 0xffff) * (then >> 16) + (then & 0xffff);
  return scale << 16 | (shift & 0xffff);
}

void compose_all(void* in, void* inout, int* count, MPI_Datatype* /*type*/) {
  auto* results = static_cast<unsigned*>(inout);
  for (int index = 0; index < *count; ++index)
    results[index] = compose(static_cast<unsigned*>(in)[index], results[index]);
}

MPI_Op composition;

Values values_of(int owner, int count) {
  Values values(count);
  for (int index = 0; index < count; ++index) values[index] = (2654435761U * (owner + 1) + 40503U * index) | 1U << 16;
  return values;
}

Values composed(int ranks, int count) {
  Values result = values_of(0, count);
  for (int owner = 1; owner < ranks; ++owner) {
    const Values next = values_of(owner, count);
    for (int index = 0; index < count; ++index) result[index] = compose(result[index], next[index]);
  }
  return result;
}

// Parts for each rank, stored in reverse order unless they are equal.
struct Parts {
  Parts(const Ints& counts, bool are_equal) : counts(counts), displacements(counts.size()) {
    if (are_equal) std::exclusive_scan(counts.begin(), counts.end(), displacements.begin(), 0);
    if (!are_equal) std::exclusive_scan(counts.rbegin(), counts.rend(), displacements.rbegin(), 0);
  }

  // The part of each rank holds the values of `owner_of(rank)`, or zeros if that is negative.
  Values filled(auto owner_of) const {
    Values all(std::accumulate(counts.begin(), counts.end(), 0));
    for (int part = 0; part < static_cast<int>(counts.size()); ++part) {
      if (owner_of(part) < 0) continue;
      const Values values = values_of(owner_of(part), counts[part]);
      std::copy(values.begin(), values.end(), all.begin() + displacements[part]);
    }
    return all;
  }

  Ints counts;
  Ints displacements;
};

struct Trial {
  MPI_Comm comm;
  int me;
  int ranks;
  int count;
  Form form;
  bool is_in_place;

  void call(const auto& forms, const auto&... arguments) const { form.call(forms, arguments..., comm); }

  void* unless_in_place(Values& values, bool may_be = true) const {
    return is_in_place && may_be ? MPI_IN_PLACE : values.data();
  }

  Parts parts(bool are_equal, int shift = 0) const {
    Ints counts(ranks, count);
    for (int part = 0; part < ranks && !are_equal; ++part) counts[part] *= (part + shift) % 3;
    return {counts, are_equal};
  }

  Values own_part_if_in_place(const Parts& layout) const {
    return layout.filled([&](int part) { return is_in_place && part == me ? part : -1; });
  }

  void broadcast(int root) const {
    Values values = values_of(me, count);
    call(FORMS(Bcast, Ibcast), values.data(), count, MPI_UNSIGNED, root);
    CHECK(values == values_of(root, count));
  }

  void gather(int root, bool are_equal) const {
    const Parts layout = parts(are_equal);
    Values own = values_of(me, layout.counts[me]);
    Values all = own_part_if_in_place(layout);
    void* sent = unless_in_place(own, me == root);
    if (are_equal) call(FORMS(Gather, Igather), sent, count, MPI_UNSIGNED, all.data(), count, MPI_UNSIGNED, root);
    if (!are_equal) {
      call(FORMS(Gatherv, Igatherv), sent, layout.counts[me], MPI_UNSIGNED, all.data(), Numbers(layout.counts),
           Numbers(layout.displacements), MPI_UNSIGNED, root);
    }
    CHECK(me != root || all == layout.filled([](int part) { return part; }));
  }

  void scatter(int root, bool are_equal) const {
    const Parts layout = parts(are_equal);
    const Values all = layout.filled([&](int part) { return me == root ? part : -1; });
    Values own(layout.counts[me]);
    void* received = unless_in_place(own, me == root);
    if (are_equal) call(FORMS(Scatter, Iscatter), all.data(), count, MPI_UNSIGNED, received, count, MPI_UNSIGNED, root);
    if (!are_equal) {
      call(FORMS(Scatterv, Iscatterv), all.data(), Numbers(layout.counts), Numbers(layout.displacements), MPI_UNSIGNED,
           received, layout.counts[me], MPI_UNSIGNED, root);
    }
    CHECK(received == MPI_IN_PLACE || own == values_of(me, layout.counts[me]));
  }

  void allgather(bool are_equal) const {
    const Parts layout = parts(are_equal);
    Values own = values_of(me, layout.counts[me]);
    Values all = own_part_if_in_place(layout);
    void* sent = unless_in_place(own);
    if (are_equal) call(FORMS(Allgather, Iallgather), sent, count, MPI_UNSIGNED, all.data(), count, MPI_UNSIGNED);
    if (!are_equal) {
      call(FORMS(Allgatherv, Iallgatherv), sent, layout.counts[me], MPI_UNSIGNED, all.data(), Numbers(layout.counts),
           Numbers(layout.displacements), MPI_UNSIGNED);
    }
    CHECK(all == layout.filled([](int part) { return part; }));
  }

  void alltoall(char suffix) const {
    const Parts layout = parts(suffix == ' ', me);
    Values out = layout.filled([&](int part) { return me * ranks + part; });
    Values in = is_in_place ? out : Values(out.size());
    void* sent = unless_in_place(out);
    const Numbers counts(layout.counts);
    Ints places = layout.displacements;
    const std::vector<MPI_Datatype> types(ranks, MPI_UNSIGNED);
    if (suffix == ' ') call(FORMS(Alltoall, Ialltoall), sent, count, MPI_UNSIGNED, in.data(), count, MPI_UNSIGNED);
    if (suffix == 'v') {
      call(FORMS(Alltoallv, Ialltoallv), sent, counts, Numbers(places), MPI_UNSIGNED, in.data(), counts,
           Numbers(places), MPI_UNSIGNED);
    }
    if (suffix == 'w') {
      for (int& place : places) place *= sizeof(unsigned);
      call(FORMS(Alltoallw, Ialltoallw), sent, counts, Numbers(places), types.data(), in.data(), counts,
           Numbers(places), types.data());
    }
    CHECK(in == layout.filled([&](int part) { return part * ranks + me; }));
  }

  // The result is that of the first `contributors` ranks, and means nothing if there are none.
  void reduction(const auto& forms, int contributors, auto... root) const {
    Values own = values_of(me, count);
    Values result = is_in_place ? own : Values(count);
    call(forms, unless_in_place(own, ((me == root) && ...)), result.data(), count, MPI_UNSIGNED, composition, root...);
    CHECK(contributors == 0 || result == composed(contributors, count));
    CHECK(own == values_of(me, count));
  }

  void reduce_scatter(bool are_equal) const {
    const Ints counts = parts(are_equal).counts;
    const int total = std::accumulate(counts.begin(), counts.end(), 0);
    Values own = values_of(me, total);
    Values result = is_in_place ? own : Values(counts[me]);
    void* sent = unless_in_place(own);
    if (are_equal)
      call(FORMS(Reduce_scatter_block, Ireduce_scatter_block), sent, result.data(), count, MPI_UNSIGNED, composition);
    if (!are_equal)
      call(FORMS(Reduce_scatter, Ireduce_scatter), sent, result.data(), Numbers(counts), MPI_UNSIGNED, composition);
    const Values whole = composed(ranks, total);
    const int first = std::accumulate(counts.begin(), counts.begin() + me, 0);
    CHECK(std::equal(result.begin(), result.begin() + counts[me], whole.begin() + first));
  }

  void run_all() const {
    form.call_one_of(kBarriers, comm);
    for (int root = 0; root < ranks; ++root) {
      broadcast(root);
      reduction(FORMS(Reduce, Ireduce), me == root ? ranks : 0, root);
    }
    for (const bool are_equal : {true, false}) {
      for (int root = 0; root < ranks; ++root) {
        gather(root, are_equal);
        scatter(root, are_equal);
      }
      allgather(are_equal);
      reduce_scatter(are_equal);
    }
    for (const char suffix : {' ', 'v', 'w'}) alltoall(suffix);
    reduction(FORMS(Allreduce, Iallreduce), ranks);
    reduction(FORMS(Scan, Iscan), me + 1);
    reduction(FORMS(Exscan, Iexscan), me);
  }
};

void barrier_holds_all_until_the_last_has_come() {
  SharedFlag flag = make_shared_flag();
  if (rank == size - 1) {
    usleep(20000);
    raise_flag(flag);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  CHECK(*flag.flag == 1);
}

void many_can_be_outstanding() {
  constexpr int kOutstanding = 100;
  Ints sums(kOutstanding);
  std::iota(sums.begin(), sums.end(), 0);
  std::vector<MPI_Request> requests(kOutstanding);
  for (int index = 0; index < kOutstanding; ++index) {
    MPI_Iallreduce(MPI_IN_PLACE, &sums[index], 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &requests[index]);
  }
  for (int index = kOutstanding - 1; index >= 0; --index) {
    MPI_Wait(&requests[index], MPI_STATUS_IGNORE);
    CHECK(sums[index] == index * size);
  }
}

void persistent_ones_can_start_in_any_order() {
  int own = 0;
  int sum = 0;
  int from_last = 0;
  MPI_Request requests[2];
  MPI_Allreduce_init(&own, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[0]);
  MPI_Bcast_init(&from_last, 1, MPI_INT, size - 1, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[1]);
  for (int round = 0; round < 5; ++round) {
    own = round;
    from_last = rank + round;
    MPI_Start(&requests[rank % 2]);
    MPI_Start(&requests[1 - rank % 2]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    CHECK(sum == round * size && from_last == size - 1 + round);
  }
  for (MPI_Request& request : requests) MPI_Request_free(&request);
}

}  // namespace

int main() {
  start_mpi(MPI_THREAD_SINGLE);
  MPI_Op_create(compose_all, 0, &composition);
  for (int ranks = 1; ranks <= size; ++ranks) {
    MPI_Comm comm;
    MPI_Comm_split(MPI_COMM_WORLD, rank < ranks ? 0 : MPI_UNDEFINED, -rank, &comm);
    if (comm == MPI_COMM_NULL) continue;
    for (const int count : {0, 3, 2500}) {
      for (const Form form : kForms) {
        for (const bool is_in_place : {false, true})
          Trial{comm, ranks - 1 - rank, ranks, count, form, is_in_place}.run_all();
      }
    }
    MPI_Comm_free(&comm);
  }
  barrier_holds_all_until_the_last_has_come();
  many_can_be_outstanding();
  persistent_ones_can_start_in_any_order();
  MPI_Op_free(&composition);
  MPI_Finalize();
}
