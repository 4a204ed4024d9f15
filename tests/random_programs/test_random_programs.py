"""Random programs, on more ranks than there are cores and with random delays. RANDOM_PROGRAMS says how many of each."""

import os
from pathlib import Path

import pytest
from conftest import Workspace
from random_programs.mistakes import MISTAKES
from random_programs.scripts import Script

DELAYED_EVERY = 1 if "RANDOM_PROGRAMS" in os.environ else 3
each_seed = pytest.mark.parametrize("seed", range(int(os.environ.get("RANDOM_PROGRAMS", 3 * len(MISTAKES)))))


@pytest.fixture(scope="module")
def interpreter(tmp_path_factory):
    source = Path(__file__).with_name("interpreter.c")
    return Workspace(tmp_path_factory.mktemp("interpreter")).link(source, "-Wall", "-Werror")


def verdict_of(result):
    def place_of(location):
        return location["role"], location["ranks"], [frame["line"] for frame in location["stack"]]

    def places_of(finding):
        """Whether a test or the wait after it completes a request is one of the program's free choices."""
        return sorted(place_of(location) for location in finding["locations"] if location["role"] != "completed")

    findings = [(each["id"], each["ranks"], each["count"], places_of(each)) for each in result.findings]
    return result.status, sorted(findings)


def run(workspace, interpreter, script, seed):
    """A second run, with delays at every call and ranks that are stopped at random, must have the same verdict."""
    path = workspace.folder / "script.txt"
    path.write_text(script.text())
    command = ["-n", script.size, "--timeout", 60, "--grace", 30, interpreter, path]
    result = workspace.run(*command)
    if seed % DELAYED_EVERY == 0:
        delayed = workspace.run(*command, seed)
        assert verdict_of(delayed) == verdict_of(result), result.stderr + delayed.stderr
    return result


@each_seed
def test_a_correct_program_gets_no_finding(workspace, interpreter, seed):
    script = Script(f"correct {seed}")
    script.add_events()
    script.add_events()
    run(workspace, interpreter, script, seed).assert_clean()


@each_seed
def test_a_planted_mistake_gets_its_finding_and_no_other(workspace, interpreter, seed):
    script = Script(f"wrong {seed}")
    script.add_events()
    ids, culprit = MISTAKES[seed % len(MISTAKES)](script)
    script.add_events()
    result = run(workspace, interpreter, script, seed)
    assert len(result.ids) == 1 and result.ids[0] in ids, result.stderr
    shown = [rank for location in result.findings[0]["locations"] if location["stack"] for rank in location["ranks"]]
    assert culprit in shown and result.status != 0, result.stderr
