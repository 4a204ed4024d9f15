"""What is loaded into a rank brings nothing along that could clash with the program's own libraries."""

import re

import pytest
from conftest import BUILD, execute, without_sanitizers

pytestmark = without_sanitizers

LIBRARIES = sorted(path.name for path in (BUILD / "lib").glob("*.so*") if not path.is_symlink())
C_RUNTIME = r"libc\.so|libm\.so|libgcc_s\.so|ld-linux"
OURS = r"libmpi_abi|libstrictmpi_"


@pytest.mark.parametrize("name", LIBRARIES)
def test_a_library_needs_only_the_c_runtime(name):
    allowed = f"{C_RUNTIME}|{OURS}" + ("|libgfortran" if "fort" in name else "")
    needed = re.findall(r"\(NEEDED\).*\[(.*)\]", execute("readelf", "--dynamic", BUILD / "lib" / name).stdout)
    assert [each for each in needed if not re.match(allowed, each)] == []


# Replacing new and delete is that library's job.
@pytest.mark.parametrize("name", [name for name in LIBRARIES if name != "libstrictmpi_new.so"])
def test_a_library_exports_nothing_of_cpp_abseil_or_libunwind(name):
    listed = execute("nm", "--dynamic", "--defined-only", "--format=just-symbols", BUILD / "lib" / name)
    exported = listed.stdout.split()
    foreign = [symbol for symbol in exported if re.match(r"_Z(?!N3MPI)|__cxa|__gxx|_Unwind|unw_|Absl", symbol)]
    assert exported and foreign == []


@pytest.mark.parametrize("name", LIBRARIES)
def test_ldd_lists_a_librarys_needs(name):
    listed = execute("ldd", BUILD / "lib" / name)
    assert (listed.returncode, listed.stderr) == (0, "") and "libstdc++" not in listed.stdout


def test_a_toolchain_with_an_older_c_library_links_a_program(workspace):
    """Its libm stands in for all that lack something which the library needs."""
    older = workspace.write("sysroot/older.c", "int only_function(void) { return 0; }").parent
    execute("cc", "-shared", "-Wl,-soname,libm.so.6", older / "older.c", "-o", older / "libm.so.6")
    program = workspace.build_body("MPI_Barrier(MPI_COMM_NULL);", f"-Wl,-rpath-link,{older}")
    assert workspace.run(program).ids == ["handle.null"]


THROWING_CALLBACKS = """
#include <mpi.h>
#include <cstdio>
#include <stdexcept>
static void combine(void*, void*, int*, MPI_Datatype*) { throw std::out_of_range("operation"); }
static int copy(MPI_Comm, int, void*, void*, void*, int*) { throw std::runtime_error("attribute"); }
static void handle(MPI_Comm*, int*, ...) { throw std::bad_alloc(); }
template <class Call> void attempt(Call call) {
  try { call(); }
  catch (const std::exception& error) { std::printf("%s %d\\n", error.what(), std::uncaught_exceptions()); }
}
int main() {
  int key, one = 1, other = 2;
  MPI_Op op;
  MPI_Comm duplicate;
  MPI_Errhandler handler;
  MPI_Init(nullptr, nullptr);
  MPI_Op_create(combine, 1, &op);
  attempt([&] { MPI_Reduce_local(&one, &other, 1, MPI_INT, op); });
  MPI_Op_free(&op);
  MPI_Comm_create_keyval(copy, MPI_COMM_NULL_DELETE_FN, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
  attempt([&] { MPI_Comm_dup(MPI_COMM_SELF, &duplicate); });
  MPI_Comm_delete_attr(MPI_COMM_SELF, key);
  MPI_Comm_free_keyval(&key);
  MPI_Comm_create_errhandler(handle, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
  MPI_Errhandler_free(&handler);
  attempt([&] { MPI_Comm_call_errhandler(MPI_COMM_SELF, MPI_ERR_OTHER); });
  MPI_Finalize();
}
"""


def test_a_callbacks_exception_passes_through_the_librarys_own_cpp_runtime(workspace, each_compiler):
    result = workspace.run(workspace.build(THROWING_CALLBACKS, "-std=c++17", suffix=".cpp"))
    result.assert_clean()
    assert result.stdout.splitlines() == ["operation 0", "attribute 0", "std::bad_alloc 0"]
