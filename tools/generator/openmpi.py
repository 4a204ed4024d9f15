"""Writes what Open MPI's ABI exports besides MPI's functions: predefined handles, and its Fortran modules' symbols."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .kinds import NOTICE, read_toml

# The bytes of each type that MPI_Sizeof has procedures for.
SIZES = {
    "character": 1, "logical": 4, "int8": 1, "int16": 2, "int32": 4, "int64": 8, "real32": 4, "real64": 8,
    "real128": 16, "complex32": 8, "complex64": 16, "complex128": 32,
}
RANKS = ["scalar", *(f"r{rank}" for rank in range(1, 16))]
# Version 4 declares the handles' types in the first module, and version 5 in the second.
TYPE_MODULES = ["mpi_f08_types", "mpi_types"]


@dataclass(frozen=True)
class Handle:
    name: str
    c_type: str
    symbol: str
    bytes: int
    fortran_number: int


def predefined_handles(abi: Path) -> list[Handle]:
    """Is empty for an ABI whose handles are numbers."""
    handles = []
    for path in abi.glob("handles.toml"):
        for c_type, entries in read_toml(path).items():
            size = entries.pop("bytes")
            handles += [Handle(name, c_type, symbol, size, number) for name, (symbol, number) in entries.items()]
    return handles


def distinct(handles: list[Handle]) -> list[Handle]:
    """Each with its first name."""
    by_symbol: dict[str, Handle] = {}
    for handle in handles:
        by_symbol.setdefault(handle.symbol, handle)
    return list(by_symbol.values())


def c_definitions(handles: list[Handle]) -> Iterator[str]:
    for handle in distinct(handles):
        yield f'extern __attribute__((visibility("default"))) char {handle.symbol}[{handle.bytes}];'
    for handle in handles:
        yield f"#define {handle.name} (({handle.c_type})(void*){handle.symbol})"


def objects(handles: list[Handle]) -> str:
    definitions = "".join(f"alignas(16) char {each.symbol}[{each.bytes}];\n" for each in distinct(handles))
    return f"{NOTICE}#include <mpi.h>\n\n{definitions}"


def tables_by_number(handles: list[Handle]) -> str:
    symbols: dict[str, dict[int, str]] = {}
    for handle in handles:
        symbols.setdefault(handle.c_type, {})[handle.fortran_number] = handle.symbol
    tables = ""
    for c_type, by_number in symbols.items():
        row = ", ".join(by_number[number] for number in range(len(by_number)))
        tables += f"inline constexpr const void* k{c_type}Handles[] = {{{row}}};\n"
        tables += f"template <>\ninline constexpr Handles kHandlesByNumber<{c_type}> = k{c_type}Handles;\n"
    return f"""{NOTICE}#pragma once

#include <mpi.h>

#include <span>

namespace strictmpi::api {{

using Handles = std::span<const void* const>;

template <class Raw>
inline constexpr Handles kHandlesByNumber;
{tables}
}}  // namespace strictmpi::api
"""


def alias(name: str, original: str) -> str:
    return f"STRICTMPI_ALIAS({name}, {original});\n"


def handle_types(handles: list[Handle]) -> list[str]:
    return sorted({handle.c_type.removeprefix("MPI_").lower() for handle in handles})


def module_symbols(handles: list[Handle]) -> Iterator[str]:
    for handle in handles:
        name = handle.name.lower()
        for symbol in (f"__mpi_f08_types_MOD_{name}", f"ompi_f08_{name.removesuffix('_t')}"):
            yield f"int {symbol} = {handle.fortran_number};\n"
    for module in TYPE_MODULES:
        for each in handle_types(handles):
            yield f"STRICTMPI_COMPARISONS(__{module}_MOD_ompi_{each}_op_eq, __{module}_MOD_ompi_{each}_op_ne)\n"
    for each, size in SIZES.items():
        yield f"STRICTMPI_SIZEOF(strictmpi_sizeof_{each}, {size})\n"
        for rank in RANKS:
            yield "".join(alias(f"{p}mpi_sizeof_{each}_{rank}_", f"strictmpi_sizeof_{each}") for p in ("", "p"))


def fortran_source(handles: list[Handle]) -> str:
    return f"""{NOTICE}#include "api/fortran/module_procedures.h"

#pragma GCC visibility push(default)
extern "C" {{
{"".join(module_symbols(handles))}}}
#pragma GCC visibility pop
"""


def type_modules(handles: list[Handle]) -> str:
    """For the tables that gfortran makes of each type, which a program needs to pass a handle as CLASS(*)."""
    components = {each: "MPI_VAL" for each in handle_types(handles)} | {"status": "fields(6)"}
    types = "".join(f"  type, bind(C) :: MPI_{each}\n    integer(c_int) :: {text}\n  end type\n"
                    for each, text in components.items())
    return "".join(f"module {module}\n  use iso_c_binding, only: c_int\n{types}end module\n" for module in TYPE_MODULES)
