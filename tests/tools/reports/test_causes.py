"""One missing wait is one finding, and its baseline does not depend on who reuses the memory."""

import pytest

PROGRAM = """#include <mpi.h>
#include <stdlib.h>
static int data[3], received;
static MPI_Request requests[3];
static void exchange(void) {
  MPI_Isend(&data[0], 1, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[0]);
  MPI_Isend(&data[1], 1, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[1]);
  MPI_Isend(&data[2], 1, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[2]);
  for (int i = 0; i < 3; i++) MPI_Recv(&received, 1, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
}
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  exchange();
  if (argc > 1) MPI_Allreduce(MPI_IN_PLACE, &data[0], 1, MPI_INT, MPI_SUM, MPI_COMM_SELF);
  if (argc > 2) MPI_Allreduce(MPI_IN_PLACE, &data[0], 1, MPI_INT, MPI_MAX, MPI_COMM_SELF);
  if (argc > 2) MPI_Allreduce(MPI_IN_PLACE, &data[2], 1, MPI_INT, MPI_MAX, MPI_COMM_SELF);
#ifdef WAITS_LATE
  MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
#else
  exchange();
#endif
  MPI_Finalize();
}
"""


def lines_of(finding):
    return [location["stack"][0]["line"] for location in finding["locations"]]


def test_the_requests_of_one_function_are_one_finding_with_the_first_consequence(workspace):
    result = workspace.run("-n", 2, workspace.build(PROGRAM), "reuse", "more")
    [finding] = result.findings
    assert (finding["id"], finding["count"], lines_of(finding)) == ("request.never-completed", 12, [6, 7, 8, 14])
    assert result.stderr.count("error[") == 1 and "a wait is missing" in result.stderr
    assert "program.c:7, 8\n" in result.stderr and "(buffer.in-use); 6 in all" in result.stderr


@pytest.mark.parametrize("recorded", [[], ["reuse"]])
def test_their_baseline_covers_other_reuse(workspace, recorded):
    program = workspace.build(PROGRAM)
    workspace.run(program, *recorded)
    assert workspace.strictmpi("baseline", "report.json", "-o", "baseline.toml").returncode == 0
    result = workspace.run("--suppress", "baseline.toml", program, "reuse", "more")
    assert (result.status, result.ids) == (0, []) and "error[" not in result.stderr


def test_a_late_wait_is_one_finding_for_each_operation(workspace):
    result = workspace.run(workspace.build(PROGRAM, "-DWAITS_LATE"), "reuse", "more")
    assert [(finding["count"], lines_of(finding)) for finding in result.findings] == [(2, [14, 6]), (1, [16, 8])]


@pytest.mark.parametrize("debug", ["-g", "-g0"])
def test_a_baseline_of_optimized_code_fits_unoptimized_code(workspace, debug):
    text = """#include <mpi.h>
        static MPI_Comm comms[3];
        __attribute__((noinline)) void in_tail_call(MPI_Comm *comm) { MPI_Comm_dup(MPI_COMM_WORLD, comm); }
        static void inlined(int index) { MPI_Comm_dup(MPI_COMM_SELF, &comms[index]); MPI_Barrier(comms[index]); }
        __attribute__((noinline)) static int cloned(int index, int unused) { inlined(index); return index; }
        int main(void) {
          MPI_Init(0, 0);
          in_tail_call(&comms[0]);
          cloned(1, 7);
        #ifdef NEW
          in_tail_call(&comms[2]);
        #endif
          MPI_Finalize();
        }"""
    workspace.run(workspace.build(text, "-O2", debug, "-foptimize-sibling-calls"))
    assert workspace.strictmpi("baseline", "report.json", "-o", "baseline.toml").returncode == 0
    assert workspace.run("--suppress", "baseline.toml", workspace.build(text, "-O0")).ids == []
    assert workspace.run("--suppress", "baseline.toml", workspace.build(text, "-O0", "-DNEW")).ids == ["leak.comm"]
