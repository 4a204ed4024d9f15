// Buffers as C++ programs keep them. Each line with a finding's id in its comment must get that finding, unless the
// program has an argument, which makes it correct.
#include <mpi.h>

#include <array>
#include <memory>
#include <valarray>
#include <vector>

namespace {

bool is_fixed = false;

MPI_Datatype of_doubles() {
  return is_fixed ? MPI_DOUBLE : MPI_FLOAT;
}

namespace tables {
std::vector<double> masses(4);
}

struct Particle {
  double mass;
  int kind;
};

struct Halo {
  void exchange() {
    MPI_Bcast(outgoing.data(), 2, of_doubles(), 0, MPI_COMM_SELF);    // variable.type
    MPI_Bcast(&by_side[1][0], 2, of_doubles(), 0, MPI_COMM_SELF);     // variable.type
    MPI_Bcast(scratch.get() + 1, 2, of_doubles(), 0, MPI_COMM_SELF);  // variable.pointee
    MPI_Bcast(&particle->mass, 1, of_doubles(), 0, MPI_COMM_SELF);    // variable.pointee
    MPI_Bcast(&at(1), 1, of_doubles(), 0, MPI_COMM_SELF);             // variable.pointee
  }
  double& at(int index) { return outgoing[index]; }

  std::vector<double> outgoing = std::vector<double>(4);
  std::vector<std::vector<double>> by_side{outgoing, outgoing};
  std::unique_ptr<double[]> scratch = std::make_unique<double[]>(4);
  std::shared_ptr<Particle> particle = std::make_shared<Particle>();
};

[[gnu::noinline]] void broadcast_untyped(void* data, MPI_Datatype type) {
  MPI_Bcast(data, 2, type, 0, MPI_COMM_SELF);  // variable.type
}

template <class Container>
void broadcast(Container& container, MPI_Datatype type) {
  void* data = container.data();
  broadcast_untyped(data, type);
}

[[gnu::noinline]] void standard_containers() {
  std::vector<double> values(4);
  broadcast(values, of_doubles());
  std::valarray<double> field(4);
  MPI_Bcast(&field[0], 2, of_doubles(), 0, MPI_COMM_SELF);                                  // variable.type
  MPI_Bcast(static_cast<void*>(tables::masses.data()), 2, of_doubles(), 0, MPI_COMM_SELF);  // variable.type
  const auto on_heap = std::make_unique<std::array<double, 4>>();
  MPI_Bcast(std::data(*on_heap), 2, of_doubles(), 0, MPI_COMM_SELF);  // variable.pointee
  std::vector<unsigned> counts(2);
  MPI_Bcast(counts.data(), 2, is_fixed ? MPI_UNSIGNED : MPI_INT, 0, MPI_COMM_SELF);  // variable.sign
  auto* raw = new double[4]();
  MPI_Bcast(raw + 2, 2, of_doubles(), 0, MPI_COMM_SELF);  // variable.pointee
  delete[] raw;
}

[[gnu::noinline]] void records_without_their_padding() {
  const int lengths[] = {1, 1};
  const MPI_Aint offsets[] = {0, 8};
  const MPI_Datatype types[] = {MPI_DOUBLE, MPI_INT};
  MPI_Datatype fields;
  MPI_Datatype type;
  MPI_Type_create_struct(2, lengths, offsets, types, &fields);
  MPI_Type_create_resized(fields, 0, is_fixed ? sizeof(Particle) : 12, &type);
  MPI_Type_commit(&type);
  std::vector<Particle> particles(4);
  MPI_Bcast(particles.data(), 4, type, 0, MPI_COMM_SELF);  // variable.type
  MPI_Type_free(&type);
  MPI_Type_free(&fields);
}

struct Outbox {
  [[gnu::noinline]] void share() {
    MPI_Bcast(values.data(), 4, MPI_DOUBLE, 0, MPI_COMM_SELF);   // buffer.beyond-size
    MPI_Bcast(by_rank[1].data(), 4, MPI_INT, 0, MPI_COMM_SELF);  // buffer.beyond-size
    if (!is_fixed) values.clear();
    if (!is_fixed) by_rank[1].pop_back();
  }

  std::vector<double> values = std::vector<double>(4);
  std::vector<std::vector<int>> by_rank{std::vector<int>(4), std::vector<int>(4)};
};

[[gnu::noinline]] void vectors_that_shrink_after_a_correct_call() {
  Outbox outbox;
  for (int step = 0; step < 3; ++step) outbox.share();
}

void start_sum(int* sum, MPI_Request* request) {
  int term = 1;
  const void* input = is_fixed ? MPI_IN_PLACE : &term;
  MPI_Iallreduce(input, sum, 1, MPI_INT, MPI_SUM, MPI_COMM_SELF, request);  // buffer.out-of-scope
}

[[gnu::noinline]] void pending_locals() {
  MPI_Request request;
  int sum = 0;
  start_sum(&sum, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  if (is_fixed) return;
  {
    double step = 0;
    MPI_Ibcast(&step, 1, MPI_DOUBLE, 0, MPI_COMM_SELF, &request);  // buffer.out-of-scope
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  is_fixed = argc > 1;
  std::make_unique<Halo>()->exchange();
  standard_containers();
  records_without_their_padding();
  vectors_that_shrink_after_a_correct_call();
  pending_locals();
  MPI_Finalize();
}
