from dataclasses import replace

import pytest
from errmsgs.examples import ENTRIES, check_fixed_program, check_wrong_program, run

each_entry = pytest.mark.parametrize("entry", ENTRIES.values(), ids=ENTRIES)
PEDANTIC_ENTRIES = {name: entry for name, entry in ENTRIES.items() if entry.is_pedantic}


@each_entry
def test_wrong_program(workspace, entry):
    check_wrong_program(workspace, entry)


@each_entry
def test_fixed_program(workspace, entry):
    check_fixed_program(workspace, entry)


@pytest.mark.parametrize("entry", PEDANTIC_ENTRIES.values(), ids=PEDANTIC_ENTRIES)
def test_pedantic_finding_is_silent_by_default(workspace, entry):
    run(workspace, replace(entry, options=[]), entry.program(fixed=False)).assert_clean()
