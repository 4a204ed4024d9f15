// run: -n 1
// What the library says about itself and its ABI; info objects, timers and memory.
#include <string.h>

#include "check.h"

static int has_hint(MPI_Info info, const char* key, const char* expected) {
  char value[64] = "";
  int length = sizeof value;
  int is_set = 0;
  MPI_Info_get_string(info, key, &length, value, &is_set);
  return is_set && strcmp(value, expected) == 0;
}

static void versions_are_known_before_the_start(void) {
  int major = 0;
  int minor = -1;
  MPI_Get_version(&major, &minor);
  CHECK(major == 5 && minor == 0);
  MPI_Abi_get_version(&major, &minor);
#ifdef MPI_ABI_VERSION
  CHECK(major == 1 && minor == 0);
#else
  CHECK(major == -1 && minor == -1);
#endif

  char text[MPI_MAX_LIBRARY_VERSION_STRING];
  int length = 0;
  MPI_Get_library_version(text, &length);
  CHECK(strncmp(text, "StrictMPI", 9) == 0 && length == (int)strlen(text));

  MPI_Info info;
  MPI_Abi_get_info(&info);
  CHECK(has_hint(info, "mpi_count_size", "8"));
  MPI_Info_free(&info);
  MPI_Info_create_env(0, NULL, &info);
  CHECK(has_hint(info, "maxprocs", "1"));
  MPI_Info_free(&info);
}

static void a_fortran_binding_can_describe_itself(void) {
  MPI_Info info;
  MPI_Abi_get_fortran_info(&info);
  CHECK(info == MPI_INFO_NULL);
  MPI_Info_create(&info);
  MPI_Info_set(info, "mpi_integer_size", "4");
  MPI_Abi_set_fortran_info(info);
  MPI_Info_free(&info);
  MPI_Abi_get_fortran_info(&info);
  CHECK(has_hint(info, "mpi_integer_size", "4"));
  MPI_Info_free(&info);

  int values[2] = {-1, -1};
  int is_set = 0;
  MPI_Abi_set_fortran_booleans(4, &(int){1}, &(int){0});
  MPI_Abi_get_fortran_booleans(4, &values[0], &values[1], &is_set);
  CHECK(is_set && values[0] == 1 && values[1] == 0);
}

static void copies_of_infos_are_independent(void) {
  MPI_Info info;
  MPI_Info copy;
  char key[MPI_MAX_INFO_KEY];
  MPI_Info_create_env(1, (char*[]){"solver", NULL}, &info);
  MPI_Info_dup(MPI_Info_fromint(MPI_Info_toint(info)), &copy);
  MPI_Info_get_nthkey(copy, 0, key);
  CHECK(strcmp(key, "command") == 0);
  MPI_Info_delete(copy, key);
  CHECK(has_hint(info, key, "solver") && !has_hint(copy, key, "solver"));
  MPI_Info_free(&info);
  MPI_Info_free(&copy);
}

static void communicators_keep_their_assertions(void) {
  MPI_Info info;
  MPI_Info_create(&info);
  MPI_Info_set(info, "mpi_assert_no_any_tag", "true");
  MPI_Comm_set_info(MPI_COMM_SELF, info);
  MPI_Info_free(&info);
  MPI_Comm_get_info(MPI_COMM_SELF, &info);
  CHECK(has_hint(info, "mpi_assert_no_any_tag", "true"));
  MPI_Info_free(&info);
}

static void the_host_and_its_clock(void) {
  char name[MPI_MAX_PROCESSOR_NAME];
  char host[MPI_MAX_PROCESSOR_NAME];
  int length = 0;
  MPI_Get_processor_name(name, &length);
  gethostname(host, sizeof host);
  CHECK(strcmp(name, host) == 0 && length == (int)strlen(host));

  const double earlier = MPI_Wtime();
  usleep(1);
  CHECK(MPI_Wtime() > earlier && MPI_Wtick() > 0);
}

static void memory_has_addresses(void) {
  double* block = NULL;
  MPI_Aint first = 0;
  MPI_Aint third = 0;
  MPI_Alloc_mem(3 * sizeof(double), MPI_INFO_NULL, &block);
  MPI_Get_address(&block[0], &first);
  MPI_Get_address(&block[2], &third);
  CHECK(MPI_Aint_diff(third, first) == 16 && MPI_Aint_add(first, 16) == third);
  MPI_Free_mem(block);
}

static void subtract(void* in, void* inout, MPI_Count* count, MPI_Datatype* type) {
  for (MPI_Count index = 0; index < *count; index++) ((int*)inout)[index] = ((int*)in)[index] - ((int*)inout)[index];
}

static void operations_take_large_counts(void) {
  MPI_Op op;
  int commutes = 1;
  int values[2] = {1, 2};
  MPI_Op_create_c(subtract, 0, &op);
  MPI_Op_commutative(MPI_Op_fromint(MPI_Op_toint(op)), &commutes);
  MPI_Reduce_local_c((int[]){10, 20}, values, 2, MPI_INT, op);
  CHECK(!commutes && values[0] == 9 && values[1] == 18);
  MPI_Op_free(&op);
}

int main(void) {
  versions_are_known_before_the_start();
  start_mpi(MPI_THREAD_SERIALIZED);
  int level = -1;
  MPI_Query_thread(&level);
  CHECK(level == MPI_THREAD_SERIALIZED);
  a_fortran_binding_can_describe_itself();
  copies_of_infos_are_independent();
  communicators_keep_their_assertions();
  the_host_and_its_clock();
  memory_has_addresses();
  operations_take_large_counts();

  int is_finalized = 1;
  MPI_Finalized(&is_finalized);
  CHECK(!is_finalized);
  MPI_Info survivor;
  MPI_Info_create(&survivor);
  MPI_Finalize();
  MPI_Finalized(&is_finalized);
  CHECK(is_finalized);
  MPI_Info_free(&survivor);
}
