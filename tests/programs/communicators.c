// run: -n 5
#include <string.h>

#include "check.h"

static int compared_with_world(MPI_Comm comm) {
  int result = -1;
  MPI_Comm_compare(MPI_COMM_WORLD, comm, &result);
  return result;
}

// Frees the communicator, and returns the world ranks of its members as decimal digits, each plus one.
static int members_of(MPI_Comm comm) {
  if (comm == MPI_COMM_NULL) return 0;
  int members[5] = {0};
  int count = 0;
  MPI_Comm_size(comm, &count);
  MPI_Allgather(&rank, 1, MPI_INT, members, 1, MPI_INT, comm);
  MPI_Comm_free(&comm);
  int digits = 0;
  for (int index = 0; index < count; index++) digits = 10 * digits + members[index] + 1;
  return digits;
}

static void splits_order_by_key_and_then_rank(void) {
  MPI_Comm comm;
  MPI_Comm_split(MPI_COMM_WORLD, rank == 3 ? MPI_UNDEFINED : rank % 2, rank == 4 ? -1 : 0, &comm);
  CHECK(members_of(comm) == (int[]){513, 2, 513, 0, 513}[rank]);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, -rank, MPI_INFO_NULL, &comm);
  const int are_together = is_on_one_host();
  CHECK(compared_with_world(comm) == (are_together ? MPI_SIMILAR : MPI_UNEQUAL));
  CHECK(members_of(comm) == (are_together ? 54321 : rank + 1));
}

static void groups_become_communicators(void) {
  MPI_Group world;
  MPI_Group even;
  MPI_Group odd;
  MPI_Group none;
  MPI_Comm comm;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_range_incl(world, 1, (int[][3]){{4, -1, -2}}, &even);
  MPI_Group_difference(world, even, &odd);
  MPI_Group_intersection(even, odd, &none);
  CHECK(none == MPI_GROUP_EMPTY);

  MPI_Comm_create(MPI_COMM_WORLD, rank % 2 ? odd : even, &comm);
  CHECK(compared_with_world(comm) == MPI_UNEQUAL && members_of(comm) == (rank % 2 ? 24 : 531));
  MPI_Comm_create_group(MPI_COMM_WORLD, even, 9, &comm);
  CHECK(members_of(comm) == (rank % 2 ? 0 : 531));
  MPI_Group_free(&world);
  MPI_Group_free(&even);
  MPI_Group_free(&odd);
}

static void duplicates_keep_messages_apart(void) {
  MPI_Comm copy;
  MPI_Request requests[2];
  MPI_Comm_idup(MPI_COMM_WORLD, &copy, requests);
  MPI_Wait(requests, MPI_STATUS_IGNORE);
  CHECK(compared_with_world(copy) == MPI_CONGRUENT && compared_with_world(MPI_COMM_WORLD) == MPI_IDENT);

  int received[2];
  MPI_Isend(&rank, 1, MPI_INT, rank, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Isend(&size, 1, MPI_INT, rank, 0, copy, &requests[1]);
  MPI_Recv(&received[1], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, copy, MPI_STATUS_IGNORE);
  MPI_Recv(&received[0], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  CHECK(received[0] == rank && received[1] == size);
  MPI_Comm_free(&copy);
}

static int is_named(MPI_Comm comm, const char* expected) {
  char name[MPI_MAX_OBJECT_NAME];
  int length = -1;
  MPI_Comm_get_name(comm, name, &length);
  return strcmp(name, expected) == 0 && length == (int)strlen(expected);
}

static void names_are_kept_but_not_inherited(void) {
  MPI_Comm copy;
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  CHECK(is_named(MPI_COMM_WORLD, "MPI_COMM_WORLD") && is_named(MPI_COMM_NULL, "MPI_COMM_NULL") && is_named(copy, ""));
  MPI_Comm_set_name(copy, " rows  ");
  CHECK(is_named(copy, " rows"));
  MPI_Comm_free(&copy);
}

static void only_hints_that_are_understood_are_kept(void) {
  MPI_Info given;
  MPI_Info used;
  MPI_Comm copy;
  MPI_Info_create(&given);
  MPI_Info_set(given, "colour", "blue");
  MPI_Info_set(given, "mpi_assert_no_any_tag", "true");
  MPI_Comm_dup_with_info(MPI_COMM_WORLD, given, &copy);
  MPI_Comm_get_info(copy, &used);

  char value[3];
  int room = sizeof value;
  int is_found = 0;
  MPI_Info_get_string(used, "mpi_assert_no_any_tag", &room, value, &is_found);
  CHECK(is_found && room == sizeof "true" && strcmp(value, "tr") == 0);
  MPI_Info_get_valuelen(used, "colour", &room, &is_found);
  CHECK(!is_found);
  MPI_Info_get(MPI_INFO_ENV, "maxprocs", sizeof value - 1, value, &is_found);
  CHECK(is_found && strcmp(value, "5") == 0);
  MPI_Info_free(&given);
  MPI_Info_free(&used);
  MPI_Comm_free(&copy);
}

static void handles_survive_being_ints(void) {
  MPI_Comm copy;
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  CHECK(MPI_Comm_fromint(MPI_Comm_toint(copy)) == copy && MPI_Type_fromint(MPI_Type_toint(MPI_INT)) == MPI_INT);
  MPI_Comm_free(&copy);
}

int main(void) {
  start_mpi(MPI_THREAD_SINGLE);
  splits_order_by_key_and_then_rank();
  groups_become_communicators();
  duplicates_keep_messages_apart();
  names_are_kept_but_not_inherited();
  only_hints_that_are_understood_are_kept();
  handles_survive_being_ints();
  MPI_Finalize();
}
