"""A repeated MPI_Send returns before it is matched, and dependence on buffering is found all the same."""

import os
import random
from pathlib import Path

SOURCE = Path(__file__).parent / "deferred_sends.c"
PROGRAMS = int(os.environ.get("RANDOM_PROGRAMS", 40))


def random_steps(chance):
    """The ranks mostly answer each other. Some wait before a call, and in some scripts two sends cross."""
    steps = []
    sender = 0
    has_long_waits = chance.random() < 0.3
    for _ in range(300):
        sender = 1 - sender if chance.random() < 0.8 else sender
        for call in (f"s{sender}", f"r{1 - sender}"):
            wait = chance.choices(["", "w", "W"], [200, 10, has_long_waits])[0]
            steps += [wait + call[1], call] if wait else [call]
    if chance.random() < 0.5:
        after = chance.choice([index for index, step in enumerate(steps) if step[0] == "r"][20:]) + 1
        steps[after:after] = ["s0", "s1", "r0", "r1"]
    return steps


def hangs_without_buffering(steps):
    calls = [[step[0] for step in steps if step in (f"s{rank}", f"r{rank}")] for rank in range(2)]
    return any(first == second for first, second in zip(*calls))


def test_dependence_on_buffering_is_that_of_the_model(workspace):
    program = workspace.link(SOURCE)
    [send_line] = [number for number, code in enumerate(SOURCE.read_text().splitlines(), 1) if "MPI_Send" in code]
    verdicts = set()
    for seed in range(PROGRAMS):
        steps = random_steps(random.Random(seed))
        result = workspace.run("-n", 2, program, *steps)
        assert result.ids == (["deadlock.buffering"] if hangs_without_buffering(steps) else []), (seed, result.stderr)
        for finding in result.findings:
            assert {location["stack"][0]["line"] for location in finding["locations"]} == {send_line}, result.stderr
        verdicts.add(hangs_without_buffering(steps))
    assert verdicts == {False, True}


def test_a_repeated_send_that_nobody_receives_is_lost(workspace):
    result = workspace.run("-n", 2, workspace.link(SOURCE), *["s0", "r1"] * 20, "s0")
    assert result.ids == ["message.lost"], result.stderr
