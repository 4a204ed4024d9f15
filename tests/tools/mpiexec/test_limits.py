"""Jobs under the shell's ulimit."""

from conftest import BIN, execute, without_sanitizers

pytestmark = without_sanitizers

MISTAKE = "int cells[2]; MPI_Bcast(cells, 3, MPI_INT, 0, MPI_COMM_WORLD);"


def run_limited(limit, *command):
    return execute("bash", "-c", f'ulimit {limit}; exec "$@"', "bash", *command)


def test_a_small_stack(workspace):
    program = workspace.build_body(MISTAKE)
    for command in ([BIN / "mpiexec", "-n", 2, program], [program]):
        ran = run_limited("-s 128", *command)
        assert ran.returncode == 66 and "program.c:10\n" in ran.stderr, ran.stderr


def test_a_soft_limit_on_files_is_for_the_programs_files_alone(workspace):
    program = workspace.build_body("""
        char *memory;
        MPI_Win win;
        MPI_Win_allocate_shared(1 << 22, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &win);
        MPI_Win_free(&win);
        if (rank == 0) system("bash -c 'ulimit -f'");""")
    ran = run_limited("-S -f 100", BIN / "mpiexec", "-n", 2, program)
    assert (ran.returncode, ran.stdout, ran.stderr) == (0, "100\n", "")


def test_a_hard_limit_on_files_that_is_too_low_is_named(workspace):
    program = workspace.build_body("")
    for command in ([BIN / "mpiexec", "-n", 2, program], [program]):
        ran = run_limited("-f 100", *command)
        assert ran.returncode == 126 and "over the limit on the size of files (ulimit -f)" in ran.stderr, ran.stderr
