"""SARIF, JUnit, GitHub's annotations and the HTML page."""

import json
import os
import re
from html.parser import HTMLParser
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from conftest import HAS_SANITIZERS, Workspace, execute, without_sanitizers

# Markup for each format, a line break, an escape, a character that XML forbids, and invalid UTF-8.
HOSTILE_NAME = r'"</script><img src=x onerror=alert(1)>]]>&{0}[a](1)\n::error::\033[2J\xef\xbf\xbf\xff"'
HOSTILE_FOLDER = "src <b>,%41:#"

SOURCE = """#include <mpi.h>
int main(void) {
  int rank, value = 0;
  MPI_Comm comm;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Comm_set_name(comm, %s);
  if (rank == 2) MPI_Free_mem(0);
  if (rank == 0) MPI_Send(&value, 1, MPI_INT, 1, 0, comm); /* <script>alert(2)</script> \x1b[2J */
  if (rank == 1) MPI_Recv(&(float){0}, 1, MPI_FLOAT, 0, 0, comm, MPI_STATUS_IGNORE);
  if (rank < 2) MPI_Recv(&value, 1, MPI_INT, 1 - rank, 0, comm, MPI_STATUS_IGNORE);
  if (rank == 2) for (;;) MPI_Wtime();
}
""" % HOSTILE_NAME


def run_sample(workspace, source):
    workspace.write(".git/HEAD", "")
    program = workspace.compile(workspace.write(f"{HOSTILE_FOLDER}/sample.c", source))
    outputs = [f"--report=report.{extension}" for extension in ("sarif", "xml", "html")]
    return workspace.run("-n", 3, "--annotate", "github", *outputs, program)


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("sample"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GITHUB_WORKSPACE", str(workspace.folder))
        result = run_sample(workspace, SOURCE)
    assert result.ids == ["deadlock.cycle", "memory.free-null", "type.mismatch"]
    return workspace.folder, result


def sarif_results(folder):
    [run] = json.loads((folder / "report.sarif").read_text())["runs"]
    return run, {result["ruleId"]: result for result in run["results"]}


def test_sarif_has_rules_relative_paths_and_related_locations(sample):
    folder, _ = sample
    run, results = sarif_results(folder)
    mismatch = results["type.mismatch"]
    rule = run["tool"]["driver"]["rules"][mismatch["ruleIndex"]]
    assert rule["id"] == "type.mismatch" and "```c" in rule["help"]["markdown"] and rule["fullDescription"]["text"]

    place = mismatch["locations"][0]["physicalLocation"]
    assert re.fullmatch(r"[\w%/.]+", place["artifactLocation"]["uri"])
    root = run["originalUriBaseIds"][place["artifactLocation"]["uriBaseId"]]["uri"]
    assert unquote(root + place["artifactLocation"]["uri"]) == f"file://{folder}/{HOSTILE_FOLDER}/sample.c"
    assert (place["region"]["startLine"], mismatch["level"]) == (11, "error")

    sent = mismatch["relatedLocations"][1]
    assert sent["physicalLocation"]["region"]["startLine"] == 10
    assert f"[sent by rank 0]({sent['id']})" in mismatch["message"]["text"]
    assert "{{0}}[a] (1)" in sent["message"]["text"]


def test_fingerprints_survive_moved_lines_and_another_checkout(sample, workspace):
    def fingerprints(folder):
        return {name: result["partialFingerprints"] for name, result in sarif_results(folder)[1].items()}

    run_sample(workspace, "// A new comment.\n\n" + SOURCE.replace("  if", "\tif").replace("\n", "\r\n"))
    assert fingerprints(workspace.folder) == fingerprints(sample[0])
    assert len({str(each) for each in fingerprints(sample[0]).values()}) == 3


def test_junit_fails_the_findings_that_reach_fail_on(sample):
    [suite] = ElementTree.parse(sample[0] / "report.xml").getroot()
    assert (suite.get("tests"), suite.get("failures"), suite.get("errors")) == ("4", "2", "0")
    [case] = suite.findall("testcase[@classname='strictmpi.type.mismatch']")
    assert case.get("name") == f"type.mismatch at {HOSTILE_FOLDER}/sample.c:11"
    assert "</script><img src=x" in case.find("failure").text


def test_a_clean_job_is_a_passing_test_and_a_failed_one_is_not(workspace):
    for command, children in ((str(workspace.build_body("")), []), ("true", ["skipped"]), ("false", ["error"])):
        workspace.run("--report", "report.xml", "--label", f"test of {command}", command)
        [[case]] = ElementTree.parse(workspace.folder / "report.xml").getroot()
        # What went unchecked is in system-out, and a build with sanitizers does not track the heap.
        verdicts = [child.tag for child in case if not (HAS_SANITIZERS and child.tag == "system-out")]
        assert (case.get("name"), verdicts) == (f"test of {command}", children)


def test_annotations_are_one_line_each(sample):
    lines = sorted(sample[1].stdout.splitlines())
    assert [line.split("::")[1] for line in lines] == [
        "error file=src <b>%2C%2541%3A#/sample.c,line=11,title=type.mismatch",
        "error file=src <b>%2C%2541%3A#/sample.c,line=12,title=deadlock.cycle",
        "warning file=src <b>%2C%2541%3A#/sample.c,line=9,title=memory.free-null",
    ]


def test_no_text_format_has_a_control_character_or_invalid_utf8(sample):
    folder, result = sample
    texts = [(folder / f"report.{extension}").read_text("utf-8") for extension in ("xml", "html")]
    for text in (*texts, result.stdout, result.stderr):
        assert not re.search("[\0-\x08\x0b-\x1f\uffff]|^::error::", text, re.MULTILINE)


class Page(HTMLParser):
    """The page as Chromium has it, once its script has run."""

    def __init__(self, folder, fragment=""):
        super().__init__()
        self.elements = []
        flags = ["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking",
                 "--disable-component-update", f"--user-data-dir={folder}/profile", "--dump-dom"]
        flags += ["--no-sandbox"] if os.geteuid() == 0 else []
        ran = execute("chromium", *flags, f"{(folder / 'report.html').as_uri()}#{fragment}")
        assert "</html>" in ran.stdout, ran.stderr
        self.feed(ran.stdout)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def count(self, tag, classes=None):
        return sum(name == tag and classes in (None, each.get("class")) for name, each in self.elements)

    def shown_ids(self):
        return sorted(each["data-id"] for tag, each in self.elements if tag == "article" and "hidden" not in each)


@without_sanitizers
def test_the_page_stands_alone_and_has_its_figures(sample):
    page = Page(sample[0])
    assert page.shown_ids() == sample[1].ids
    assert (page.count("script"), page.count("img"), page.count("b")) == (1, 0, 0)
    assert not any({"src", "href"} & attributes.keys() for _, attributes in page.elements)
    assert (page.count("svg", "wait-graph"), page.count("circle"), page.count("path", "arrow")) == (1, 2, 2)
    # The message is in the timelines of both the mismatch and the deadlock.
    assert (page.count("svg", "timeline"), page.count("path", "arrow message")) == (2, 2)
    assert page.count("span", "line hit") == 4


@without_sanitizers
@pytest.mark.parametrize("fragment, shown", [
    ("severity=warning", ["memory.free-null"]),
    ("id=type.mismatch", ["type.mismatch"]),
    ("rank=0", ["deadlock.cycle", "type.mismatch"]),
    ("rank=2&severity=error", []),
])
def test_the_pages_filters(sample, fragment, shown):
    assert Page(sample[0], fragment).shown_ids() == shown
