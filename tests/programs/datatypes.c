// run: -n 1
// What the property tests of the engine cannot see: how datatypes look through the C interface.
#include <string.h>

#include "check.h"

static void contents_give_back_the_arguments(void) {
  MPI_Datatype pair;
  MPI_Datatype share;
  MPI_Type_contiguous(2, MPI_INT, &pair);
  MPI_Type_create_darray(2, 1, 1, (int[]){8}, (int[]){MPI_DISTRIBUTE_CYCLIC}, (int[]){MPI_DISTRIBUTE_DFLT_DARG},
                         (int[]){2}, MPI_ORDER_FORTRAN, pair, &share);
  MPI_Type_free(&pair);

  int sizes[3];
  int combiner = 0;
  MPI_Type_get_envelope(share, &sizes[0], &sizes[1], &sizes[2], &combiner);
  CHECK(combiner == MPI_COMBINER_DARRAY && sizes[0] == 8 && sizes[1] == 0 && sizes[2] == 1);
  const int expected[] = {2, 1, 1, 8, MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_DFLT_DARG, 2, MPI_ORDER_FORTRAN};
  int integers[8];
  MPI_Type_get_contents(share, 8, 0, 1, integers, NULL, &pair);
  CHECK(memcmp(integers, expected, sizeof expected) == 0);

  MPI_Datatype element;
  MPI_Type_get_contents(pair, 1, 0, 1, integers, NULL, &element);
  CHECK(integers[0] == 2 && element == MPI_INT);
  MPI_Type_free(&pair);
  MPI_Type_free(&share);
}

static void large_counts_are_kept_apart_and_do_not_fit_an_int(void) {
  const MPI_Count many = (MPI_Count)1 << 33;
  MPI_Datatype huge;
  MPI_Datatype element;
  MPI_Count counts[3];
  MPI_Type_create_hvector_c(many, 2, 64, MPI_SHORT, &huge);
  MPI_Type_get_contents_c(huge, 0, 0, 3, 1, NULL, NULL, counts, &element);
  CHECK(counts[0] == many && counts[1] == 2 && counts[2] == 64);

  int narrow = 0;
  MPI_Count wide = 0;
  MPI_Type_size(huge, &narrow);
  MPI_Type_size_c(huge, &wide);
  CHECK(narrow == MPI_UNDEFINED && wide == 4 * many);

  MPI_Status status = {0};
  MPI_Status_set_elements_c(&status, MPI_SHORT, many);
  MPI_Get_count(&status, MPI_SHORT, &narrow);
  MPI_Get_count_c(&status, MPI_SHORT, &wide);
  CHECK(narrow == MPI_UNDEFINED && wide == many);
  MPI_Type_free(&huge);
}

static void packed_data_unpacks_in_another_shape(void) {
  const double matrix[3][2] = {{1, 2}, {3, 4}, {5, 6}};
  MPI_Datatype column;
  MPI_Type_vector(3, 1, 2, MPI_DOUBLE, &column);
  MPI_Type_commit(&column);
  char packed[25];
  int position = 0;
  MPI_Pack("x", 1, MPI_CHAR, packed, sizeof packed, &position, MPI_COMM_SELF);
  MPI_Pack(&matrix[0][1], 1, column, packed, sizeof packed, &position, MPI_COMM_SELF);
  CHECK(position == sizeof packed);

  double row[3];
  position = 1;
  MPI_Unpack(packed, sizeof packed, &position, row, 3, MPI_DOUBLE, MPI_COMM_SELF);
  CHECK(row[0] == 2 && row[1] == 4 && row[2] == 6);
  MPI_Type_free(&column);
}

static void packing_has_a_portable_form(void) {
  const long values[2] = {1, -2};
  long unpacked[2] = {0};
  char packed[8];
  MPI_Aint bytes = 0;
  MPI_Count large_bytes = 0;
  MPI_Pack_external_size("external32", 2, MPI_LONG, &bytes);
  MPI_Pack_external_size_c("external32", 2, MPI_LONG, &large_bytes);
  CHECK(bytes == 8 && large_bytes == 8);

  MPI_Aint position = 0;
  MPI_Count large_position = 4;
  MPI_Pack_external("external32", &values[0], 1, MPI_LONG, packed, 8, &position);
  MPI_Pack_external_c("external32", &values[1], 1, MPI_LONG, packed, 8, &large_position);
  CHECK(position == 4 && large_position == 8 && memcmp(packed, "\0\0\0\1\377\377\377\376", 8) == 0);
  large_position = 0;
  MPI_Unpack_external_c("external32", packed, 8, &large_position, &unpacked[0], 1, MPI_LONG);
  MPI_Unpack_external("external32", packed, 8, &position, &unpacked[1], 1, MPI_LONG);
  CHECK(unpacked[0] == 1 && unpacked[1] == -2);
}

static void types_have_names(void) {
  char name[MPI_MAX_OBJECT_NAME];
  int length = 0;
  MPI_Datatype copy;
  MPI_Type_get_name(MPI_DOUBLE_INT, name, &length);
  CHECK(strcmp(name, "MPI_DOUBLE_INT") == 0);
  MPI_Type_dup(MPI_DOUBLE_INT, &copy);
  MPI_Type_set_name(copy, "best");
  MPI_Type_get_name(copy, name, &length);
  CHECK(strcmp(name, "best") == 0 && length == 4);
  MPI_Type_free(&copy);
}

static void fortrans_types_are_found_by_their_precision(void) {
  MPI_Datatype type;
  int bytes = 0;
  MPI_Type_create_f90_complex(10, MPI_UNDEFINED, &type);
  MPI_Type_size(type, &bytes);
  CHECK(bytes == 16);
  MPI_Type_create_f90_integer(3, &type);
  MPI_Type_size(type, &bytes);
  CHECK(bytes == 2);
  MPI_Type_match_size(MPI_TYPECLASS_REAL, 8, &type);
  CHECK(type == MPI_REAL8);
}

static void reals_of_two_bytes_can_be_found_and_added(void) {
  const unsigned short one_and_a_half = 0x3e00;
  unsigned short sum = 0x3400;
  MPI_Datatype type;
  MPI_Type_match_size(MPI_TYPECLASS_REAL, 2, &type);
  MPI_Reduce_local(&one_and_a_half, &sum, 1, type, MPI_SUM);
  CHECK(type == MPI_REAL2 && sum == 0x3f00);
}

static void selected_types_are_predefined(void) {
  MPI_Datatype first;
  MPI_Datatype second;
  int bytes = 0;
  MPI_Type_create_f90_real(10, MPI_UNDEFINED, &first);
  MPI_Type_create_f90_real(10, MPI_UNDEFINED, &second);
  MPI_Type_size(first, &bytes);
  CHECK(first == second && bytes == 8);
  MPI_Type_get_value_index(MPI_DOUBLE, MPI_INT, &first);
  CHECK(first == MPI_DOUBLE_INT);

  struct {
    float value;
    long index;
  } offered = {2, 7}, held = {1, 3};
  MPI_Type_get_value_index(MPI_FLOAT, MPI_LONG, &first);
  MPI_Reduce_local(&offered, &held, 1, first, MPI_MAXLOC);
  CHECK(held.value == 2 && held.index == 7);
}

int main(void) {
  start_mpi(MPI_THREAD_SINGLE);
  contents_give_back_the_arguments();
  large_counts_are_kept_apart_and_do_not_fit_an_int();
  packed_data_unpacks_in_another_shape();
  packing_has_a_portable_form();
  types_have_names();
  fortrans_types_are_found_by_their_precision();
  reals_of_two_bytes_can_be_found_and_added();
  selected_types_are_predefined();
  MPI_Finalize();
}
