"""Suppression files, and findings that a program expects."""

import pytest
from conftest import BIN, Workspace, execute

LIBRARY = "#include <mpi.h>\nvoid set_up_io(void) { MPI_Info info; MPI_Info_create(&info); }\n"
PROGRAM = """#include <mpi.h>
void set_up_io(void);
static void solve_step(void) {
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Bcast(0, 0, MPI_INT, 99, MPI_COMM_WORLD);
}
int main(void) {
  MPI_Init(0, 0);
  set_up_io();
  solve_step();
  MPI_Finalize();
}
"""
LEAK, ERROR = "leak.info", "rank.out-of-range"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("program"))
    library = workspace.compile(workspace.write("io/hints.c", LIBRARY), "-shared", "-fPIC", name="libio.so")
    return workspace.compile(workspace.write("src/solver.c", PROGRAM), "-Wl,--no-as-needed", library)


def rule(text):
    return f'[[suppress]]\n{text}\nreason = "known"\n'


@pytest.mark.parametrize("keys, left", [
    ('id = "leak.*"', [ERROR]),
    ('id = "RANK.Out-Of-Range"', [LEAK]),
    ('function = "Solve_*"', [LEAK]),
    ('function = "main"', []),
    ('file = "io/*.c"', [ERROR]),
    ('file = "olver.c"', [LEAK, ERROR]),
    ('library = "libio*"', [ERROR]),
    ('call = "MPI_Bcast"', [LEAK]),
    ('id = "leak.*"\nfunction = "solve_step"', [LEAK, ERROR]),
    ('function = "main"\nlibrary = "libio.so"', [LEAK, ERROR]),
])
def test_what_a_rule_matches(workspace, program, keys, left):
    result = workspace.run("-n", 2, "--suppress", workspace.write("rules.toml", rule(keys)), program)
    assert (result.ids, result.status) == (left, 66 if ERROR in left else 0)
    assert len(result.report["suppressed"]) == 2 - len(left)
    assert (f"{2 - len(left)} suppressed" in result.stderr) == (len(left) < 2)
    assert all(finding["id"] not in result.stderr for finding in result.report["suppressed"])


def test_a_rule_can_change_a_severity_and_unused_ones_are_listed(workspace, program):
    workspace.write("a.toml", rule('id = "leak.*"\nseverity = "Error"') + rule('id = "leak.comm"'))
    workspace.write("b.toml", rule(f'id = "{ERROR}"\nseverity = "warning"'))
    result = workspace.run("--suppress", "a.toml", "--suppress", "b.toml", "--list-unused", program)
    assert {finding["id"]: finding["severity"] for finding in result.findings} == {LEAK: "error", ERROR: "warning"}
    assert result.report["unused_suppressions"] == [{"file": "a.toml", "line": 5, "reason": "known"}]
    assert result.status == 66 and "the rule at a.toml:5 has matched nothing (known)" in result.stderr


def test_halt_on_error_goes_by_the_rules(workspace, program):
    workspace.write("rules.toml", rule(f'id = "{ERROR}"'))
    result = workspace.run("--halt-on-error", "--suppress", "rules.toml", program)
    assert (result.status, result.ids) == (0, [LEAK])


def test_a_job_that_has_to_end_says_why_even_if_that_is_suppressed(workspace):
    workspace.write("rules.toml", rule('id = "*"'))
    result = workspace.run("--suppress", "rules.toml", workspace.build_body("MPI_Barrier(MPI_COMM_NULL);"))
    assert (result.status, result.ids) == (66, []) and "error[handle.null]" in result.stderr


@pytest.mark.parametrize("save", [
    lambda text: text.replace("\n", "\r\n"),
    lambda text: "\ufeff" + text,
    lambda text: "\n \n" + text.replace("\n", "\t\n\n"),
    lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n").rstrip(),
])
def test_a_file_as_people_save_it(workspace, program, save):
    workspace.write("rules.toml", save("# Known.\n" + rule('id = "rank.*"\nfunction = "solve_step"')))
    result = workspace.run("--suppress", "rules.toml", program)
    assert (result.status, result.ids, result.report["suppressed"][0]["suppression"]["reason"]) == (0, [LEAK], "known")


@pytest.mark.parametrize("text, complaint", [
    (rule('id = "leak.inof"'), "2: unknown id 'leak.inof'; did you mean 'leak.info'?"),
    (rule('id = "lek.*"'), "2: unknown id 'lek.*'; did you mean 'leak."),
    (rule('fucntion = "main"'), "2: unknown key 'fucntion'; did you mean 'function'?"),
    (rule('ID = "leak.info"'), "2: unknown key 'ID'; did you mean 'id'?"),
    (rule('id = "*"\nseverity = "warn"'), "3: unknown severity 'warn'; did you mean 'warning'?"),
    (rule("id = 3"), "2: id must be text"),
    (rule("id = leak.info"), "2: this is not TOML"),
    (rule(""), "1: the rule has no id, function, file or library"),
    ('\n[[suppress]]\nid = "leak.info"\n', "2: the rule has no reason"),
    ("[[supress]]\n", "1: unknown key 'supress'; did you mean 'suppress'?"),
    ('[suppress]\nid = "*"\n', "1: each rule begins with [[suppress]]"),
    ("version = 2\n", "1: the version is not 1"),
    (rule('id = "*"').encode("utf-16"), "1: this is not TOML in UTF-8"),
])
def test_a_mistake_in_the_file_is_told_before_the_job_starts(workspace, text, complaint):
    workspace.write("rules.toml", text)
    ran = execute(BIN / "mpiexec", "--suppress", "rules.toml", "echo", "started", cwd=workspace.folder)
    assert (ran.returncode, ran.stdout) == (2, "") and ran.stderr.startswith(f"mpiexec: rules.toml:{complaint}")


@pytest.mark.parametrize("path, complaint", [("absent.toml", "No such file"), ("/dev/zero", "larger than 16 MiB")])
def test_a_file_that_cannot_be_read(path, complaint):
    ran = execute(BIN / "mpiexec", "--suppress", path, "true")
    assert ran.returncode == 2 and f"the suppression file {path}" in ran.stderr and complaint in ran.stderr


EXPECTING = """int strictmpi_expect(const char *);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    for (int step = 0; step < 3; step++) {
      if (rank == 0) strictmpi_expect("rank.out-of-range");
      if (rank < %d) MPI_Send(NULL, 0, MPI_INT, 99, 0, MPI_COMM_WORLD);
    }
"""


@pytest.mark.parametrize("body, unexpected_on", [
    (EXPECTING % 1, []),
    (EXPECTING % 2, [[1]]),
    (EXPECTING % 1 + "if (rank == 0) MPI_Send(NULL, 0, MPI_INT, 98, 0, MPI_COMM_WORLD);", [[0]]),
    (EXPECTING % 1 + """if (rank == 1) strictmpi_expect("collective.op");
        MPI_Allreduce(MPI_IN_PLACE, &rank, 1, MPI_INT, rank ? MPI_SUM : MPI_MAX, MPI_COMM_WORLD);""", []),
])
def test_an_expectation_covers_one_finding_of_its_rank(workspace, body, unexpected_on):
    result = workspace.run("-n", 2, workspace.build_body(body))
    assert [finding["ranks"] for finding in result.findings] == unexpected_on
    assert result.status == (66 if unexpected_on else 0)
    assert result.report["suppressed"][0]["suppression"]["reason"] == "expected by the program"


def test_a_key_of_very_many_parts_is_refused_but_dots_in_texts_and_comments_are_free(workspace, program):
    dots = "." * 2000
    workspace.write("fine.toml", f"# {dots}\n" + rule(f'id = "*"\nfile = "\\"{dots}"\nsource = \'\'\'"{dots}\'\'\'\''))
    assert workspace.run("--suppress", "fine.toml", program).ids == [LEAK, ERROR]
    deep = workspace.write("deep.toml", "\n" + "a." * 200000 + "b = 1\n")
    ran = execute(BIN / "mpiexec", "--suppress", deep, program)
    assert (ran.returncode, ran.stderr) == (2, f"mpiexec: {deep}:2: keys have more than 1000 dots; rules need none\n")
