"""Programs that were built for Open MPI run unchanged, and get the same findings."""

import re

import pytest
from conftest import BUILD, ROOT, execute, without_sanitizers
from errmsgs.examples import ENTRIES, check_wrong_program
from generator.kinds import read_toml
from generator.openmpi import predefined_handles
from other_mpis.libraries import library_named, plain_program

pytestmark = without_sanitizers

ABI = ROOT / "src/api/openmpi"
OWN_LIBRARIES = [BUILD / "lib/libstrictmpi_openmpi.so", BUILD / "lib/libstrictmpi_openmpifort.so"]
HEADER = execute("mpicc.openmpi", "-E", "-dD", "--include=mpi.h", "-xc", "/dev/null").stdout
DECLARED = set(re.findall(r"\w+", HEADER))
INEXPRESSIBLE = {
    *("buffer.accessed", "thread.buffer", "expectation.unknown", "expectation.unmet"),  # Our own flag and header.
    "argument.other-object",  # Its MPI_Aint_diff is a macro.
    "bsend.nonportable",  # Its MPI_BSEND_OVERHEAD is the smallest there is.
    "buffer.not-contiguous",  # Its mpi_f08 passes a copy of a section.
    "state.removed",  # Its header forbids the functions.
}


def is_expressible(entry):
    names = set(re.findall(r"\bMPI_\w+", entry.program(fixed=False))) if entry.language != "fortran" else set()
    return entry.id not in INEXPRESSIBLE and entry.language != "python" and names <= DECLARED


@pytest.mark.parametrize("name", sorted(name for name, entry in ENTRIES.items() if is_expressible(entry)))
def test_the_catalogue(openmpi_workspace, name):
    check_wrong_program(openmpi_workspace, ENTRIES[name])


def test_the_constants_are_those_of_open_mpis_header(openmpi_workspace):
    ours = {name: value for group in read_toml(ABI / "constants.toml").values() for name, value in group.items()}
    names = sorted(name for name in ours.keys() & DECLARED if not name.endswith("_FN"))
    program = openmpi_workspace.build_body("".join(f'printf("%ld\\n", (long){name});' for name in names))
    theirs = map(int, openmpi_workspace.run(program).stdout.split())
    assert len(names) > 200
    assert dict(zip(names, theirs)) == {name: ours[name] for name in names}


@pytest.mark.parametrize("flags", [["-fPIE", "-pie"], ["-fno-PIE", "-no-pie"], ["-fPIC", "-pie"]])
def test_each_predefined_handle_has_its_number_in_fortran(openmpi_workspace, flags):
    folders = execute("mpicc.openmpi", "--showme:incdirs").stdout.split()
    included = execute("grep", "-Rh", "--include=mpif-*handles.h", "parameter", *folders).stdout
    numbers = dict(re.findall(r"\((MPI_\w+)=(\d+)\)", included))
    handles = [each for each in predefined_handles(ABI) if f"{each.symbol})" in HEADER and each.name in numbers]
    body = ""
    for handle in (each for each in handles if each.name not in ("MPI_LB", "MPI_UB")):
        kind = handle.c_type.replace("Datatype", "Type")
        name, number = handle.name, numbers[handle.name]
        is_wrong = f"{kind}_c2f({name}) != {number} || {kind}_f2c({number}) != {name}"
        body += f'\n#ifdef {name}\nif ({is_wrong}) puts("{name}");\n#endif\n'
    result = openmpi_workspace.run(openmpi_workspace.build_body(body, *flags))
    result.assert_clean()
    assert len(handles) > 90 and (result.stdout, result.stderr) == ("", "")


def symbols_of(*libraries):
    """The size of each exported object, and zero for each function."""
    listing = execute("nm", "--dynamic", "--defined-only", "--print-size", *libraries).stdout
    rows = re.findall(r"^\w+ (\w+) (\w) (\w+)$", listing, re.MULTILINE)
    return {name: 0 if kind in "TW" else int(size, 16) for size, kind, name in rows}


def test_the_libraries_have_all_that_debians_export_for_programs():
    names = ["mpi", "mpi_mpifh", "mpi_usempi_ignore_tkr", "mpi_usempif08"]
    theirs = symbols_of(*(execute("cc", f"-print-file-name=lib{name}.so.40").stdout.strip() for name in names))
    for_programs = r"P?MPIX?_[A-Z][a-z_]\w+(?<!_f)(?<!_f08)|OMPI_C_\w+|"
    for_programs += r"p?mpi_\w+[a-z0-9](?<!_f90)_|__mpi_\w+|ompi_f08_\w+"
    wanted = {name for name in theirs if re.fullmatch(for_programs, name) and not name.isupper()}
    # Open MPI 5 has a function that is in no standard, and a misspelt name for a profiling routine.
    wanted -= {"MPI_Session_set_info", "PMPI_Session_set_info", "pmpi_ineighbor_alltoallv_init_f08_"}
    ours = symbols_of(*OWN_LIBRARIES)
    assert len(wanted) > 2500
    assert {name for name in wanted - ours.keys() if "iso_c_binding" not in name} == set()
    copied = {handle.symbol for handle in predefined_handles(ABI)} & theirs.keys()
    assert {name: ours[name] for name in copied} == {name: theirs[name] for name in copied}


def test_an_error_code_is_its_class_and_describes_the_latest_failure(openmpi_workspace):
    result = openmpi_workspace.run(openmpi_workspace.build_body("""
  char text[MPI_MAX_ERROR_STRING];
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  int code = MPI_Send(0, 0, MPI_INT, -3, 0, MPI_COMM_WORLD);
  MPI_Error_string(code, text, &rank);
  printf("%d %s", code == MPI_ERR_RANK, text);"""))
    assert result.stdout.startswith("1 MPI_ERR_RANK: dest is -3,"), result.stdout


def test_a_cpp_program_with_the_queries_and_variables_of_open_mpi(openmpi_workspace):
    program = openmpi_workspace.build_body("""
  MPI_Comm socket;
  MPI_Comm_split_type(MPI_COMM_WORLD, OMPI_COMM_TYPE_SOCKET, 0, MPI_INFO_NULL, &socket);
  MPI_Comm_free(&socket);
  printf("%d %s/%s %d\\n", rank, getenv("OMPI_COMM_WORLD_RANK"), getenv("OMPI_COMM_WORLD_LOCAL_SIZE"),
         MPIX_Query_cuda_support());""", "--include=mpi.h", "--include=mpi-ext.h", "-Wl,-z,now", suffix=".cpp")
    result = openmpi_workspace.run("-n", 2, program)
    result.assert_clean()
    assert sorted(result.stdout.splitlines()) == ["0 0/2 0", "1 1/2 0"]


def test_a_process_with_two_abis_is_refused(workspace):
    libraries = [library_named(workspace, name, "") for name in ("libmpi.so.40", "libmpich.so.12")]
    result = workspace.run(plain_program(workspace, 'int main() { puts("ran"); }', "-Wl,--no-as-needed", *libraries))
    assert (result.status, result.stdout) == (66, "")
    assert "loads both libmpi.so.40 and libmpich.so.12, which have different ABIs" in result.stderr


def test_a_key_of_the_standard_may_be_longer_than_open_mpis_limit(openmpi_workspace):
    program = openmpi_workspace.build_body("""
  MPI_Info info;
  MPI_Info_create(&info);
  MPI_Info_set(info, "mpi_assert_strict_persistent_collective_ordering", "true");
  MPI_Info_free(&info);""")
    openmpi_workspace.run(program).assert_clean()
