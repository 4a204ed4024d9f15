// run: -n 3
// run: -n 1
// Each way to read and write a file, through a view in which the ranks' blocks alternate.
#include <algorithm>
#include <numeric>
#include <vector>

#include "check.h"

namespace {

using Ints = std::vector<int>;

constexpr int kBlock = 5;
constexpr int kCount = 3 * kBlock;
constexpr MPI_Offset kHeader = 64;
constexpr MPI_Offset kStart = 0;

MPI_File file;
MPI_Status status;

// An access, as a function of the data. Some have an offset.
auto blocking(auto function, auto... offset) {
  return [=](int* data) { function(file, offset..., data, kCount, MPI_INT, &status); };
}

auto nonblocking(auto function, auto... offset) {
  return [=](int* data) {
    MPI_Request request;
    function(file, offset..., data, kCount, MPI_INT, &request);
    MPI_Wait(&request, &status);
  };
}

auto split(auto begin, auto end, auto... offset) {
  return [=](int* data) {
    begin(file, offset..., data, kCount, MPI_INT);
    end(file, data, &status);
  };
}

Ints values_of(int owner) {
  Ints values(kCount);
  std::iota(values.begin(), values.end(), 1000 * (owner + 1));
  return values;
}

void settle() {
  MPI_File_sync(file);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_File_sync(file);
}

void view_all() {
  MPI_File_set_view(file, kHeader, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
}

void view_own_blocks() {
  MPI_Datatype block;
  MPI_Datatype tile;
  MPI_Type_contiguous(kBlock, MPI_INT, &block);
  MPI_Type_create_resized(block, 0, sizeof(int) * kBlock * size, &tile);
  MPI_Type_commit(&tile);
  MPI_File_set_view(file, kHeader + sizeof(int) * kBlock * rank, MPI_INT, tile, "native", MPI_INFO_NULL);
  MPI_Type_free(&block);
  MPI_Type_free(&tile);
}

// As a program without MPI sees it.
Ints contents() {
  Ints values(kCount * size + 1);
  FILE* stream = fopen("data", "rb");
  fseek(stream, kHeader, SEEK_SET);
  values.resize(fread(values.data(), sizeof(int), values.size(), stream));
  fclose(stream);
  return values;
}

void check_count() {
  int count = 0;
  MPI_Get_count(&status, MPI_INT, &count);
  CHECK(count == kCount);
}

// Returns what was read back.
Ints round_trip(void (*set_view)(), auto write, auto read) {
  settle();
  MPI_File_set_size(file, 0);
  set_view();
  write(values_of(rank).data());
  check_count();
  settle();
  set_view();
  Ints values(kCount);
  read(values.data());
  check_count();
  return values;
}

void in_own_blocks(auto write, auto read) {
  CHECK(round_trip(view_own_blocks, write, read) == values_of(rank));
  const Ints all = contents();
  CHECK(std::ssize(all) == kCount * size);
  for (int index = 0; index < kCount * size; ++index) {
    const int block = index / kBlock;
    CHECK(all[index] == values_of(block % size)[block / size * kBlock + index % kBlock]);
  }
}

void in_rank_order(auto write, auto read) {
  CHECK(round_trip(view_all, write, read) == values_of(rank));
  CHECK(contents()[kCount * rank] == values_of(rank)[0]);
}

void in_any_order(auto write, auto read) {
  const Ints values = round_trip(view_all, write, read);
  const int owner = values[0] / 1000 - 1;
  CHECK(values == values_of(owner));
  int owners = 1 << owner;
  MPI_Allreduce(MPI_IN_PLACE, &owners, 1, MPI_INT, MPI_BOR, MPI_COMM_WORLD);
  CHECK(owners == (1 << size) - 1);
}

// Each comes with its large twin.
#define BOTH(order, timing, write, read, ...)                                                                     \
  order(timing(MPI_File_##write __VA_OPT__(, ) __VA_ARGS__), timing(MPI_File_##read __VA_OPT__(, ) __VA_ARGS__)); \
  order(timing(MPI_File_##write##_c __VA_OPT__(, ) __VA_ARGS__), timing(MPI_File_##read##_c __VA_OPT__(, ) __VA_ARGS__))

void split_collectives() {
  in_own_blocks(split(MPI_File_write_all_begin, MPI_File_write_all_end),
                split(MPI_File_read_all_begin_c, MPI_File_read_all_end));
  in_own_blocks(split(MPI_File_write_all_begin_c, MPI_File_write_all_end),
                split(MPI_File_read_all_begin, MPI_File_read_all_end));
  in_own_blocks(split(MPI_File_write_at_all_begin, MPI_File_write_at_all_end, kStart),
                split(MPI_File_read_at_all_begin_c, MPI_File_read_at_all_end, kStart));
  in_own_blocks(split(MPI_File_write_at_all_begin_c, MPI_File_write_at_all_end, kStart),
                split(MPI_File_read_at_all_begin, MPI_File_read_at_all_end, kStart));
  in_rank_order(split(MPI_File_write_ordered_begin, MPI_File_write_ordered_end),
                split(MPI_File_read_ordered_begin_c, MPI_File_read_ordered_end));
  in_rank_order(split(MPI_File_write_ordered_begin_c, MPI_File_write_ordered_end),
                split(MPI_File_read_ordered_begin, MPI_File_read_ordered_end));
}

void pointers_count_etypes_of_the_view() {
  in_own_blocks(blocking(MPI_File_write), blocking(MPI_File_read));
  MPI_Offset position = 0;
  MPI_Offset bytes = 0;
  MPI_File_seek(file, -kBlock - 1, MPI_SEEK_END);
  MPI_File_seek(file, 1, MPI_SEEK_CUR);
  MPI_File_get_position(file, &position);
  MPI_File_get_byte_offset(file, position, &bytes);
  CHECK(position == 2 * kBlock && bytes == kHeader + MPI_Offset{sizeof(int)} * kBlock * (2 * size + rank));

  int count = 0;
  MPI_File_read(file, Ints(kCount).data(), kCount, MPI_INT, &status);
  MPI_Get_count(&status, MPI_INT, &count);
  CHECK(count == kBlock);

  view_all();
  MPI_File_seek_shared(file, -2, MPI_SEEK_END);
  MPI_File_get_position_shared(file, &position);
  CHECK(position == kCount * size - 2);
}

void atomic_writes_never_mix() {
  int is_atomic = 0;
  settle();
  MPI_File_set_atomicity(file, 1);
  MPI_File_get_atomicity(file, &is_atomic);
  CHECK(is_atomic);
  MPI_Datatype sparse;
  MPI_Type_vector(200, 1, 2, MPI_INT, &sparse);
  MPI_Type_commit(&sparse);
  MPI_File_set_view(file, 0, MPI_INT, sparse, "native", MPI_INFO_NULL);
  for (int round = 0; round < 20; ++round) {
    Ints values(200, rank);
    MPI_File_write_at(file, 0, values.data(), 200, MPI_INT, &status);
    MPI_File_read_at(file, 0, values.data(), 200, MPI_INT, &status);
    CHECK(std::ranges::count(values, values[0]) == 200);
  }
  MPI_Type_free(&sparse);
}

}  // namespace

int main() {
  start_mpi(MPI_THREAD_SINGLE);
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  BOTH(in_own_blocks, blocking, write, read);
  BOTH(in_own_blocks, blocking, write_all, read_all);
  BOTH(in_own_blocks, blocking, write_at, read_at, kStart);
  BOTH(in_own_blocks, blocking, write_at_all, read_at_all, kStart);
  BOTH(in_own_blocks, nonblocking, iwrite, iread);
  BOTH(in_own_blocks, nonblocking, iwrite_all, iread_all);
  BOTH(in_own_blocks, nonblocking, iwrite_at, iread_at, kStart);
  BOTH(in_own_blocks, nonblocking, iwrite_at_all, iread_at_all, kStart);
  BOTH(in_rank_order, blocking, write_ordered, read_ordered);
  BOTH(in_any_order, blocking, write_shared, read_shared);
  BOTH(in_any_order, nonblocking, iwrite_shared, iread_shared);
  split_collectives();
  pointers_count_etypes_of_the_view();
  atomic_writes_never_mix();
  MPI_File_close(&file);
  MPI_Finalize();
}
