// run: -n 2
#include "check.h"

typedef struct {
  int copies;
  int deletes;
  // What the callbacks return.
  int copy_result;
  int delete_result;
} Calls;

static int copy_next(MPI_Comm comm, int keyval, void* state, void* in, void* out, int* flag) {
  Calls* calls = state;
  calls->copies++;
  *(char**)out = (char*)in + 1;
  *flag = 1;
  return calls->copy_result;
}

static int count_delete(Calls* calls) {
  calls->deletes++;
  return calls->delete_result;
}

static int delete_from_comm(MPI_Comm comm, int keyval, void* value, void* state) {
  return count_delete(state);
}

static int delete_from_type(MPI_Datatype type, int keyval, void* value, void* state) {
  return count_delete(state);
}

static char text[] = "abc";

static void* value_on(MPI_Comm comm, int keyval) {
  void* value = NULL;
  int is_found = 0;
  MPI_Comm_get_attr(comm, keyval, &value, &is_found);
  return is_found ? value : NULL;
}

static void callbacks_follow_the_attribute(void) {
  Calls calls = {0};
  int copied;
  int dropped;
  MPI_Comm first;
  MPI_Comm second;
  MPI_Comm_create_keyval(copy_next, delete_from_comm, &copied, &calls);
  MPI_Keyval_create(MPI_NULL_COPY_FN, MPI_NULL_DELETE_FN, &dropped, NULL);
  MPI_Comm_dup(MPI_COMM_WORLD, &first);
  MPI_Comm_set_attr(first, copied, NULL);
  MPI_Comm_set_attr(first, copied, text);
  MPI_Attr_put(first, dropped, text);
  CHECK(calls.deletes == 1);

  MPI_Comm_dup(first, &second);
  CHECK(value_on(second, copied) == text + 1 && value_on(second, dropped) == NULL);
  void* value = NULL;
  int is_set = 0;
  MPI_Attr_get(first, dropped, &value, &is_set);
  CHECK(is_set && value == text);
  MPI_Attr_delete(first, dropped);
  CHECK(value_on(first, dropped) == NULL);
  MPI_Comm_free_keyval(&copied);
  MPI_Keyval_free(&dropped);
  MPI_Comm_free(&first);
  MPI_Comm_free(&second);
  CHECK(calls.copies == 1 && calls.deletes == 3 && copied == MPI_KEYVAL_INVALID);
}

static void failing_callbacks_fail_the_call_and_are_no_finding(void) {
  Calls calls = {.copy_result = MPI_ERR_QUOTA, .delete_result = 123456};
  int keyval;
  MPI_Comm comm;
  MPI_Comm copy;
  MPI_Comm_create_keyval(copy_next, delete_from_comm, &keyval, &calls);
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  MPI_Comm_set_attr(comm, keyval, text);

  CHECK(MPI_Comm_dup(comm, &copy) == MPI_ERR_QUOTA && copy == MPI_COMM_NULL);
  CHECK(class_of(MPI_Comm_free(&comm)) == MPI_ERR_OTHER);
  CHECK(value_on(comm, keyval) == text && MPI_Barrier(comm) == MPI_SUCCESS);
  calls.delete_result = MPI_SUCCESS;
  CHECK(MPI_Comm_free(&comm) == MPI_SUCCESS && comm == MPI_COMM_NULL);
  MPI_Comm_free_keyval(&keyval);
}

static void datatypes_cache_too(void) {
  Calls calls = {.delete_result = MPI_ERR_OTHER};
  int keyval;
  MPI_Datatype copy;
  char* value = NULL;
  int is_found = 0;
  MPI_Type_create_keyval(MPI_TYPE_DUP_FN, delete_from_type, &keyval, &calls);
  MPI_Type_set_attr(MPI_INT, keyval, text);
  MPI_Type_dup(MPI_INT, &copy);
  MPI_Type_get_attr(copy, keyval, &value, &is_found);
  CHECK(is_found && value == text);

  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  CHECK(MPI_Type_free(&copy) == MPI_ERR_OTHER && copy != MPI_DATATYPE_NULL);
  calls.delete_result = MPI_SUCCESS;
  MPI_Type_free(&copy);
  MPI_Type_delete_attr(MPI_INT, keyval);
  CHECK(calls.deletes == 3);
  MPI_Type_free_keyval(&keyval);
}

static int predefined(int keyval) {
  return *(int*)value_on(MPI_COMM_WORLD, keyval);
}

static void predefined_attributes_are_copies(void) {
  const int bound = predefined(MPI_TAG_UB);
  *(int*)value_on(MPI_COMM_WORLD, MPI_TAG_UB) = 5;
  CHECK(bound >= 32767 && predefined(MPI_TAG_UB) == bound);
  CHECK(predefined(MPI_HOST) == MPI_PROC_NULL && predefined(MPI_IO) == MPI_ANY_SOURCE);
  CHECK(predefined(MPI_WTIME_IS_GLOBAL) == is_on_one_host() && predefined(MPI_APPNUM) == 0);
  CHECK(*(int*)value_on(MPI_COMM_WORLD, MPI_UNIVERSE_SIZE) >= size + is_on_one_host());
  int error_class = 0;
  MPI_Add_error_class(&error_class);
  CHECK(error_class > MPI_ERR_LASTCODE && predefined(MPI_LASTUSEDCODE) == error_class);

  MPI_Win window;
  MPI_Aint* bytes = NULL;
  int is_found = 0;
  MPI_Win_create(text, sizeof text, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  MPI_Win_get_attr(window, MPI_WIN_SIZE, &bytes, &is_found);
  *bytes = 0;
  MPI_Win_get_attr(window, MPI_WIN_SIZE, &bytes, &is_found);
  CHECK(is_found && *bytes == sizeof text);
  MPI_Win_free(&window);
}

int main(void) {
  start_mpi(MPI_THREAD_SERIALIZED);
  callbacks_follow_the_attribute();
  failing_callbacks_fail_the_call_and_are_no_finding();
  datatypes_cache_too();
  predefined_attributes_are_copies();

  Calls calls = {.delete_result = MPI_ERR_OTHER};
  int keyval;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, delete_from_comm, &keyval, &calls);
  MPI_Comm_set_attr(MPI_COMM_SELF, keyval, NULL);
  MPI_Comm_free_keyval(&keyval);
  CHECK(MPI_Finalize() == MPI_ERR_OTHER && calls.deletes == 1);
}
