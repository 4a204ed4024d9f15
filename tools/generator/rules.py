"""Reads errmsgs/rules.toml, and writes the manual's page on which of the standard's rules are checked.

Usage, from tools/: python3 -m generator.rules > ../docs/rules.md
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .kinds import TableError, read_toml

INTRODUCTION = """# The standard's rules

StrictMPI checks {checked} of the {all} rules that MPI 5.0 sets for programs, which is {share:.0%}. This page lists
[the {pedantic} of them that need `--pedantic`](#pedantic), [the rules that no run can decide](#undecidable), and
[how the rest are reported](#checked).

A rule is a statement that something is erroneous, must hold or may not be done. The list is model-written from the text
of each chapter, so it can have gaps, and another reader would split the rules differently. A checked rule can still
have the limits that [Checks](checks.md) describes. This page is generated from `errmsgs/rules.toml`.
"""


@dataclass(frozen=True)
class Rule:
    section: str
    text: str
    findings: list[str] = field(default_factory=list)
    undecidable: str = ""
    refused: str = ""
    pedantic: str = ""

    def __post_init__(self) -> None:
        if sum(map(bool, (self.findings, self.refused, self.undecidable))) != 1:
            raise TableError(f"section {self.section}: give one of findings, refused and undecidable")
        if self.pedantic and not self.findings:
            raise TableError(f"section {self.section}: a pedantic rule needs findings")

    @property
    def report(self) -> str:
        return self.refused or ", ".join(f"`{each}`" for each in self.findings)

    @property
    def chapter(self) -> str:
        return self.section.partition(".")[0]


@dataclass(frozen=True)
class RuleFile:
    chapters: dict[str, str]
    rules: list[Rule]
    without_rule: list[str]


def load_rules(path: Path) -> RuleFile:
    content: dict[str, Any] = read_toml(path)
    return RuleFile(content["chapters"], [Rule(**fields) for fields in content["rule"]], content["without_rule"])


def counts(rules: list[Rule]) -> tuple[int, int, int]:
    """How many rules are checked by default, checked with --pedantic and undecidable."""
    pedantic = sum(bool(rule.pedantic) for rule in rules)
    undecidable = sum(bool(rule.undecidable) for rule in rules)
    return len(rules) - pedantic - undecidable, pedantic, undecidable


def table(headings: list[str], rows: list[list[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n" + "".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |\n" for line in lines)


def section(title: str, headings: list[str], rules: list[tuple[Rule, list[str]]]) -> str:
    rows = [[rule.section, rule.text, *cells] for rule, cells in rules if all(cells)]
    return f"\n## {title}\n" + table(["Section", "Rule", *headings], rows)


def manual(file: RuleFile) -> str:
    by_default, pedantic, _ = counts(file.rules)
    checked = by_default + pedantic
    text = INTRODUCTION.format(checked=checked, all=len(file.rules), pedantic=pedantic, share=checked / len(file.rules))
    chapters = []
    for number, title in file.chapters.items():
        own = [rule for rule in file.rules if rule.chapter == number]
        chapters.append([f"{number}. {title}", *map(str, counts(own))])
    text += table(["Chapter", "Checked", "Pedantic", "Undecidable"], chapters)
    on_request = [(rule, [rule.report, rule.pedantic]) for rule in file.rules]
    text += section("Pedantic", ["Findings", "Why it needs the option"], on_request)
    text += section("Undecidable", ["Why"], [(rule, [rule.undecidable]) for rule in file.rules])
    return text + section("Checked", ["Findings"], [(rule, [rule.report]) for rule in file.rules if not rule.pedantic])


if __name__ == "__main__":
    print(manual(load_rules(Path(__file__).resolve().parents[2] / "errmsgs/rules.toml")), end="")
