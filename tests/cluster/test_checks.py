"""The catalogue's mistakes between ranks are found as well between hosts."""

import pytest
from conftest import without_sanitizers
from errmsgs.examples import ENTRIES, check_fixed_program, check_wrong_program

BETWEEN_RANKS = {name: entry for name, entry in ENTRIES.items() if entry.ranks > 1 and "--explore" not in entry.options}
# Two hosts can have different files at one path, so their separate opens are not compared.
del BETWEEN_RANKS["file.not-unique"], BETWEEN_RANKS["file.separate-opens"]


@without_sanitizers
@pytest.mark.parametrize("entry", BETWEEN_RANKS.values(), ids=BETWEEN_RANKS)
def test_the_catalogue(cluster, entry):
    check_wrong_program(cluster, entry)
    check_fixed_program(cluster, entry)
