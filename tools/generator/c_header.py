"""Writes an ABI's mpi.h."""

from pathlib import Path
from string import Template

from . import openmpi
from .kinds import NOTICE, Fields, read_toml
from .table import Function


def definition(name: str, c_type: str, value: int | str) -> str:
    if isinstance(value, str):
        return f"#define {name} {value}"
    if c_type == "int":
        return f"#define {name} {value if value >= 0 else f'({value})'}"
    return f"#define {name} (({c_type}){value:#x})"


def mpi_header(abi: Path, functions: list[Function]) -> str:
    groups = [
        "\n".join(definition(name, c_type, value) for name, value in constants.items())
        for c_type, constants in read_toml(abi / "constants.toml").items()
    ]
    groups.append("\n".join(openmpi.c_definitions(openmpi.predefined_handles(abi))))
    prototypes = ["\n".join(function.signature(prefix, str) + ";" for function in functions) for prefix in ("", "P")]
    return Template((abi.parent / "include/mpi.h.in").read_text()).substitute(
        abi=abi.name,
        types=(abi / "types.h.in").read_text(),
        constants="\n\n".join(filter(None, groups)),
        prototypes="\n\n".join(prototypes),
    )


def all_constants(abi: Path) -> dict[str, Fields]:
    """With any that mpi.h leaves out."""
    groups: dict[str, Fields] = {}
    for path in sorted(abi.glob("*constants.toml")):
        for c_type, constants in read_toml(path).items():
            groups.setdefault(c_type, {}).update(constants)
    return groups


def datatype_constants(abi: Path) -> str:
    addresses = [each for each in openmpi.distinct(openmpi.predefined_handles(abi)) if each.c_type == "MPI_Datatype"]
    numbers = all_constants(abi).get("MPI_Datatype", {})
    values = {name: f"static_cast<int>({value:#x})" for name, value in numbers.items() if isinstance(value, int)}
    values |= {each.name: each.symbol for each in addresses}
    rows = "".join(f'    {{"{name}", {value}}},\n' for name, value in values.items() if name != "MPI_DATATYPE_NULL")
    return f"""{NOTICE}#pragma once

#include <mpi.h>

#include <utility>

inline constexpr std::pair<const char*, {"const void*" if addresses else "int"}> kDatatypeConstants[] = {{
{rows}}};
"""
