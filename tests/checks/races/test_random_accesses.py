"""Random runs of small puts and gets race exactly if a simple model of happens-before says so."""

import os
import random
from pathlib import Path

ORIGINS = 2
PROGRAMS = int(os.environ.get("RANDOM_PROGRAMS", 40))


def random_steps(chance):
    """The origins mostly take turns, and repeat an access with a flush. Now and then a step is left out."""
    steps = []
    actor = 0
    for _ in range(chance.randint(2, 6)):
        access = f"{chance.choice('pg')}{actor}{chance.randrange(2)}"
        for _ in range(chance.randint(1, 6)):
            steps += [access, f"{chance.choices('fl', [15, 1])[0]}{actor}0"]
        if chance.random() < 0.6:
            steps.insert(len(steps) - chance.choices([0, 1, 2], [8, 1, 1])[0], f"s{actor}{1 - actor}")
            actor = 1 - actor
    return [step for step in steps if chance.random() > 0.02]


def has_race(steps):
    complete = [set() for _ in range(ORIGINS)]
    earlier = []
    for number, (what, actor, where) in enumerate((step[0], int(step[1]), int(step[2])) for step in steps):
        if what == "s":
            complete[where] |= complete[actor]
        elif what in "fl":
            complete[actor] |= {each for each, kind, by, _ in earlier if by == actor and (what == "f" or kind == "g")}
        elif any(cell == where and "p" in kind + what and each not in complete[actor]
                 for each, kind, _, cell in earlier):
            return True
        else:
            earlier.append((number, what, actor, where))
    return False


def test_races_are_those_of_the_model(workspace):
    program = workspace.link(Path(__file__).parent / "accesses.c")
    verdicts = set()
    for seed in range(PROGRAMS):
        steps = random_steps(random.Random(seed))
        result = workspace.run("-n", ORIGINS + 1, program, *steps)
        assert set(result.ids) == ({"window.race"} if has_race(steps) else set()), (seed, steps, result.stderr)
        verdicts.add(has_race(steps))
    assert verdicts == {False, True}
