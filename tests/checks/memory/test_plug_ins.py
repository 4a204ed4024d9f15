"""Libraries that a program loads, unloads and replaces while it runs."""

import pytest
from conftest import execute, without_sanitizers


def build_plug_in(workspace, name, text, suffix=".c"):
    source = workspace.write(f"{name}{suffix}", text)
    compiler = "c++" if suffix == ".cpp" else "cc"
    built = execute(compiler, "-g", "-shared", "-fPIC", source, "-o", workspace.folder / f"{name}.so")
    assert built.returncode == 0, built.stderr


def build_host(workspace, body, *flags):
    return workspace.build_body(body, "-D_GNU_SOURCE", "-include", "dlfcn.h", *flags)


@pytest.mark.parametrize("count, ids", [(40, []), (41, ["buffer.overrun"])])
def test_a_replaced_plug_in_is_judged_by_its_new_debug_information(workspace, count, ids):
    build_plug_in(workspace, "model", "float weights[10], after[100];")
    build_plug_in(workspace, "newer", "int weights[40], after[100];")
    program = build_host(workspace, f"""
        void *model = dlopen("./model.so", RTLD_NOW);
        MPI_Bcast(dlsym(model, "weights"), 10, MPI_FLOAT, 0, MPI_COMM_SELF);
        dlclose(model);
        rename("newer.so", "model.so");
        model = dlopen("./model.so", RTLD_NOW);
        MPI_Bcast(dlsym(model, "weights"), {count}, MPI_INT, 0, MPI_COMM_SELF);""")
    assert workspace.run(program).ids == ids


@without_sanitizers
def test_a_plug_in_with_deep_binding_resizes_and_frees_the_programs_blocks(workspace):
    build_plug_in(workspace, "sizes", """
        #include <stdlib.h>
        int *doubled(int *old, int count) { return realloc(old, 2 * count * sizeof *old); }""")
    workspace.run(build_host(workspace, """
        int *(*doubled)(int *, int) = dlsym(dlopen("./sizes.so", RTLD_LAZY | RTLD_DEEPBIND), "doubled");
        int *values = calloc(3000, sizeof *values);
        for (int count = 3000; count < 50000; count *= 2) {
          MPI_Bcast(values, count, MPI_INT, 0, MPI_COMM_SELF);
          values = doubled(values, count);
        }
        free(values);""")).assert_clean()


@without_sanitizers
def test_dlopen_still_searches_the_run_path_of_its_caller(workspace):
    (workspace.folder / "extras").mkdir()
    build_plug_in(workspace, "extras/libextra", "int answer;")
    body = 'if (dlopen("libextra.so", RTLD_NOW) == NULL) MPI_Abort(MPI_COMM_WORLD, 3);'
    workspace.run(build_host(workspace, body, "-Wl,--enable-new-dtags,-rpath,$ORIGIN/extras")).assert_clean()


UNLOADING_BESIDE_NEW_THREADS = """
#include <dlfcn.h>
#include <mpi.h>
#include <atomic>
#include <thread>
int main() {
  int provided;
  std::atomic<bool> is_done = false;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided);
  std::thread starter([&] {
    while (!is_done) std::thread([] { int own[2] = {}; MPI_Bcast(own, 2, MPI_INT, 0, MPI_COMM_SELF); }).join();
  });
  for (int round = 0; round < 200; ++round) {
    void* plug_in = dlopen("./cache.so", RTLD_NOW);
    MPI_Bcast(*static_cast<char**>(dlsym(plug_in, "cache")), 64, MPI_CHAR, 0, MPI_COMM_WORLD);
    dlclose(plug_in);
  }
  is_done = true;
  starter.join();
  MPI_Finalize();
}
"""


def test_a_plug_in_frees_a_buffer_as_it_is_unloaded_while_threads_make_their_first_calls(workspace):
    build_plug_in(workspace, "cache", """
        #include <stdlib.h>
        char *cache;
        __attribute__((constructor)) static void fill(void) { cache = calloc(64, 1); }
        __attribute__((destructor)) static void drop(void) { free(cache); }""")
    workspace.run(workspace.build(UNLOADING_BESIDE_NEW_THREADS, "-std=c++17", "-pthread", suffix=".cpp")).assert_clean()
