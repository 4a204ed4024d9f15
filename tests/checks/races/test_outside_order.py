"""The standard forbids only concurrent conflicts, and ranks can order their accesses by means that MPI does not see."""

import pytest

PROGRAM = """#include <dlfcn.h>
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
int main(void) {{
  static int cell;
  int rank;
  MPI_Win win;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Win_create(&cell, sizeof cell, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  {prepare}
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Win_lock_all(0, win);
  if (rank == 1) {{ {wait} }}
  if (rank < 2) MPI_Put(&rank, 1, MPI_INT, 2, 0, 1, MPI_INT, win);
  MPI_Win_flush_all(win);
  if (rank == 0) {{ {tell} }}
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
  {clean_up}
  MPI_Finalize();
}}
"""
SHARED_FLAG = """
  int file = open("flag", O_RDWR | O_CREAT, 0600);
  if (ftruncate(file, 4) != 0) return 1;
  volatile int *flag = mmap(0, 4, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);"""
MPI_FILE = """
  MPI_File file;
  MPI_Offset offset = 0;
  MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);"""
WRITE_SHARED = "MPI_File_write_shared(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);"
NAME_SERVICE = """
  char port[MPI_MAX_PORT_NAME], name[32];
  sprintf(name, "order-%d", getppid());
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);"""
ORDERS = {
    "a shared file pointer": (MPI_FILE, WRITE_SHARED, "while (!offset) MPI_File_get_position_shared(file, &offset);",
                              "MPI_File_close(&file);"),
    "a file's size": (MPI_FILE, WRITE_SHARED, "while (!offset) MPI_File_get_size(file, &offset);",
                      "MPI_File_close(&file);"),
    "a published name": (NAME_SERVICE,
                         "MPI_Open_port(MPI_INFO_NULL, port); MPI_Publish_name(name, MPI_INFO_NULL, port);",
                         "while (MPI_Lookup_name(name, MPI_INFO_NULL, port)) usleep(1000);",
                         "if (rank == 0) MPI_Unpublish_name(name, MPI_INFO_NULL, port), MPI_Close_port(port);"),
    "a file": ("", 'fclose(fopen("done", "w"));', 'while (access("done", F_OK) != 0) usleep(1000);'),
    "a pipe": ('mkfifo("pipe", 0600);', 'fclose(fopen("pipe", "w"));', 'getc(fopen("pipe", "r"));'),
    "shared memory": (SHARED_FLAG, "*flag = 1;", "while (!*flag) usleep(1000);"),
}


def run(workspace, prepare, tell, wait, clean_up=""):
    source = PROGRAM.format(prepare=prepare, tell=tell, wait=wait, clean_up=clean_up)
    return workspace.run("-n", 3, workspace.build(source))


@pytest.mark.parametrize("means", ORDERS)
def test_puts_that_are_ordered_outside_mpi(workspace, means):
    run(workspace, *ORDERS[means]).assert_clean()


LOAD = 'void *library = dlopen("./libawait.so", RTLD_NOW);'


@pytest.mark.parametrize("prepare", [LOAD, f"{{ {LOAD} MPI_Barrier(MPI_COMM_WORLD); dlclose(library); }} {LOAD}"],
                         ids=["once", "twice"])
@pytest.mark.parametrize("call, ids", [('((void (*)(void))dlsym(library, "await"))();', []), ("", ["window.race"])])
def test_order_through_a_library_that_is_loaded_late(workspace, prepare, call, ids):
    text = '#include <unistd.h>\nvoid await(void) { while (access("done", F_OK) != 0) usleep(1000); }'
    workspace.build(text, "-shared", "-fPIC", name="libawait.so")
    assert run(workspace, prepare, 'fclose(fopen("done", "w"));', call).ids == ids


def test_the_loaders_error_outlasts_a_call(workspace):
    workspace.build("void missing(void);\nvoid use(void) { missing(); }", "-shared", "-fPIC", name="libbroken.so")
    result = workspace.run(workspace.build_body("""
  dlopen("./libbroken.so", RTLD_NOW);
  MPI_Barrier(MPI_COMM_WORLD);
  puts(dlerror());""", "--include=dlfcn.h"))
    assert "undefined symbol: missing" in result.stdout, result.stderr


@pytest.mark.parametrize("prepare, wait", [("", "usleep(50000);"), ('access("input", F_OK);', "")],
                         ids=["a sleep", "input before the barrier"])
def test_what_orders_nothing(workspace, prepare, wait):
    assert run(workspace, prepare, "", wait).ids == ["window.race"]
