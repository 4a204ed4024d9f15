"""The list of the standard's rules agrees with the catalogue and the manual."""

import pytest
from conftest import ROOT
from errmsgs.examples import CATALOGUE
from generator.kinds import TableError
from generator.rules import Rule, load_rules, manual

FILE = load_rules(ROOT / "errmsgs/rules.toml")
NAMED = {finding for rule in FILE.rules for finding in rule.findings}
FINDINGS = {entry.id for entry in CATALOGUE}


def test_each_finding_that_a_rule_names_exists():
    assert NAMED - FINDINGS == set()


def test_each_finding_has_a_rule():
    assert FINDINGS - NAMED == set(FILE.without_rule)


def test_pedantic_findings_belong_to_pedantic_rules():
    of_other_rules = {finding for rule in FILE.rules if not rule.pedantic for finding in rule.findings}
    assert {entry.id for entry in CATALOGUE if entry.is_pedantic} == NAMED - of_other_rules


def test_each_chapter_is_covered():
    assert list(FILE.chapters) == [str(number) for number in range(1, 21)]
    assert {rule.chapter for rule in FILE.rules} == FILE.chapters.keys() - {"1", "18"}


@pytest.mark.parametrize("fields", [{}, {"findings": ["buffer.null"], "undecidable": "Luck."}, {"pedantic": "Usual."}])
def test_a_rule_is_in_exactly_one_state(fields):
    with pytest.raises(TableError, match="section 3.2"):
        Rule("3.2", "A rule.", **fields)


def test_the_manuals_page_is_up_to_date():
    how = "in tools/, run: python3 -m generator.rules > ../docs/rules.md"
    assert (ROOT / "docs/rules.md").read_text() == manual(FILE), how
