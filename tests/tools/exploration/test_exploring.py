"""What the user of --explore sees: the budget, the ending, input and output."""

import json
import os
import pty
import signal
import subprocess

import pytest
from conftest import BIN, TIMEOUT, execute, read_report

GATHER = """
  int value = rank, size;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (rank > 0) MPI_Send(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  for (int i = 1; rank == 0 && i < size; i++) MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, 0);
"""
COUNT_RUNS = 'if (rank == 0) { FILE *runs = fopen("runs", "a"); fputc(10, runs), fclose(runs); }'
FAILS_IF_RANK_1_IS_LAST = "usleep(20000 * rank);" + GATHER + """
  if (rank == 0) printf("%d\\n", value);
  if (rank == 0 && value == 1) return MPI_Finalize() + 3;"""


def test_three_senders_are_complete_in_a_few_runs(workspace):
    result = workspace.run("-n", 4, "--explore", 100, workspace.build_body(GATHER + 'if (rank == 0) puts("done");'))
    result.assert_clean()
    assert result.exploration["complete"] and 6 <= result.exploration["runs"] <= 24
    assert "complete for receives, buffering" in result.stderr and result.stdout == "done\n"


def test_a_program_without_choices_takes_one_run(workspace):
    result = workspace.run("-n", 2, "--explore", 100, workspace.build_body("MPI_Barrier(MPI_COMM_WORLD);"))
    assert (result.exploration["runs"], result.exploration["complete"]) == (1, True)


def test_at_the_budget_the_untried_calls_are_named(workspace, monkeypatch):
    monkeypatch.setenv("STRICTMPI_EXPLORE", "3")
    result = workspace.run("-n", 5, workspace.build_body(GATHER + COUNT_RUNS))
    assert (result.status, result.exploration["runs"], result.exploration["complete"]) == (0, 3, False)
    assert "untried choices remain at MPI_Recv (program.c:14)" in result.stderr
    assert (workspace.folder / "runs").read_text() == "\n" * 3


def test_every_run_gets_the_input(workspace):
    program = workspace.build_body(GATHER + """
  long sum = 0;
  while (rank == 0 && scanf("%d", &value) == 1) sum += value;
  if (rank == 0 && sum != 300000) abort();""")
    result = workspace.run("-n", 3, "--explore", 10, program, input="3\n" * 100000)
    result.assert_clean()
    assert result.exploration["runs"] > 1


def test_the_output_and_the_recording_are_the_failing_runs(workspace):
    program = workspace.build_body(FAILS_IF_RANK_1_IS_LAST)
    result = workspace.run("-n", 3, "--explore", 10, "--record", "bad order", "--report", "page.html", program)
    assert (result.status, result.ids, result.stdout) == (3, ["order.exit-status"], "1\n"), result.stderr
    assert f"replay: mpiexec --replay 'bad order' -n 3 {program}\n" in result.stderr
    page = (workspace.folder / "page.html").read_text()
    assert "takes the message from rank 2" in page and "takes the message from rank 1" in page
    assert workspace.run("-n", 3, "--replay", "bad order", program).status == 3


def test_a_saved_report_keeps_the_orders(workspace):
    result = workspace.run("-n", 3, "--explore", 10, workspace.build_body(FAILS_IF_RANK_1_IS_LAST))
    workspace.strictmpi("report", "report.json", "--output", "merged.json")
    merged = json.loads((workspace.folder / "merged.json").read_text())
    assert merged["findings"][0]["orders"] == result.findings[0]["orders"]
    assert merged["run"]["exploration"] == result.exploration


@pytest.mark.parametrize("first_status, failure", [
    (0, 'if (rank == 0 && fopen("result", "wx") == NULL) return MPI_Finalize() + 3;'),
    (3, 'if (rank == 0 && fopen("result", "wx") != NULL) return MPI_Finalize() + 3;'),
])
def test_a_failure_that_files_decide_is_not_blamed_on_the_order(workspace, first_status, failure):
    result = workspace.run("-n", 3, "--explore", 10, workspace.build_body(GATHER + failure))
    assert (result.status, result.ids, result.exploration["repeatable"]) == (first_status, [], False), result.stderr
    assert "the program is not repeatable" in result.stderr


def test_a_finding_of_every_order_is_told_once_and_blames_no_choice(workspace):
    program = workspace.build_body(GATHER + "if (rank == 0) MPI_Free_mem(NULL);")
    result = workspace.run("-n", 3, "--explore", 10, program)
    [finding] = result.findings
    assert (finding["id"], finding["count"], "orders" in finding) == ("memory.free-null", 1, False)
    assert result.stderr.count("memory.free-null]") == 1 and result.exploration["complete"]


def test_a_first_run_that_fails_is_compared_with_one_that_passes(workspace):
    program = workspace.build_body("usleep(20000 * rank);" + GATHER + """
  if (rank == 0 && value == 3) abort();
  if (rank == 0 && value == 2) MPI_Abort(MPI_COMM_WORLD, 4);""")
    result = workspace.run("-n", 4, "--explore", 30, program)
    assert len(result.ids) == 1 and result.findings[0]["orders"]["passing"], result.stderr


@pytest.mark.parametrize("late_rank", [1, 2])
def test_a_failure_of_one_order_is_found_beside_an_error_of_all(workspace, late_rank):
    program = workspace.build_body(f"if (rank == {late_rank}) usleep(20000);" + GATHER + """
  if (rank == 0 && value == 1) abort();
  if (rank == 0) MPI_Irecv(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &(MPI_Request){0});""")
    result = workspace.run("-n", 3, "--explore", 30, program)
    assert (result.status, result.ids) == (134, ["exit.signal", "request.never-completed"]), result.stderr
    assert [bool(finding.get("orders")) for finding in result.findings] == [True, False], result.stderr


def test_the_timeout_holds_for_each_run(workspace):
    program = workspace.build_body("usleep(20000 * rank);" + GATHER + "while (rank == 0 && value == 1) pause();")
    result = workspace.run("-n", 3, "--explore", 10, "--timeout", 10, program)
    assert result.ids == ["hang.timeout"] and "takes the message from rank 2" in result.stderr, result.stderr


def test_an_order_that_a_file_rules_out_is_no_timeout(workspace):
    program = workspace.build_body("""
  while (rank == 2 && remove("taken") != 0) usleep(1000);
  if (rank > 0) MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
  for (int i = 0; rank == 0 && i < 2; i++) {
    MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (i == 0) fclose(fopen("taken", "w"));
  }""")
    result = workspace.run("-n", 3, "--explore", 10, "--timeout", 2, program)
    result.assert_clean()
    assert result.exploration["repeatable"] and "ordered outside MPI" in result.stderr


def test_a_program_that_calls_differently_in_each_run_ends(workspace):
    program = workspace.build_body(COUNT_RUNS + """
  MPI_Barrier(MPI_COMM_WORLD);
  FILE *runs = fopen("runs", "r");
  while (fgetc(runs) != EOF) MPI_Barrier(MPI_COMM_WORLD);
  fclose(runs);""" + GATHER)
    result = workspace.run("-n", 3, "--explore", 5, program)
    assert (result.status, result.ids, result.exploration["complete"]) == (0, [], False), result.stderr


def test_a_terminal_shows_progress_and_ctrl_c_reports_what_is_known(workspace):
    program = workspace.build_body(GATHER + "if (rank == 0) MPI_Free_mem(NULL);")
    terminal, its_end = pty.openpty()
    command = [BIN / "mpiexec", "-n", "10", "--explore", "100000", "--report", "report.json", program]
    with subprocess.Popen(command, cwd=workspace.folder, stdin=subprocess.DEVNULL, stderr=its_end,
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as job:
        shown = b""
        while b"run 3 of at most 100000" not in shown:
            shown += os.read(terminal, 4096)
        job.send_signal(signal.SIGINT)
        assert job.wait(TIMEOUT) == 128 + signal.SIGINT
    report = read_report(workspace.folder / "report.json")
    assert [finding["id"] for finding in report["findings"]] == ["memory.free-null"]
    assert report["run"]["exploration"]["outcome"] == "interrupted"


@pytest.mark.parametrize("flags, says", [(["--gdb", "0"], "does not go with a debugger"),
                                         (["-hosts", "one,other"], "on one host")])
def test_what_cannot_be_explored_is_refused(flags, says):
    refused = execute(BIN / "mpiexec", "-n", 2, "--explore", 5, *flags, "true")
    assert refused.returncode == 2 and says in refused.stderr, refused.stderr
