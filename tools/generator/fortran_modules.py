"""Writes mpif.h, and the source of the modules mpi and mpi_f08."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from string import Template

from .c_header import all_constants
from .fortran import Argument, Passings, Procedure, binding_label
from .table import Function

HANDLES = [f"MPI_{name}" for name in "Comm Datatype Errhandler File Group Info Message Op Request Session Win".split()]
ATTRIBUTED = {"Comm": "MPI_Comm", "Type": "MPI_Datatype", "Win": "MPI_Win"}


def constants(api: Path) -> Iterator[tuple[str, str, int]]:
    """The C type, name and value of each constant that Fortran has."""
    for c_type, group in all_constants(api / "standard").items():
        for name, value in group.items():
            number = group[value] if isinstance(value, str) else value
            if c_type in ("int", "MPI_Offset", *HANDLES) and not name.startswith(("MPI_T_", "MPI_F_")):
                # The lengths of strings leave out the terminator.
                yield c_type, name, number - 1 if name.startswith("MPI_MAX_") else number


def integer_type(c_type: str) -> str:
    return "integer(MPI_OFFSET_KIND)" if c_type == "MPI_Offset" else "integer"


def fill(api: Path, template: str, **values: str) -> str:
    parts = {name: (api / f"fortran/{name}.f.in").read_text() for name in ("in_all_bindings", "before_f08")}
    return Template((api / "fortran" / template).read_text()).substitute(values | parts)


def include_file(api: Path) -> str:
    """Its lines have to suit both fixed and free form, so none can be continued."""
    lines = [
        f"      {integer_type(c_type)} {name}\n      parameter ({name}={value})"
        for c_type, name, value in constants(api)
    ]
    return fill(api, "mpif.h.in", constants="\n".join(lines))


def interface_body(procedure: Procedure, name: str) -> str:
    names = [argument.name for argument in procedure.arguments] + ["ierror"] * procedure.has_ierror
    unit = "function" if procedure.result else "subroutine"
    binding = f' bind(c, name="{binding_label(name)}")' if procedure.is_bound_to_c else ""
    lines = [f"{procedure.result} {unit} {name}({', '.join(names)}){binding}".strip(), "  import", "  implicit none"]
    for argument in procedure.arguments:
        if argument.is_choice and not procedure.is_f08:
            lines.append(f"  !GCC$ attributes no_arg_check :: {argument.name}")
        lines.append(f"  {argument.type} :: {argument.name}{argument.shape}")
    if procedure.has_ierror:
        lines.append(f"  integer, {'optional, ' * procedure.is_f08}intent(inout) :: ierror")
    return "".join(f"    {line}\n" for line in [*lines, f"end {unit}"])


def with_cptr(argument: Argument) -> Argument:
    return replace(argument, type="type(c_ptr), intent(inout)") if argument.has_cptr_form else argument


def overloading_key(procedure: Procedure) -> list[str]:
    """Procedures of one generic name must differ in this."""
    return [re.sub(r"\((MPI_\w+_KIND|MPI_\w+_function(_c)?)\)", "(_)", each.type) for each in procedure.arguments]


def interfaces(procedures: list[Procedure]) -> str:
    """By generic name. A plain interface has none."""
    specifics: dict[str, dict[str, Procedure]] = {}
    for procedure in procedures:
        name = generic = procedure.function.name
        if procedure.function.is_twin:
            [plain] = specifics[name.removesuffix("_c")].values()
            if overloading_key(plain) != overloading_key(procedure):
                generic = plain.function.name
            elif not any(each.type.startswith("procedure") for each in procedure.arguments):
                continue
        specifics.setdefault(generic, {})[name + procedure.suffix] = procedure
        if any(argument.has_cptr_form for argument in procedure.arguments):
            arguments = list(map(with_cptr, procedure.all_arguments))
            specifics[generic][name + "_cptr"] = replace(procedure, all_arguments=arguments)

    text = ""
    for prefix in ("", "P"):
        for generic, by_name in specifics.items():
            bodies = "".join(interface_body(procedure, prefix + name) for name, procedure in by_name.items())
            heading = "interface" if list(by_name) == [generic] else f"interface {prefix}{generic}"
            text += f"  {heading}\n{bodies}  end interface\n"
    return text


def for_each_handle(template: str) -> str:
    return "".join(template.format(handle) for handle in HANDLES)


def modules(api: Path, functions: list[Function], passings: Passings) -> str:
    procedures = [procedure for function in functions for procedure in passings.procedures(function)]
    numbers = integer_handles = typed_handles = ""
    for c_type, name, value in constants(api):
        as_integer = f"  {integer_type(c_type)}, parameter :: {name} = {value}\n"
        if c_type in HANDLES:
            integer_handles += as_integer
            typed_handles += f"  type({c_type}), parameter :: {name} = {c_type}({value})\n"
        else:
            numbers += as_integer
    handle = (api / "fortran/handle.f90.in").read_text().split("contains\n")
    callbacks = (api / "fortran/attribute_callbacks.f90.in").read_text()
    return fill(
        api,
        "modules.f90.in",
        numbers=numbers,
        handle_types=for_each_handle(handle[0]),
        handle_comparisons=for_each_handle(handle[1]),
        integer_handles=integer_handles,
        typed_handles=typed_handles,
        attribute_callbacks="".join(callbacks.format(name=name, type=c_type) for name, c_type in ATTRIBUTED.items()),
        interfaces=interfaces([each for each in procedures if not each.is_f08]),
        f08_interfaces=interfaces([each for each in procedures if each.is_f08]),
    )
