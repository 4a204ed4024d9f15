"""Reads errmsgs/: the wording of each finding, and its example programs."""

import textwrap
from dataclasses import dataclass
from pathlib import Path
from string import Formatter

from .kinds import Fields, TableError, read_toml

HEADERS = "#include <mpi.h>\n#include <stdio.h>\n#include <stdlib.h>\n\n"
MAIN = """int main(int argc, char **argv) {{
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
{body}  MPI_Finalize();
  return 0;
}}
"""
FORTRAN_MAIN = """program example
  use mpi_f08
  implicit none
  integer :: rank
{declarations}  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
{statements}  call MPI_Finalize()
end program
"""


def fortran_program(body: str) -> str:
    if "end program" in body:
        return body
    lines = textwrap.indent(body, "  ").splitlines(keepends=True)
    return FORTRAN_MAIN.format(
        declarations="".join(line for line in lines if "::" in line),
        statements="".join(line for line in lines if "::" not in line),
    )


def placeholders_of(template: str) -> list[str]:
    names = [name for _, name, _, _ in Formatter().parse(template) if name]
    return list(dict.fromkeys(names))


@dataclass(frozen=True)
class Entry:
    id: str
    severity: str
    is_misuse: bool
    # None if it depends on the argument at fault.
    error_class: str | None
    message: str
    section: str
    fix: str
    # The fix for a caller in Fortran or Python. Empty if `fix` suits that language too.
    fortran_fix: str
    python_fix: str
    role: str
    related: list[str]
    ranks: int
    # Each rank has a host of its own, and a cluster's launcher starts it.
    needs_hosts: bool
    # The finding is reported only with --pedantic, which is then among the options.
    is_pedantic: bool
    options: list[str]
    # For the compiler.
    flags: list[str]
    # False if AddressSanitizer would take the place of the check, or report the mistake itself.
    suits_sanitizers: bool
    # What the wrong program exits with.
    status: int
    # As Markdown names it: c, cpp, fortran or python.
    language: str
    definitions: str
    example: str

    @property
    def placeholders(self) -> list[str]:
        return placeholders_of(self.message)

    def program(self, *, fixed: bool) -> str:
        """An example is a diff: lines that start with - are the wrong program's, and with + the fixed one's."""

        def pick(diff: str) -> str:
            lines = diff.splitlines()
            return "".join(line[2:] + "\n" for line in lines if not line.startswith("-" if fixed else "+"))

        body = pick(self.example)
        if self.language == "python":
            return body
        if self.language == "fortran":
            return pick(self.definitions) + fortran_program(body)
        main = body if "int main(" in body else MAIN.format(body=textwrap.indent(body, "  "))
        return HEADERS + pick(self.definitions) + main


@dataclass(frozen=True)
class Unchecked:
    id: str
    text: str
    is_limit: bool


@dataclass(frozen=True)
class Catalogue:
    entries: list[Entry]
    classes: dict[str, str]
    roles: dict[str, str]
    phrases: dict[str, str]
    unchecked: list[Unchecked]


def make_entry(finding: str, fields: Fields, default_role: str) -> Entry:
    is_pedantic = fields.get("pedantic", False)
    try:
        return Entry(
            id=finding,
            severity=fields["severity"],
            is_misuse=fields.get("misuse", True),
            error_class=None if fields["class"] == "varies" else "MPI_ERR_" + fields["class"],
            message=fields["message"],
            section=fields["section"],
            fix=fields["fix"],
            fortran_fix=fields.get("fortran_fix", ""),
            python_fix=fields.get("python_fix", ""),
            role=fields.get("role", default_role),
            related=fields.get("related", []),
            ranks=fields.get("ranks", 1),
            needs_hosts=fields.get("hosts", False),
            is_pedantic=is_pedantic,
            options=fields.get("options", []) + (["--pedantic"] if is_pedantic else []),
            flags=fields.get("flags", []),
            suits_sanitizers=fields.get("sanitizers", True),
            status=fields.get("status", 66),
            language=fields.get("language", "c"),
            definitions=fields.get("definitions", ""),
            example=fields["example"],
        )
    except KeyError as error:
        raise TableError(f"the catalogue entry {finding} has no {error}") from error


def load_catalogue(folder: Path) -> Catalogue:
    general = read_toml(folder / "general.toml")
    entries = []
    for path in sorted(folder.glob("findings/*.toml")):
        family = read_toml(path)
        defaults = family.pop("DEFAULTS", {})
        for name, fields in family.items():
            if "definitions_of" in fields:
                fields["definitions"] = family[fields["definitions_of"]]["definitions"]
            entries.append(make_entry(f"{path.stem}.{name}", defaults | fields, general["roles"]["default"]))
    unchecked = [
        Unchecked(name, fields["text"], fields.get("limit", False))
        for name, fields in read_toml(folder / "unchecked.toml").items()
    ]
    return Catalogue(entries, general["classes"], general["roles"], general["phrases"], unchecked)
