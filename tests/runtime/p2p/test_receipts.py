"""Whether a message gets a receipt or a reply, its sender learns of the match exactly once."""

from pathlib import Path

import pytest

SOURCE = Path(__file__).parent / "receipts.c"


# A deadlock is found only if each rank has counted all the receipts that the others have given it.
@pytest.mark.parametrize("ending, ids", [("clean", []), ("lost", ["message.lost"]), ("cycle", ["deadlock.cycle"])])
def test_only_the_ending_has_a_finding(workspace, ending, ids):
    program = workspace.link(SOURCE)
    for seed in range(4):
        result = workspace.run("-n", 2 + seed % 2, program, seed, ending)
        assert result.ids == ids, (seed, result.stderr)
        assert [finding["count"] for finding in result.findings] == [1] * len(ids), result.stderr
        assert result.status == (66 if ids else 0), result.stderr
