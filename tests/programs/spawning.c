// run: alone
// run: -n 2
// one host: only our own mpiexec spawns
// Parents start children, of which the first starts a grandchild. A process's argument says what it is.
#include <string.h>

#include "check.h"

static char* program;

static int size_of_other_side(MPI_Comm inter) {
  int others = 0;
  MPI_Comm_remote_size(inter, &others);
  return others;
}

// All count themselves, in a merged communicator and through a window.
static void count_together(MPI_Comm inter, int is_child) {
  MPI_Comm all;
  MPI_Win window;
  int count = 0;
  const int one = 1;
  MPI_Intercomm_merge(inter, is_child, &all);
  MPI_Win_create(&count, sizeof count, 1, MPI_INFO_NULL, all, &window);
  MPI_Win_fence(0, window);
  MPI_Accumulate(&one, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, window);
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
  MPI_Bcast(&count, 1, MPI_INT, 0, all);
  CHECK(count == size + size_of_other_side(inter));
  MPI_Comm_free(&all);
}

static void start_children(void) {
  char* commands[] = {program, program};
  char** arguments[] = {(char*[]){"child", "0", NULL}, (char*[]){"child", "1", NULL}};
  int codes[3] = {-1, -1, -1};
  MPI_Comm children;
  MPI_Comm_spawn_multiple(2, commands, arguments, (int[]){1, 2}, (MPI_Info[]){MPI_INFO_NULL, MPI_INFO_NULL}, size - 1,
                          MPI_COMM_WORLD, &children, codes);
  CHECK(size_of_other_side(children) == 3 && codes[0] == MPI_SUCCESS && codes[2] == MPI_SUCCESS);
  count_together(children, 0);
  MPI_Comm_disconnect(&children);
}

// These two stay connected until they finalize.
static void start_grandchild(void) {
  MPI_Info info;
  MPI_Comm grandchild;
  MPI_Info_create(&info);
  MPI_Info_set(info, "wdir", "/");
  MPI_Comm_spawn(program, (char*[]){"grandchild", NULL}, 1, info, 0, MPI_COMM_SELF, &grandchild, MPI_ERRCODES_IGNORE);
  MPI_Info_free(&info);
  char folder[8] = "";
  MPI_Recv(folder, sizeof folder, MPI_CHAR, 0, 0, grandchild, MPI_STATUS_IGNORE);
  CHECK(strcmp(folder, "/") == 0);
  MPI_Comm_free(&grandchild);
}

static void be_child(MPI_Comm parent, int command) {
  int* appnum = NULL;
  int is_set = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &appnum, &is_set);
  CHECK(size == 3 && is_set && *appnum == command && command == (rank > 0));
  if (rank == 0) start_grandchild();
  count_together(parent, 1);
  MPI_Comm_disconnect(&parent);
  MPI_Comm_get_parent(&parent);
  CHECK(parent == MPI_COMM_NULL);
}

static void be_grandchild(MPI_Comm parent) {
  char folder[8] = "";
  CHECK(getcwd(folder, sizeof folder) != NULL);
  MPI_Send(folder, sizeof folder, MPI_CHAR, 0, 0, parent);
}

static void a_missing_program_is_an_error_code(void) {
  MPI_Comm children;
  int code = MPI_SUCCESS;
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  const int result = MPI_Comm_spawn("./missing", MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &children, &code);
  CHECK(class_of(result) == MPI_ERR_SPAWN && code != MPI_SUCCESS && children == MPI_COMM_NULL);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
}

int main(int argc, char** argv) {
  start_mpi(MPI_THREAD_SINGLE);
  program = argv[0];
  MPI_Comm parent;
  MPI_Comm_get_parent(&parent);
  CHECK((parent == MPI_COMM_NULL) == (argc == 1));
  if (argc == 1) {
    a_missing_program_is_an_error_code();
    start_children();
    start_children();
  } else if (strcmp(argv[1], "child") == 0) {
    be_child(parent, atoi(argv[2]));
  } else {
    be_grandchild(parent);
  }
  MPI_Finalize();
}
