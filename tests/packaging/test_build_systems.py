"""An installed tree that has been moved is found by the usual build systems."""

import os

import pytest
from conftest import BUILD, ROOT, Workspace, execute, without_sanitizers
from errmsgs.examples import ENTRIES

pytestmark = without_sanitizers

LEAKING = "#include <mpi.h>\nint main(void) { MPI_Info i; MPI_Init(0, 0); MPI_Info_create(&i); MPI_Finalize(); }\n"


def install(folder, name):
    assert execute("cmake", "--install", BUILD, "--prefix", folder / "first").returncode == 0
    return (folder / "first").rename(folder / name)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    return install(tmp_path_factory.mktemp("installed"), "moved")


def shell(workspace, prefix, script):
    variables = {"PATH": f"{prefix}/bin:{os.environ['PATH']}", "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}
    ran = execute("bash", "-ec", script, cwd=workspace.folder, env=os.environ | variables)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran


def check_builds(workspace, prefix, script):
    workspace.write("a.c", LEAKING)
    workspace.write("b.cpp", LEAKING)
    workspace.write("c.f90", "use mpi_f08\ncall MPI_Init()\ncall MPI_Finalize()\nend\n")
    ran = shell(workspace, prefix, script)
    assert "warning[leak.info]" in ran.stdout + ran.stderr


CMAKE_PROJECT = """cmake_minimum_required(VERSION 3.20)
project(sample C CXX Fortran)
find_package(MPI 5.0 REQUIRED)
add_executable(a a.c)
target_link_libraries(a MPI::MPI_C)
add_executable(b b.cpp)
target_link_libraries(b MPI::MPI_CXX)
add_executable(c c.f90)
target_link_libraries(c MPI::MPI_Fortran)
enable_testing()
add_test(a ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 a)
"""


def test_cmake(workspace, tmp_path_factory):
    workspace.write("CMakeLists.txt", CMAKE_PROJECT)
    spaced = install(tmp_path_factory.mktemp("installed"), "with a space")
    commands = "cmake -B build -G Ninja; cmake --build build; build/b; build/c; cd build; ctest -V"
    check_builds(workspace, spaced, commands)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_the_cmake_target_for_the_sanitizer(workspace, prefix, compiler):
    workspace.write("CMakeLists.txt", """cmake_minimum_required(VERSION 3.20)
project(sample C)
find_package(StrictMPI REQUIRED)
add_executable(early early.c)
target_link_libraries(early StrictMPI::sanitize)
""")
    workspace.write("early.c", ENTRIES["buffer.accessed"].program(fixed=False))
    commands = f"PATH={prefix}/bin:$PATH CC={compiler} cmake -B build -G Ninja && cmake --build build"
    built = execute("sh", "-c", commands, cwd=workspace.folder)
    assert built.returncode == 0, built.stdout + built.stderr
    assert workspace.run("build/early").ids == ["buffer.accessed"]


@pytest.mark.parametrize("name", ["strictmpi", "mpi-c"])
def test_pkg_config(workspace, prefix, name):
    check_builds(workspace, prefix, f"cc a.c $(pkg-config --cflags --libs {name}); ./a.out")


def test_pkg_config_for_fortran(workspace, prefix):
    workspace.write("c.f90", "use mpi\ncall MPI_Init(i)\ncall MPI_Info_create(info, i)\ncall MPI_Finalize(i)\nend\n")
    fortran = shell(workspace, prefix, "gfortran c.f90 $(pkg-config --cflags --libs mpi-fort); ./a.out")
    assert "leak.info" in fortran.stderr


@pytest.mark.parametrize("method", ["auto", "config-tool"])
def test_meson(workspace, prefix, method):
    workspace.write("meson.build", f"""project('sample', 'c', 'cpp')
executable('a', 'a.c', dependencies: dependency('mpi', language: 'c', method: '{method}'))
executable('b', 'b.cpp', dependencies: dependency('mpi', language: 'cpp', method: '{method}'))
""")
    check_builds(workspace, prefix, "meson setup build; ninja -C build; build/a 2>&1 | grep -q leak.info; build/b")


def test_autoconf(workspace, prefix):
    workspace.write("configure.ac", """AC_INIT([sample], [1])
AC_PROG_CC
AX_MPI([], [AC_MSG_ERROR([no MPI])])
CC=$MPICC
AC_CHECK_FUNC([MPI_Ibarrier], [], [AC_MSG_ERROR([too old])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
""")
    workspace.write("Makefile.in", "a: a.c\n\t@MPICC@ a.c -o a @MPILIBS@\n")
    check_builds(workspace, prefix, "aclocal; autoconf; ./configure; make; ./a")


def test_the_man_pages_have_the_flags_and_no_fault(workspace, prefix):
    for name, flag in (("mpicc", "--showme:link"), ("mpirun", "--report-dir"), ("strictmpi", "--list-unused")):
        ran = execute("groff", "-man", "-ww", "-Tascii", "-P-cbou", prefix / f"share/man/man1/{name}.1")
        assert flag in ran.stdout and ran.stderr == ""


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    made = execute("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    assert made.returncode == 0, made.stdout + made.stderr
    [file] = folder.glob("strictmpi_*.deb")
    assert execute("dpkg-deb", "--extract", file, folder / "root").returncode == 0
    return file, folder / "root"


def test_the_package_names_its_libraries_and_takes_no_name_of_another_mpi(package):
    file, root = package
    depends = execute("dpkg-deb", "--field", file, "Depends").stdout
    assert all(name in depends for name in ("libdw1", "libpugixml", "libstdc++6", "c-compiler"))
    files = [path.relative_to(root) for path in root.rglob("*") if path.is_symlink() or not path.is_dir()]
    assert all("strictmpi" in str(path) and (root / path).exists() for path in files)


def test_a_project_takes_a_baseline_passes_and_fails_at_a_new_mistake(tmp_path, package):
    workspace, prefix = Workspace(tmp_path), package[1] / "usr/lib/strictmpi"
    workspace.write("CMakeLists.txt", CMAKE_PROJECT + "add_test(b ${MPIEXEC_EXECUTABLE} -n 3 b)\n")
    check_builds(workspace, prefix, """
        cmake -B build -G Ninja; cmake --build build
        export STRICTMPI_REPORT_DIR=$PWD/reports STRICTMPI_FAIL_ON=warning
        ctest --test-dir build -j2 && exit 1
        strictmpi report reports --output all.sarif && exit 1
        strictmpi baseline reports --output baseline.toml

        export STRICTMPI_SUPPRESS=$PWD/baseline.toml
        rm -r reports; sed -i '1i // A line that moves the rest.' a.c; cmake --build build
        ctest --test-dir build -j2
        strictmpi report reports | grep '0 errors, 0 warnings, 2 suppressed, in 2 jobs'

        rm -r reports; sed -i 's/MPI_Finalize/\\nMPI_Info_create(\\&i); &/' b.cpp; cmake --build build
        ctest --test-dir build -j2 && exit 1
        strictmpi report reports && exit 1
        true""")


def test_as_part_of_another_project_it_leaves_that_projects_settings_and_installation_alone(workspace):
    workspace.write("CMakeLists.txt", f"""cmake_minimum_required(VERSION 3.25)
project(User C)
set(STRICTMPI_FORTRAN OFF CACHE BOOL "")
include(FetchContent)
FetchContent_Declare(StrictMPI SOURCE_DIR "{ROOT}")
FetchContent_MakeAvailable(StrictMPI)
add_executable(solver EXCLUDE_FROM_ALL a.c)
target_link_libraries(solver StrictMPI::mpi)
file(GENERATE OUTPUT launcher CONTENT "$<TARGET_FILE:StrictMPI::mpiexec> $<CONFIG>")
""")
    workspace.write("a.c", "")
    commands = "cmake -B build -G Ninja && cmake --install build --prefix installed"
    configured = execute("sh", "-c", commands, cwd=workspace.folder)
    assert configured.returncode == 0, configured.stdout + configured.stderr
    assert (workspace.folder / "build/launcher").read_text().endswith("/strictmpi-build/bin/mpiexec ")
    assert not (workspace.folder / "installed").exists()
