// run: -n 37
// Collectives on intercommunicators whose groups are large enough for trees, with seeded sizes of groups and parts. The
// parts are empty, or just fit the slots of a tree, or just do not, or need a rendezvous.
#include <numeric>
#include <random>

#include "forms.h"

namespace {

// All ranks draw the same numbers.
std::minstd_rand generator(1);

int pick(int end) {
  return static_cast<int>(generator() % end);
}

int pick_count() {
  constexpr int kCounts[] = {0, 1, 3, 64, 64, 65, 2100};
  return kCounts[pick(std::size(kCounts))];
}

Ints pick_counts(int parts, bool are_equal) {
  Ints counts(parts, pick_count());
  for (int part = 0; !are_equal && part < parts; ++part) counts[part] = pick_count();
  return counts;
}

// A part differs by its sender and receiver, which are ranks of MPI_COMM_WORLD.
Ints part_of(int sender, int receiver, int count) {
  Ints values(count);
  std::iota(values.begin(), values.end(), (sender * size + receiver) * 10000);
  return values;
}

// Returns the values as the datatype `spaced` leaves them in a buffer of -1.
Ints with_gaps(const Ints& values) {
  Ints spread;
  for (const int value : values) spread.insert(spread.end(), {value, -1});
  return spread;
}

MPI_Datatype spaced;

// A run of ranks of MPI_COMM_WORLD, and the count of each.
struct Group {
  bool is_own() const { return first <= rank && rank < first + std::ssize(counts); }
  int own_count() const { return is_own() ? counts[rank - first] : 0; }

  Numbers displacements() const {
    Ints starts(counts.size());
    std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
    return Numbers(starts);
  }

  // Concatenates make_part(member, count) over the group.
  Ints parts(auto make_part) const {
    Ints all;
    for (int index = 0; index < std::ssize(counts); ++index) {
      const Ints part = make_part(first + index, counts[index]);
      all.insert(all.end(), part.begin(), part.end());
    }
    return all;
  }

  int first;
  Ints counts;
};

void expect(const Ints& expected, auto collective) {
  Ints received(expected.size(), -1);
  collective(received.data());
  CHECK(received == expected);
}

struct Trial {
  void call(const auto& forms, const auto&... arguments) const { form.call(forms, arguments..., comm); }

  // `root` is a rank of MPI_COMM_WORLD, in the group that is not `served`.
  void rooted(const Group& served, int root) const {
    const int argument = served.is_own() ? root - remote.first : root == rank ? MPI_ROOT : MPI_PROC_NULL;
    const Numbers counts(served.counts);
    const Numbers starts = served.displacements();
    const int each = served.counts.front();
    const int own = served.own_count();

    const Ints sent = part_of(rank, root, own);
    const Ints gathered = served.parts([&](int member, int count) { return part_of(member, root, count); });
    expect(root == rank ? with_gaps(gathered) : Ints(), [&](int* in) {
      if (are_equal) return call(FORMS(Gather, Igather), sent.data(), own, MPI_INT, in, each, spaced, argument);
      call(FORMS(Gatherv, Igatherv), sent.data(), own, MPI_INT, in, counts, starts, spaced, argument);
    });

    const Ints all = with_gaps(served.parts([&](int member, int count) { return part_of(root, member, count); }));
    expect(with_gaps(part_of(root, rank, own)), [&](int* in) {
      if (are_equal) return call(FORMS(Scatter, Iscatter), all.data(), each, spaced, in, own, spaced, argument);
      call(FORMS(Scatterv, Iscatterv), all.data(), counts, starts, spaced, in, own, spaced, argument);
    });
  }

  void allgather() const {
    const int own = local.own_count();
    const Ints sent = part_of(rank, 0, own);
    const Ints all = remote.parts([](int member, int count) { return part_of(member, 0, count); });
    expect(with_gaps(all), [&](int* in) {
      if (are_equal) return call(FORMS(Allgather, Iallgather), sent.data(), own, MPI_INT, in, remote.counts[0], spaced);
      call(FORMS(Allgatherv, Iallgatherv), sent.data(), own, MPI_INT, in, Numbers(remote.counts),
           remote.displacements(), spaced);
    });
  }

  void alltoall() const {
    const int out = local.counts.front();
    const int each = remote.counts.front();
    const Ints sent = remote.parts([&](int member, int /*count*/) { return part_of(rank, member, out); });
    const Ints all = remote.parts([&](int member, int /*count*/) { return part_of(member, rank, each); });
    expect(with_gaps(all),
           [&](int* in) { call(FORMS(Alltoall, Ialltoall), sent.data(), out, MPI_INT, in, each, spaced); });
  }

  // The last rank of each group also takes as many elements as the other group has drawn, so that the totals agree.
  void reduce_scatter() const {
    Ints counts = local.counts;
    counts.back() += std::reduce(remote.counts.begin(), remote.counts.end());
    const int me = rank - local.first;
    const Ints sent = part_of(0, rank, std::reduce(counts.begin(), counts.end()));
    Ints share(counts[me]);
    const int last_remote = remote.first + static_cast<int>(remote.counts.size()) - 1;
    std::iota(share.begin(), share.end(), last_remote * 10000 + std::reduce(counts.begin(), counts.begin() + me));
    expect(share, [&](int* in) {
      call(FORMS(Reduce_scatter, Ireduce_scatter), sent.data(), in, Numbers(counts), MPI_INT, MPI_MAX);
    });
  }

  MPI_Comm comm;
  Form form;
  bool are_equal;
  Group local;
  Group remote;
};

void run_trial(MPI_Comm inter, int lows, Form form, bool are_equal) {
  const Group low{0, pick_counts(lows, are_equal)};
  const Group high{lows, pick_counts(size - lows, are_equal)};
  const Trial trial{inter, form, are_equal, low.is_own() ? low : high, low.is_own() ? high : low};
  trial.rooted(high, pick(lows));
  trial.rooted(low, lows + pick(size - lows));
  trial.allgather();
  trial.alltoall();
  trial.reduce_scatter();
}

void restarts_carry_new_data(MPI_Comm inter, int lows) {
  const int first_remote = rank < lows ? lows : 0;
  Ints all(rank < lows ? size - lows : lows);
  int own = 0;
  MPI_Request request;
  MPI_Allgather_init(&own, 1, MPI_INT, all.data(), 1, MPI_INT, inter, MPI_INFO_NULL, &request);
  for (const int offset : {100, 200}) {
    own = rank + offset;
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int index = 0; index < std::ssize(all); ++index) CHECK(all[index] == first_remote + index + offset);
  }
  MPI_Request_free(&request);
}

}  // namespace

int main() {
  start_mpi(MPI_THREAD_SINGLE);
  MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced);
  MPI_Type_commit(&spaced);
  for (const int lows : {1, 9, 20, 27}) {
    MPI_Comm own_group;
    MPI_Comm inter;
    MPI_Comm_split(MPI_COMM_WORLD, rank < lows, rank, &own_group);
    MPI_Intercomm_create(own_group, 0, MPI_COMM_WORLD, rank < lows ? lows : 0, 0, &inter);
    for (const Form form : kForms) {
      run_trial(inter, lows, form, true);
      run_trial(inter, lows, form, false);
    }
    restarts_carry_new_data(inter, lows);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&own_group);
  }
  MPI_Type_free(&spaced);
  MPI_Finalize();
}
