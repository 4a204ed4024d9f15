"""How findings are merged, shown, written and turned into an exit status."""

import json
import os
import re

import pytest
from conftest import execute

LEAK = "MPI_Group group; MPI_Comm_group(MPI_COMM_WORLD, &group);"
SURVIVABLE_ERROR = """MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Send(&rank, 1, MPI_INT, 99, 0, MPI_COMM_WORLD);"""


@pytest.mark.parametrize("body, flags, status", [
    (LEAK, [], 0),
    (LEAK, ["--fail-on", "warning"], 66),
    (SURVIVABLE_ERROR, [], 66),
    (SURVIVABLE_ERROR, ["--fail-on", "never"], 0),
    (SURVIVABLE_ERROR + "MPI_Finalize(); return 9;", [], 9),
    ("return 0;", ["--fail-on", "never"], 66),
    ("exit(4);", [], 4),
    ("MPI_Barrier(MPI_COMM_NULL);", ["--fail-on", "never"], 66),
])
def test_exit_status_with_and_without_mpiexec(workspace, body, flags, status):
    program = workspace.build_body(body)
    launched = workspace.run(*flags, program)
    assert (launched.status, len(launched.findings)) == (status, 1)

    report = workspace.folder / "alone.json"
    variables = {"STRICTMPI_REPORT": str(report), "STRICTMPI_FAIL_ON": flags[1] if flags else ""}
    alone = execute(program, env=os.environ | variables)
    assert alone.returncode == status
    assert f"[{launched.ids[0]}]" in alone.stderr
    written = json.loads(report.read_text())
    assert written["run"].pop("id") != launched.report["run"].pop("id")
    assert (written["run"], len(written["findings"])) == (launched.report["run"], 1)


def test_a_clean_program_started_alone_is_one_silent_rank_with_no_child(workspace):
    body = 'int size; MPI_Comm_size(MPI_COMM_WORLD, &size); int wait(int *); printf("%d %d", size, wait(NULL));'
    ran = execute(workspace.build_body(body))
    assert (ran.returncode, ran.stdout, ran.stderr) == (0, "1 -1", "")


def test_the_json_report(workspace):
    program = workspace.build_body(f"for (int step = 0; rank > 0 && step < 50; step++) {{ {LEAK} }}")
    source = program.with_suffix(".c").read_text().splitlines()
    report = workspace.run("-n", 4, "--label", "a label", "--track-heap", "no", program, "an argument").report
    [finding] = report["findings"]
    [frame] = finding["locations"][0]["stack"]
    call = finding["locations"][0]["call"]
    assert re.fullmatch(r"MPI_Comm_group\(comm=MPI_COMM_WORLD, group=0x[0-9a-f]+\)", call)
    run = {"command": [str(program), "an argument"], "size": 4, "exit_status": 0, "finished": True,
           "id": report["run"]["id"], "label": "a label",
           "unchecked": [{"id": "heap", "text": "buffers against their heap blocks, since heap tracking is off",
                          "limit": False, "ranks": [0, 1, 2, 3], "count": 4}]}
    assert report == {
        "format": "strictmpi-report", "version": 1, "run": run, "runs": [run],
        "findings": [{
            "id": "leak.group", "severity": "warning", "mpi_class": "MPI_ERR_GROUP",
            "message": "a group from MPI_Comm_group is never freed",
            "help": "call MPI_Group_free when it is no longer needed",
            "fingerprint": finding["fingerprint"], "ranks": [1, 2, 3], "count": 150, "runs": [0], "history": [],
            "locations": [{"role": "made", "rank": 1, "ranks": [1], "call": call, "notes": [], "stack": [{
                "function": "main", "file": f"{program}.c", "line": 10, "module": str(program),
                "offset": frame["offset"], "source": source[9], "before": source[7:9], "after": source[10:],
            }]}],
        }],
        "suppressed": [], "dropped": {"errors": 0, "warnings": 0, "suppressed": 0}, "unused_suppressions": [],
    }


def test_a_finding_is_told_once_with_its_whole_count(workspace):
    program = workspace.build_body(f"for (int step = 0; step < 7; step++) {{ {SURVIVABLE_ERROR} }}")
    result = workspace.run("-n", 3, program)
    assert result.stderr.count("error[rank.out-of-range]") == 1
    assert "seen 21 times, on ranks 0-2\n" in result.stderr
    assert "\033" not in result.stderr


def test_halt_on_error_stops_at_the_first_error_but_not_at_a_warning(workspace):
    program = workspace.build_body(f'MPI_Free_mem(NULL); puts("warned"); {SURVIVABLE_ERROR} puts("survived");')
    assert workspace.run(program).stdout == "warned\nsurvived\n"
    halted = workspace.run("--halt-on-error", "--fail-on", "never", program)
    assert (halted.status, halted.stdout) == (66, "warned\n")


def test_a_name_cannot_steer_the_terminal_or_break_the_report(workspace):
    program = workspace.build_body(r"""
        MPI_Comm comm;
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        MPI_Comm_set_name(comm, "\033[2J\nerror[fake]\377");
        MPI_Bcast(&rank, 1, MPI_INT, 99, comm);""")
    result = workspace.run("--trace", program)
    assert "\033" not in result.stderr and "\nerror[fake]" not in result.stderr
    assert '"\033[2J\nerror[fake]\ufffd"' in result.findings[0]["message"]


def test_a_control_variable_turns_the_trace_on_and_off(workspace):
    program = workspace.build_body("""
        int index, count, size;
        MPI_T_cvar_handle trace;
        MPI_T_init_thread(MPI_THREAD_SINGLE, &index);
        MPI_T_cvar_get_index("STRICTMPI_TRACE", &index);
        MPI_T_cvar_handle_alloc(index, NULL, &trace, &count);
        MPI_T_cvar_read(trace, &index);
        MPI_T_cvar_write(trace, &(int){1 - index});
        MPI_Comm_size(MPI_COMM_WORLD, &size);
        MPI_T_cvar_write(trace, &index);
        MPI_T_cvar_handle_free(&trace);
        MPI_T_finalize();""")
    assert re.findall(r"> (\w+)", workspace.run(program).stderr) == ["MPI_Comm_size", "MPI_T_cvar_write"]


def test_trace_shows_entry_and_exit(workspace):
    lines = workspace.run("-n", 2, "--trace", workspace.build_body(SURVIVABLE_ERROR)).stderr.splitlines()
    own = [re.sub(r"0x[0-9a-f]+", "ADDRESS", line) for line in lines if line.startswith("[rank 1]")]
    assert own[2:4] == [
        "[rank 1] > MPI_Comm_rank(comm=MPI_COMM_WORLD, rank=ADDRESS)",
        "[rank 1] < MPI_Comm_rank(comm=MPI_COMM_WORLD, *rank=1) = MPI_SUCCESS",
    ]
    assert own[7].endswith("dest=99, tag=0, comm=MPI_COMM_WORLD) = MPI_ERR_RANK")
