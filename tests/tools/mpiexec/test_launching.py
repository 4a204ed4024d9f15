"""Starting ranks, passing their streams on, and ending the job."""

import os
import pty
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import BIN, BUILD, TIMEOUT, execute, without_sanitizers

WAIT_FOR_EVER = "for (;;) pause();"


@pytest.mark.parametrize("arguments, status, complaint", [
    (["./absent"], 127, "cannot run './absent': No such file or directory"),
    (["/dev/null"], 126, "cannot run '/dev/null': Permission denied"),
    (["--fial-on", "true"], 2, "unknown flag '--fial-on'; did you mean '--fail-on'?"),
    (["-x", "STRICTMPI_TRAC=1", "true"], 2, "unknown variable 'STRICTMPI_TRAC'; did you mean 'STRICTMPI_TRACE'?"),
    (["-wdir", "/absent", "true"], 2, "-wdir: '/absent' is no directory"),
    (["--gdb", "3", "true"], 2, "--gdb: the last rank is 2"),
    (["--report-dir", "/dev/null/x", "true"], 2, "cannot make the report folder /dev/null/x: Not a directory"),
    (["--fail-on", "x", "true"], 2, "--fail-on: 'x' is not one of error, warning, never"),
    (["--report", "/absent/r.json", "true"], 2, "cannot write the report /absent/r.json: No such file or directory"),
    ([], 2, "no program to run (see --help)"),
])
def test_a_bad_command_gets_one_line(arguments, status, complaint):
    ran = execute(BIN / "mpiexec", "-n", 3, *arguments)
    assert (ran.returncode, ran.stdout, ran.stderr) == (status, "", f"mpiexec: {complaint}\n")


def test_several_programs_make_one_job(workspace):
    workspace.build_body("""
        int size, *appnum, found;
        MPI_Comm_size(MPI_COMM_WORLD, &size);
        MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &appnum, &found);
        printf("%d/%d %d %s\\n", rank, size, *appnum, argv[1]);""")
    ran = execute(BIN / "mpirun", "program", "a b", ":", "-np", 2, "./program", "c", cwd=workspace.folder)
    assert sorted(ran.stdout.splitlines()) == ["0/3 0 a b", "1/3 1 c", "2/3 1 c"]


def test_a_rank_can_replace_itself_before_mpi_init_but_what_it_starts_later_is_alone(workspace):
    program = workspace.build("""#include <mpi.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <unistd.h>
        int main(int argc, char **argv) {
          if (argc == 1) execl(argv[0], argv[0], "replaced", NULL);
          int size;
          MPI_Init(&argc, &argv);
          MPI_Comm_size(MPI_COMM_WORLD, &size);
          printf("%s %d\\n", argv[1], size);
          return (size > 1 && system("./program child")) + MPI_Finalize();
        }""")
    result = workspace.run("-n", 2, program)
    result.assert_clean()
    assert sorted(result.stdout.splitlines()) == ["child 1", "child 1", "replaced 2", "replaced 2"]


@without_sanitizers
def test_a_binary_for_the_standard_abi_needs_no_path_to_the_library(workspace):
    unit = workspace.build_body("MPI_Barrier(MPI_COMM_NULL);", "-c")
    linked = execute("cc", unit, "-L", BUILD / "lib", "-lmpi_abi", "-o", workspace.folder / "plain")
    assert linked.returncode == 0, linked.stderr
    assert workspace.run("-n", 2, "./plain").ids == ["handle.null"]


def test_many_more_ranks_than_cores(workspace):
    program = workspace.build_body("""
        MPI_Allreduce(MPI_IN_PLACE, &rank, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        printf("%d\\n", rank);""")
    result = workspace.run("-n", 64, program)
    result.assert_clean()
    assert result.stdout == "2016\n" * 64


def test_lines_stay_whole_and_an_unfinished_one_is_kept(workspace):
    program = workspace.build_body("""
        for (int piece = 1; piece <= 200; piece++) {
          printf("%d%s", rank, piece % 20 ? "" : "\\n");
          fflush(stdout);
          MPI_Barrier(MPI_COMM_WORLD);
        }
        if (rank == 0) fputs("unfinished", stderr);""")
    result = workspace.run("-n", 3, program)
    assert sorted(result.stdout.splitlines()) == [digit * 20 for digit in "012" for _ in range(10)]
    assert result.stderr == "unfinished"


READ_A_NUMBER = 'int number = -1; int found = scanf("%d", &number); printf("rank %d read %d\\n", rank, number);'


def test_standard_input_goes_to_rank_0(workspace):
    result = workspace.run("-n", 2, workspace.build_body(READ_A_NUMBER), input="42\n")
    assert sorted(result.stdout.splitlines()) == ["rank 0 read 42", "rank 1 read -1"]


def test_on_a_terminal_a_prompt_is_shown_input_is_read_and_findings_are_coloured(workspace):
    program = workspace.build_body(f'printf("number? "); fflush(stdout); {READ_A_NUMBER} MPI_Barrier(MPI_COMM_NULL);')
    pid, terminal = pty.fork()
    if pid == 0:
        os.execve(BIN / "mpiexec", ["mpiexec", program], os.environ | {"TERM": "xterm"})
    shown = b""
    while b"number? " not in shown:
        shown += os.read(terminal, 1024)
    os.write(terminal, b"42\n")
    while b"1 error" not in shown:
        shown += os.read(terminal, 1024)
    assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 66
    assert b"rank 0 read 42" in shown and b"\033[1;31merror[handle.null]" in shown


@pytest.mark.parametrize("ending, status, finding, message", [
    ("MPI_Abort(MPI_COMM_WORLD, 7)", 7, "exit.abort", "with code 7"),
    ("MPI_Abort(MPI_COMM_WORLD, 256)", 66, "exit.abort", "with code 256"),
    ("raise(SIGKILL)", 137, "exit.signal", "killed by signal 9 (Killed)"),
    ("fflush(stdout); _exit(3)", 3, "exit.without-finalize", "with status 3"),
    ("fflush(stdout); _exit(0)", 66, "exit.without-finalize", "with status 0"),
])
def test_a_rank_that_ends_early_ends_the_job_with_no_leaks_told(workspace, ending, status, finding, message):
    body = f'MPI_Info info; MPI_Info_create(&info); if (rank == 1) {{ puts("bye"); {ending}; }}'
    result = workspace.run("-n", 3, workspace.build_body(body))
    assert (result.status, result.report["run"]["exit_status"], result.ids) == (status, status, [finding])
    assert (result.stdout, result.findings[0]["ranks"]) == ("bye\n", [1])
    assert message in result.stderr


def test_a_rank_that_never_initializes_ends_a_job_that_needs_it(workspace):
    workspace.run("-n", 2, "true").assert_unchecked()
    result = workspace.run(workspace.build_body(""), ":", "true")
    assert (result.status, result.ids, result.findings[0]["ranks"]) == (66, ["exit.without-init"], [1])


def test_a_failure_after_finalizing_lets_the_others_finish(workspace):
    program = workspace.build_body('MPI_Finalize(); if (rank == 0) return 5; usleep(400000); puts("done"); return 0;')
    result = workspace.run("-n", 2, program)
    assert (result.status, result.stdout) == (5, "done\n")


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_ranks_that_have_left_the_process_group_end_with_the_job(workspace):
    program = workspace.build_body("""
        printf("%d\\n", getpid());
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Ssend(NULL, 0, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);""")
    result = workspace.run("-n", 2, "timeout", 600, program)
    assert (result.status, result.ids) == (66, ["deadlock.cycle"])
    assert [is_running(pid) for pid in result.stdout.split()] == [False, False]


@pytest.mark.parametrize("wrapper", ["", "setsid --wait"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_to_mpiexec_leaves_no_process_and_no_file(workspace, number, wrapper):
    """The ranks run under a shell, ignore what signals they can, and have children."""
    program = workspace.build_body(f"""
        signal(SIGINT, SIG_IGN);
        signal(SIGTERM, SIG_IGN);
        pid_t child = fork();
        while (child == 0) pause();
        printf("%d %d %d\\n", getppid(), getpid(), child);
        {WAIT_FOR_EVER}""")
    files = set(workspace.folder.iterdir()) | set(Path("/dev/shm").iterdir())
    job = subprocess.Popen([BIN / "mpiexec", "-n", "2", "sh", "-c", f"{wrapper} {program}; true"],
                           stdout=subprocess.PIPE, cwd=workspace.folder,
                           env=os.environ | {"TMPDIR": str(workspace.folder)},
                           preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    pids = [int(pid) for _ in range(2) for pid in job.stdout.readline().split()]
    job.send_signal(number)
    assert job.wait(TIMEOUT) == (-number if number == signal.SIGKILL else 128 + number)

    deadline = time.monotonic() + TIMEOUT
    while any(map(is_running, pids)) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert len(pids) == 6 and not any(map(is_running, pids))
    assert set(workspace.folder.iterdir()) | set(Path("/dev/shm").iterdir()) == files
