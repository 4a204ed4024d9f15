"""Writes what the catalogue says to people: the table behind `strictmpi explain`, and the manual's page.

Usage, from tools/: python3 -m generator.explanations > ../docs/catalogue.md
"""

import itertools
import shlex
from pathlib import Path

from .catalogue import Catalogue, Entry, load_catalogue
from .catalogue_code import literal
from .kinds import NOTICE

INTRODUCTION = """# Catalogue

Every finding, with the section of the MPI 5.0 standard that it rests on. `strictmpi explain ID` adds a wrong and a
fixed program. This page is generated from `errmsgs/`.
"""


def summary(entry: Entry) -> str:
    return entry.message.format_map({name: f"<{name}>" for name in entry.placeholders})


def row(entry: Entry) -> str:
    commands = [["mpicc", *entry.flags]] if entry.flags else []
    launcher = ["mpiexec.hydra", "-hosts", "first,second"] if entry.needs_hosts else ["mpiexec"]
    commands.append([*launcher, "-n", str(entry.ranks), *entry.options])
    fields = [entry.id, entry.severity, entry.error_class or "", summary(entry), entry.section, entry.fix]
    fields.append(", ".join(map(shlex.join, commands)))
    fields.append(entry.language)
    fields += [entry.program(fixed=False), entry.program(fixed=True).replace(" // here", "")]
    return f"    {{{', '.join(map(literal, fields))}}},\n"


def source(catalogue: Catalogue) -> str:
    return f"""{NOTICE}#include "reports/explanations.h"

namespace strictmpi::reports {{

static constexpr Explanation kExplanations[] = {{
{"".join(map(row, catalogue.entries))}}};

std::span<const Explanation> explanations() {{ return kExplanations; }}

}}  // namespace strictmpi::reports
"""


def manual_row(entry: Entry) -> str:
    message = entry.message.format_map({name: f"*{name}*" for name in entry.placeholders})
    severity = f"{entry.severity}, with `--pedantic`" if entry.is_pedantic else entry.severity
    cells = [f"`{entry.id}`", severity, message.replace("**", "* *"), entry.fix, entry.section]
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |\n"


def manual(catalogue: Catalogue) -> str:
    text = INTRODUCTION
    for family, entries in itertools.groupby(catalogue.entries, lambda entry: entry.id.partition(".")[0]):
        text += f"\n## {family}\n\n| Id | Severity | Message | Fix | Section |\n|---|---|---|---|---|\n"
        text += "".join(map(manual_row, entries))
    text += "\n## What can go unchecked\n\n| Id | Not checked | Is a limit |\n|---|---|---|\n"
    for kind in catalogue.unchecked:
        text += f"| `{kind.id}` | {kind.text} | {'Yes' if kind.is_limit else 'No'} |\n"
    return text


if __name__ == "__main__":
    print(manual(load_catalogue(Path(__file__).resolve().parents[2] / "errmsgs")), end="")
