"""A run never looks clean because it was not checked."""

from other_mpis.libraries import library_named, plain_program

OTHER_MPI = "int MPI_Init() { return 0; } int PMPI_Init() { return 0; }"
ADVICE = "so it cannot be checked; rebuild it with StrictMPI's mpicc, or link it dynamically against MPICH or Open MPI"


def test_a_rank_that_loads_an_unknown_mpi_is_stopped(workspace):
    library = library_named(workspace, "libmpi.so.20", OTHER_MPI)
    program = plain_program(workspace, 'int main() { puts("ran"); MPI_Init(); }', library, "-Wl,-rpath,$ORIGIN")
    result = workspace.run("sh", "-c", program)
    assert (result.status, result.stdout) == (66, "")
    assert result.stderr == f"strictmpi: rank 0 loads another MPI, {library}, {ADVICE}\n"

    # A rank that is checked can run what it likes.
    result = workspace.run(workspace.build_body(f'if (system("{program}") != 0) return 1;'))
    assert (result.status, result.stdout) == (0, "ran\n")


def test_a_rank_that_greets_mpichs_launcher_is_stopped(workspace):
    result = workspace.run("-n", 2, "bash", "-c", 'echo "cmd=init pmi_version=1" >&$PMI_FD; read <&$PMI_FD; echo ran')
    assert (result.status, result.stdout) == (66, "")
    assert "uses another MPI, which is linked statically" in result.stderr and result.stderr.count(ADVICE) == 1


def test_a_program_with_an_mpi_of_its_own_fails(workspace):
    program = plain_program(workspace, OTHER_MPI + "int main() { MPI_Init(); }")
    result = workspace.run("-n", 2, program)
    assert result.status == 66
    assert result.stderr == f"mpiexec: rank 0 uses another MPI, which is linked into {program}, {ADVICE}\n"


def test_a_profiled_program_that_does_not_initialize_is_only_said_to_be_unchecked(workspace):
    program = workspace.build("""#include <mpi.h>
int MPI_Init(int *argc, char ***argv) { return PMPI_Init(argc, argv); }
int main() {}""")
    workspace.run(program).assert_unchecked()
    assert "nothing was checked" in workspace.strictmpi("report", "report.json").stdout
