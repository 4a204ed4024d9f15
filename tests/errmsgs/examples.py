"""A wrong program gives exactly its finding, at its line, and the fixed program gives none."""

from dataclasses import replace

import pytest
from conftest import HAS_SANITIZERS, ROOT
from generator.catalogue import load_catalogue

CATALOGUE = load_catalogue(ROOT / "errmsgs").entries
ENTRIES = {entry.id: entry for entry in CATALOGUE if not entry.needs_hosts and entry.language != "python"}
PYTHON_ENTRIES = {entry.id: entry for entry in CATALOGUE if entry.language == "python"}
CLUSTER_ENTRIES = {entry.id: entry for entry in CATALOGUE if entry.needs_hosts}


def variant(name, finding, example, ranks=1, says=(), marks=(), **fields):
    """A further form of a mistake, written as the catalogue's examples are. The report has each text of `says`."""
    entry = replace(ENTRIES[finding], example=example, ranks=ranks, **fields)
    return pytest.param(entry, says, id=name, marks=marks)


def check_variant(workspace, entry, says):
    report = check_wrong_program(workspace, entry).stderr
    for text in says:
        assert text in report, report
    check_fixed_program(workspace, entry)


def suffix_of(entry):
    return {"fortran": ".f90", "cpp": ".cpp"}.get(entry.language, ".c")


def lines_marked(text, mark):
    comments = (f"// {mark}", f"! {mark}", f"# {mark}")
    return [number for number, code in enumerate(text.splitlines(), 1) if code.endswith(comments)]


def run(workspace, entry, text):
    if HAS_SANITIZERS and not entry.suits_sanitizers:
        pytest.skip("the build has sanitizers")
    program = workspace.build(text, *entry.flags, suffix=suffix_of(entry))
    return workspace.run("-n", entry.ranks, "--fail-on", "warning", *entry.options, program)


def check_wrong_program(workspace, entry):
    text = entry.program(fixed=False)
    [line] = lines_marked(text, "here")
    result = run(workspace, entry, text)

    assert result.ids == [entry.id], result.stderr
    [finding] = result.findings
    assert finding["severity"] == entry.severity, finding
    assert entry.error_class in (None, finding["mpi_class"]), finding
    assert finding["locations"][0]["stack"][0]["line"] == line, result.stderr
    assert f"program{suffix_of(entry)}:{line}\n" in result.stderr, result.stderr
    assert result.status == entry.status, result.status
    others = set(lines_marked(text, "and here"))
    shown = {location["stack"][0]["line"] for location in finding["locations"] if location["stack"]}
    assert others <= shown, result.stderr
    return result


def check_fixed_program(workspace, entry):
    run(workspace, entry, entry.program(fixed=True)).assert_clean()
