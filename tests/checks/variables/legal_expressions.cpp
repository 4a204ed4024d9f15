// Correct calls whose source could be misread, or whose code an optimizer merges with that of other calls.
#include <mpi.h>

#include <cstdlib>
#include <utility>
#include <vector>

#define WAIT_FOR(request) MPI_Wait(&(request), MPI_STATUS_IGNORE)
#define BROADCAST_DOUBLES(data) MPI_Bcast(data, 2, MPI_DOUBLE, 0, MPI_COMM_SELF)

namespace {

struct Fields {
  std::vector<int>& at(int /*number*/) { return counts; }
  std::vector<double>& at(const char* /*name*/) { return values; }

  void share_after_a_loop_that_hides_a_member() {
    for (auto& values : lists) values.clear();
    MPI_Bcast(values.data(), 2, MPI_DOUBLE, 0, MPI_COMM_SELF);
  }

  std::vector<int> counts = std::vector<int>(4);
  std::vector<double> values = std::vector<double>(4);
  std::vector<std::vector<int>> lists{counts};
};

[[gnu::noinline]] void branches_that_end_alike(Fields& fields, bool has_counts, MPI_Datatype type) {
  if (has_counts) {
    MPI_Bcast(fields.counts.data(), 1 + std::rand() % 2, type, 0, MPI_COMM_SELF);
  } else {
    MPI_Bcast(fields.values.data(), 1 + static_cast<int>(random() % 2), type, 0, MPI_COMM_SELF);
  }
}

[[gnu::noinline]] void lambdas_that_end_alike(Fields& fields, bool has_counts) {
  auto share = [](auto& vector, MPI_Datatype type) { MPI_Bcast(vector.data(), 2, type, 0, MPI_COMM_SELF); };
  if (has_counts) {
    share(fields.counts, MPI_INT);
  } else {
    share(fields.values, MPI_DOUBLE);
  }
}

[[gnu::noinline]] void a_macro_beside_a_call(Fields& all, bool has_counts) {
  has_counts ? MPI_Bcast(all.counts.data(), 2, MPI_INT, 0, MPI_COMM_SELF) : BROADCAST_DOUBLES(all.values.data());
}

[[gnu::noinline]] void blocks_that_wait_alike(bool has_counts) {
  MPI_Request request;
  if (has_counts) {
    int counts[4] = {};
    MPI_Ibcast(counts, 4, MPI_INT, 0, MPI_COMM_SELF, &request);
    WAIT_FOR(request);
  } else {
    double values[2] = {};
    MPI_Ibcast(values, 2, MPI_DOUBLE, 0, MPI_COMM_SELF, &request);
    WAIT_FOR(request);
  }
}

void point_to(void*& pointer, std::vector<double>& values) {
  pointer = values.data();
}

[[gnu::noinline]] void memory_of_another_type(Fields& fields) {
  void* data = fields.counts.data();
  point_to(data, fields.values);
  MPI_Bcast(data, 2, MPI_DOUBLE, 0, MPI_COMM_SELF);
  MPI_Bcast(fields.at("pressure").data(), 2, MPI_DOUBLE, 0, MPI_COMM_SELF);

  std::vector<double> work(4);
  reinterpret_cast<int*>(work.data())[0] = 1;
  MPI_Bcast(work.data(), 1, MPI_INT, 0, MPI_COMM_SELF);

  struct Header {
    int length;
    int kind;
  };
  auto* header = static_cast<Header*>(std::calloc(4, sizeof(Header)));
  MPI_Bcast(header + 1, 3, MPI_DOUBLE, 0, MPI_COMM_SELF);
  std::free(header);
}

[[gnu::noinline]] void vectors_whose_size_nothing_reads() {
  std::vector<std::pair<double, int>> largest(3);
  MPI_Allreduce(MPI_IN_PLACE, largest.data(), 3, MPI_DOUBLE_INT, MPI_MAXLOC, MPI_COMM_SELF);
  std::vector<int> indices;
  auto grow = [&](int size) { indices.resize(size); };
  indices.reserve(100);
  grow(10);
  MPI_Bcast(indices.data(), 10, MPI_INT, 0, MPI_COMM_SELF);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Fields fields;
  fields.share_after_a_loop_that_hides_a_member();
  for (const bool has_counts : {argc == 1, argc != 1}) {
    branches_that_end_alike(fields, has_counts, has_counts ? MPI_INT : MPI_DOUBLE);
    lambdas_that_end_alike(fields, has_counts);
    a_macro_beside_a_call(fields, has_counts);
    blocks_that_wait_alike(has_counts);
  }
  memory_of_another_type(fields);
  vectors_whose_size_nothing_reads();
  MPI_Finalize();
}
