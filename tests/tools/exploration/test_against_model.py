"""Exploration finds the outcomes that brute force does, and no other. RANDOM_PROGRAMS says for how many programs."""

import os
import random
from pathlib import Path

import pytest
from conftest import Workspace
from order_model import ANY, COLLECTIVES, Model, Step

MOST_OUTCOMES = 24 if "RANDOM_PROGRAMS" in os.environ else 8


@pytest.fixture(scope="module")
def observer(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("observer")).link(Path(__file__).with_name("observer.c"), "-Werror")


def add_message(program, generator, value):
    """Most messages go to rank 0, so that they compete."""
    receiver = generator.choice([0, 0, 0, 1])
    sender = generator.choice([rank for rank in range(len(program)) if rank != receiver])
    tag = generator.choice([0, 0, 0, 1])
    program[sender].append(Step(generator.choice(["send", "ssend", "bsend", "isend", "issend"]), receiver, tag, value))
    receive = generator.choice(["recv", "recv", "irecv", "irecv", "probe", "iprobe"])
    program[receiver].append(Step(receive, generator.choice([ANY, ANY, sender]), generator.choice([tag, tag, ANY])))
    if receive != "irecv" and generator.random() < 0.2:
        program[receiver].append(Step("answer", tag=2, value=-value))
        program[sender].append(Step("recv", receiver, 2))


def add_completions(steps, generator):
    starts = [index for index, step in enumerate(steps) if step.action in ("isend", "issend", "irecv")]
    if starts and generator.random() < 0.7:
        action = generator.choice(["waitany", "waitsome", "testall"])
        steps.insert(generator.randint(generator.choice(starts) + 1, len(steps)), Step(action))
    if starts:
        steps.append(Step("waitall"))


def random_program(generator):
    program = [[] for _ in range(generator.choice([3, 3, 4]))]
    kinds = generator.choice([["message"], ["message"] * 4 + ["collective"], ["message", "counter"]])
    for value in range(1, generator.randint(4, 6)):
        kind = generator.choice(kinds)
        if kind == "message":
            add_message(program, generator, value)
        elif kind == "counter":
            generator.choice(program).append(Step(generator.choice(["fetch", "lock"])))
        else:
            collective = Step(generator.choice(COLLECTIVES), generator.randrange(len(program)))
            for steps in program:
                steps.append(collective)
    for steps in program:
        add_completions(steps, generator)
    return program


def model_with_choices(seed):
    """Every fourth program can deadlock."""
    generator = random.Random(seed)
    while True:
        model = Model(random_program(generator))
        if 2 <= len(model.outcomes) <= MOST_OUTCOMES and model.can_deadlock == (seed % 4 == 3):
            return model


def outcome_of(line):
    return tuple(tuple(map(int, observed.split())) for observed in line.split(","))


@pytest.mark.parametrize("seed", range(int(os.environ.get("RANDOM_PROGRAMS", 16))))
def test_the_outcomes_are_those_of_the_model(workspace, observer, seed):
    model = model_with_choices(seed)
    lines = [" ".join(map(str, (rank, *step))) for rank, steps in enumerate(model.program) for step in steps]
    script = workspace.write("script.txt", "\n".join(lines))
    log = workspace.write("outcomes.txt", "")
    result = workspace.run("-n", len(model.program), "--explore", 1000, observer, script, log)
    outcomes = set(map(outcome_of, log.read_text().splitlines()))
    context = f"{lines}\n{result.stderr}"

    assert outcomes <= model.outcomes, context
    if model.can_deadlock:
        assert result.status == 66 and all(each.startswith("deadlock.") for each in result.ids), context
    else:
        assert (result.status, result.ids, model.outcomes - outcomes) == (0, [], set()), context
        assert result.exploration["complete"], context
