"""Writes the Fortran library's entry points, which convert their arguments and call those of C."""

from collections.abc import Iterator

from .fortran import Passings, Procedure, binding_label
from .kinds import NOTICE
from .table import Function, raw_name


def symbols(procedure: Procedure, abi: str) -> Iterator[str]:
    """As gfortran spells them. The first is the profiling name."""
    name = procedure.function.name.lower()
    names = [name + procedure.suffix]
    if any(argument.has_cptr_form for argument in procedure.arguments):
        names.append(name + "_cptr")
    if abi == "mpich" and procedure.function.is_twin:
        names.append(name.removesuffix("_c") + procedure.suffix + "_large")
    if abi == "openmpi" and procedure.function.was_extension:
        names.append(name.replace("mpi_", "mpix_") + procedure.suffix)
    for each in names:
        yield from (f"p{each}_", f"{each}_")
        if abi == "mpich" and procedure.is_f08:
            yield each.replace("mpi_", "pmpir_", 1) + "_"


def parameters(procedure: Procedure) -> str:
    declarations = [f"void* {raw_name(argument.name)}" for argument in procedure.arguments]
    if procedure.has_ierror:
        declarations.append("int* ierror")
    declarations += [f"std::size_t {each.length_name}" for each in procedure.arguments if each.has_length]
    return ", ".join(declarations)


def body(procedure: Procedure) -> str:
    call = f"P{procedure.function.name}({', '.join(argument.passed for argument in procedure.all_arguments)})"
    if procedure.has_ierror:
        expected = 0 if procedure.is_f08 else len(procedure.arguments) + 1
        announcement = f"STRICTMPI_ENTRY_FRAME, ierror, {expected}"
        return f"  AnnouncedCall call({announcement});\n  call.finish({call});\n"
    kind = "LockFreeCall" if procedure.function.lock_free_if else "AnnouncedCall"
    return f"  {kind} call(STRICTMPI_ENTRY_FRAME);\n  {'return ' if procedure.result else ''}{call};\n"


def tuning(function: Function) -> str:
    return "" if function.is_hot else "STRICTMPI_UNOPTIMIZED "


def bound_to_c(procedure: Procedure) -> str:
    """What our mpi_f08 calls, with C descriptors. A profiler can still have replaced the usual name."""
    name = (procedure.function.name + procedure.suffix).lower()
    conversions = "".join(
        f"  ArrayDescriptor {each.name} = from_c_descriptor({raw_name(each.name)});\n"
        f"  {raw_name(each.name)} = &{each.name};\n"
        for each in procedure.arguments
        if each.has_descriptor
    )
    arguments = ", ".join([raw_name(argument.name) for argument in procedure.arguments] + ["ierror"])
    profiling = f"  if (is_replaced({name}_, p{name}_)) return {name}_({arguments});\n"
    return "".join(
        f"void {binding_label(prefix + name)}({parameters(procedure)}) {{\n{conversions}{first}{body(procedure)}}}\n"
        for prefix, first in (("", profiling), ("p", ""))
    )


def entry_points(function: Function, passings: Passings, abi: str) -> str:
    procedures = list(passings.procedures(function))
    # Some are the same in all bindings.
    names_by_definition: dict[str, list[str]] = {}
    for procedure in procedures:
        definition = f"({parameters(procedure)}) {{\n{body(procedure)}}}\n"
        names_by_definition.setdefault(definition, []).extend(symbols(procedure, abi))
    text = ""
    for definition, (first, *others) in names_by_definition.items():
        text += f"{tuning(function)}{function.returns or 'void'} {first}{definition}"
        for name in others:
            weak = "" if name.startswith("p") else "gnu::weak, "
            text += f'[[{weak}gnu::alias("{first}")]] decltype({first}) {name};\n'
    return text + "".join(bound_to_c(each) for each in procedures if each.is_bound_to_c and abi == "standard")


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
