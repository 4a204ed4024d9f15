"""Programs that were built for MPICH run unchanged, and get the same findings."""

import re
from pathlib import Path

import pytest
from conftest import BUILD, ROOT, execute, without_sanitizers
from errmsgs.examples import ENTRIES, check_fixed_program, check_wrong_program
from generator.kinds import read_toml
from other_mpis.libraries import library_named, plain_program

pytestmark = without_sanitizers

HERE = Path(__file__).parent
# What Debian's MPICH 4.0 cannot express.
NOT_IN_MPICH = {
    *("abi.set-twice", "abi.unsupported", "code.in-use", "code.is-class", "code.no-string"),  # Newer functions.
    *("buffer.accessed", "thread.buffer", "expectation.unknown", "expectation.unmet"),  # Our own flag and header.
    "bsend.nonportable",  # Its MPI_BSEND_OVERHEAD is the smallest there is.
}


@pytest.mark.parametrize("name", sorted(ENTRIES.keys() - NOT_IN_MPICH))
def test_the_catalogue(mpich_workspace, name):
    check_wrong_program(mpich_workspace, ENTRIES[name])
    check_fixed_program(mpich_workspace, ENTRIES[name])


def test_the_constants_are_those_of_mpichs_header(mpich_workspace):
    ours = {name: value for group in read_toml(ROOT / "src/api/mpich/constants.toml").values()
            for name, value in group.items() if isinstance(value, int)}
    header = execute("mpicc.mpich", "-E", "-dD", "-xc", "-", input="#include <mpi.h>").stdout
    # MPICH 4.0 is older than we are, and has no 16-byte integer.
    names = sorted(ours.keys() & set(re.findall(r"\w+", header)) - {"MPI_VERSION", "MPI_SUBVERSION", "MPI_INTEGER16"})
    program = mpich_workspace.build_body("".join(f'printf("%u\\n", (unsigned)(long){name});' for name in names))
    theirs = map(int, mpich_workspace.run(program).stdout.split())
    assert len(names) > 300
    assert dict(zip(names, theirs)) == {name: ours[name] % 2**32 for name in names}


def test_netpipe(workspace):
    result = workspace.run("-n", 2, "NPmpich2", "-i", "-n", 10, "-u", 100000)
    assert (result.status, result.ids) == (0, [])
    assert result.stderr.count("Integrity check passed") == 30


def test_parallel_hdf5(mpich_workspace):
    flags = execute("pkg-config", "--cflags", "--libs", "hdf5-mpich").stdout.split()
    result = mpich_workspace.run("-n", 3, mpich_workspace.compile(HERE / "hdf5_round_trip.c", libraries=flags))
    result.assert_clean()
    assert result.stdout == "read back on StrictMPI\n" * 3


def test_the_sentinels_are_told_by_their_own_numbers(mpich_workspace):
    result = mpich_workspace.run(mpich_workspace.build_body("MPI_Send(0, 0, MPI_INT, -2, 0, MPI_COMM_WORLD);"))
    assert result.findings[0]["message"].startswith("dest is -2 (MPI_ANY_SOURCE)")


def test_upstreams_name_is_redirected_in_spite_of_an_rpath(workspace):
    stubs = "".join(f"int {name}() {{ return -1; }}" for name in ("MPI_Init", "MPI_Finalize", "MPIX_Irecv_enqueue"))
    library = library_named(workspace, "libmpi.so.12", stubs)
    text = "int main() { MPI_Init(0, 0); int code = MPIX_Irecv_enqueue(); MPI_Finalize(); return code; }"
    linking = f"-Wl,--disable-new-dtags,-z,now,-rpath,{workspace.folder}"
    unsupported = read_toml(ROOT / "src/api/mpich/constants.toml")["int"]["MPI_ERR_UNSUPPORTED_OPERATION"]
    assert workspace.run("-n", 2, plain_program(workspace, text, library, linking)).status == unsupported


def test_the_library_has_all_that_debians_exports_for_programs():
    def exported(library):
        listing = execute("nm", "--dynamic", "--defined-only", library).stdout
        return set(re.findall(r" (P?MPI_[A-Z]\w+|p?mpi_\w+[a-z]_|mpipriv\w+|mpifcmb\w+)$", listing, re.MULTILINE))

    ours = exported(BUILD / "lib/libstrictmpi_mpich.so") | exported(BUILD / "lib/libstrictmpi_mpichfort.so")
    theirs = exported(execute("cc", "-print-file-name=libmpich.so.12").stdout.strip())
    assert len(theirs) > 1000
    assert theirs <= ours


def test_a_program_with_much_thread_local_storage_still_loads(workspace):
    library = library_named(workspace, "libhungry.so", """
__attribute__((tls_model("initial-exec"))) __thread char hoard[100000];
int peek() { return hoard[0]; }""")
    program = workspace.build_body("int peek(); printf(\"%d %s\", peek(), argv[1]);",
                                   libraries=[library, f"-Wl,-rpath,{workspace.folder}"])
    result = workspace.run(program, "word")
    result.assert_clean()
    assert result.stdout.strip() == "0 word"
