import re

import pytest

# The file and one function have names that are globs, and one line is not UTF-8.
NAME = "src/a[1]*.cpp"
SOURCE = b"""#include <mpi.h>
struct Table { void operator[](char*) { MPI_Info info; MPI_Info_create(&info); } };
static void leak() {
  MPI_Comm comm;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);  // caf\xe9 "\\" \x01
}
int main() {
  MPI_Init(nullptr, nullptr);
  Table()[nullptr];
  leak();
  MPI_Finalize();
}
"""


def run(workspace, source, *flags):
    program = workspace.compile(workspace.write(NAME, source))
    return workspace.run("-n", 2, "--fail-on", "warning", *flags, program)


@pytest.fixture
def baseline(workspace):
    assert run(workspace, SOURCE).ids == ["leak.comm", "leak.info"]
    assert workspace.strictmpi("baseline", "report.json", "--output", "baseline.toml").returncode == 0
    return workspace.folder / "baseline.toml"


def test_it_survives_moved_lines_and_can_be_taken_again(workspace, baseline):
    first = baseline.read_text()
    moved = b"// A licence.\n\n" + SOURCE.replace(b"\n  ", b"\n\n\t")
    result = run(workspace, moved, "--suppress", baseline)
    assert (result.status, result.ids, len(result.report["suppressed"])) == (0, [], 2)
    assert workspace.strictmpi("baseline", "report.json").stdout == first


@pytest.mark.parametrize("old, new", [
    (b"  MPI_Comm comm;\n", b"  MPI_Comm comm;\n  MPI_Comm_dup(MPI_COMM_SELF, &comm);\n"),
    (b"  leak();\n", b"  leak();\n  leak();\n"),
    (b"  leak();\n", b"  leak();\n  [] { leak(); }();\n"),
])
def test_a_new_mistake_of_the_same_kind_fails(workspace, baseline, old, new):
    result = run(workspace, SOURCE.replace(old, new), "--suppress", baseline)
    assert (result.status, result.ids) == (66, ["leak.comm"])


def test_it_survives_a_changed_comment(workspace, baseline):
    assert run(workspace, SOURCE.replace(b"// caf", b"/* Known. */ //"), "--suppress", baseline).status == 0


def test_it_works_where_the_sources_are_not(workspace, baseline):
    (workspace.folder / NAME).unlink()
    assert workspace.run("--fail-on", "warning", "--suppress", baseline, "./program").status == 0


def test_rules_that_someone_wrote_are_not_overwritten(workspace, baseline):
    text = baseline.read_text() + '\n[[suppress]]\nid = "type.*"\nreason = "mine"\n'
    baseline.write_text(text)
    ran = workspace.strictmpi("baseline", "report.json", "-o", baseline)
    assert (ran.returncode, baseline.read_text()) == (2, text) and "would be lost" in ran.stderr


def test_a_new_sender_to_a_known_receive_fails(workspace):
    body = """int value = 0;
        if (rank == 1) MPI_Send(&(unsigned){0}, 1, MPI_UNSIGNED, 0, 0, MPI_COMM_WORLD);
        if (rank == 2) MPI_Send(&(float){0}, 1, MPI_FLOAT, 0, 0, MPI_COMM_WORLD);
        for (int from = 1; rank == 0 && from < atoi(argv[1]); from++)
          MPI_Recv(&value, 1, MPI_INT, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);"""
    program = workspace.build_body(body)
    workspace.run("-n", 2, program, 2)
    workspace.strictmpi("baseline", "report.json", "--output", "baseline.toml")
    assert workspace.run("-n", 2, "--suppress", "baseline.toml", program, 2).status == 0
    assert workspace.run("-n", 3, "--suppress", "baseline.toml", program, 3).ids == ["type.mismatch"]


def test_a_new_program_that_calls_a_known_function_fails(workspace):
    workspace.write("helper.h", "#include <mpi.h>\nvoid leak(void) { MPI_Info info; MPI_Info_create(&info); }\n")
    text = '#include "helper.h"\nint main(void) { MPI_Init(0, 0); leak(); MPI_Finalize(); }\n'
    workspace.run(workspace.build(text, name="old"))
    workspace.strictmpi("baseline", "report.json", "--output", "baseline.toml")
    workspace.write("empty.toml", "")
    for program, ids in (("./old", []), (workspace.build(text, name="new"), ["leak.info"])):
        assert workspace.run("--suppress", "empty.toml:baseline.toml", program).ids == ids


def test_an_unfinished_report_does_not_replace_it(workspace, baseline):
    text = baseline.read_text()
    report = workspace.folder / "report.json"
    report.write_text(re.sub(r'"finished": *true', '"finished": false', report.read_text()))
    ran = workspace.strictmpi("baseline", report, "-o", baseline)
    assert (ran.returncode, baseline.read_text()) == (2, text) and "is incomplete" in ran.stderr


def test_it_survives_a_comment_in_fortran(workspace):
    source = """use mpi_f08
        type(MPI_Info) :: info
        call MPI_Init()
        call MPI_Info_create(info){}
        call MPI_Finalize()
        end"""
    assert workspace.run(workspace.compile(workspace.write("leak.f90", source.format("")))).ids == ["leak.info"]
    assert workspace.strictmpi("baseline", "report.json", "--output", "baseline.toml").returncode == 0
    commented = workspace.compile(workspace.write("leak.f90", source.format(" ! Known.")))
    result = workspace.run("--suppress", "baseline.toml", commented)
    assert (result.ids, len(result.report["suppressed"])) == ([], 1)
