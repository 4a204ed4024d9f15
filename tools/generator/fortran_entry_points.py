"""Writes the Fortran library's entry points, which convert their arguments and call those of C."""

from collections.abc import Iterator

from .c_header import NOTICE
from .fortran import Passings, Procedure
from .table import Function, raw_name


def symbols(procedure: Procedure, abi: str) -> Iterator[str]:
    """As gfortran spells them. The first is the profiling name."""
    name = procedure.function.name.lower()
    names = [name + procedure.suffix]
    if any(argument.has_cptr_form for argument in procedure.arguments):
        names.append(name + "_cptr")
    if abi == "mpich" and procedure.function.is_twin:
        names.append(name.removesuffix("_c") + procedure.suffix + "_large")
    for each in names:
        yield from (f"p{each}_", f"{each}_")
        if abi == "mpich" and procedure.is_f08:
            yield each.replace("mpi_", "pmpir_", 1) + "_"


def definition(procedure: Procedure) -> str:
    """All but its name."""
    function = procedure.function
    parameters = [f"void* {raw_name(argument.name)}" for argument in procedure.arguments]
    if procedure.has_ierror:
        parameters.append("int* ierror")
    parameters += [f"std::size_t {each.length_name}" for each in procedure.arguments if each.has_length]
    call = f"P{function.name}({', '.join(argument.passed for argument in procedure.all_arguments)})"
    statement = f"set_ierror(ierror, {call})" if procedure.has_ierror else f"return {call}" if procedure.result else call
    return f"""({", ".join(parameters)}) {{
  AnnouncedCall call(STRICTMPI_ENTRY_FRAME);
  {statement};
}}
"""


def entry_points(function: Function, passings: Passings, abi: str) -> str:
    # Most are the same in all bindings.
    names_by_definition: dict[str, list[str]] = {}
    for procedure in passings.procedures(function):
        names_by_definition.setdefault(definition(procedure), []).extend(symbols(procedure, abi))
    text = ""
    for body, (first, *others) in names_by_definition.items():
        text += f"{function.returns or 'void'} {first}{body}"
        for name in others:
            weak = "" if name.startswith("p") else "gnu::weak, "
            text += f'[[{weak}gnu::alias("{first}")]] decltype({first}) {name};\n'
    return text


def source(functions: list[Function], passings: Passings, abi: str) -> str:
    definitions = "\n".join(filter(None, (entry_points(function, passings, abi) for function in functions)))
    return f"""{NOTICE}#include "api/fortran/passing.h"

namespace strictmpi::api::fortran {{

#pragma GCC visibility push(default)
extern "C" {{

{definitions}
}}
#pragma GCC visibility pop

}}  // namespace strictmpi::api::fortran
"""
