"""What a function of the table looks like in Fortran."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from string import Template

from .kinds import Fields, TableError, read_toml
from .table import Function, Parameter, raw_name


@dataclass(frozen=True)
class Argument:
    name: str
    # With its attributes. Empty if Fortran lacks the parameter.
    type: str
    shape: str
    # C++ that gives the C argument.
    passed: str
    is_choice: bool
    has_length: bool
    has_cptr_form: bool

    @property
    def has_descriptor(self) -> bool:
        return "(..)" in self.type

    @property
    def length_name(self) -> str:
        return f"{self.name}_length"


@dataclass(frozen=True)
class Procedure:
    """A function's binding in mpi_f08, or else that in mpif.h and the mpi module."""

    function: Function
    is_f08: bool
    all_arguments: list[Argument]
    # Empty for a subroutine.
    result: str

    @property
    def arguments(self) -> list[Argument]:
        return [argument for argument in self.all_arguments if argument.type]

    @property
    def has_ierror(self) -> bool:
        return not self.result and not self.function.is_variadic

    @property
    def suffix(self) -> str:
        """What the standard adds to make its specific name."""
        if not self.is_f08:
            return ""
        return "_f08ts" if any(argument.has_descriptor for argument in self.arguments) else "_f08"

    @property
    def is_bound_to_c(self) -> bool:
        """Otherwise gfortran passes a copy of a section such as cells%mass, which is gone when the call returns."""
        return self.function.keeps_buffers and self.suffix == "_f08ts"


def binding_label(specific_name: str) -> str:
    return f"strictmpi_{specific_name.lower()}"


class Passings:
    def __init__(self, path: Path, has_descriptors: bool = True) -> None:
        """Without descriptors, mpi_f08 passes a buffer as the other bindings do."""
        self._has_descriptors = has_descriptors
        self._passings = read_toml(path)
        self._types = self._passings.pop("TYPES")

    def procedures(self, function: Function) -> Iterator[Procedure]:
        bindings: dict[str, list[bool]] = {"all": [False, True], "before f08": [False], "none": []}
        for is_f08 in bindings[function.fortran]:
            if is_f08 or not function.is_twin:
                arguments = [self._argument(parameter, is_f08) for parameter in function.parameters]
                result = self._types[function.returns][0] if function.returns else ""
                yield Procedure(function, is_f08, arguments, result)

    def _inherit(self, name: str) -> Fields:
        own = self._passings[name]
        return (self._inherit(own["like"]) if "like" in own else {}) | own

    def _argument(self, parameter: Parameter, is_f08: bool) -> Argument:
        c_type = parameter.kind.code("c")
        base = re.findall(r"\w+", c_type.removeprefix("const "))[0]
        is_array = "[]" in c_type
        is_address = is_array or "*" in c_type
        is_written = is_address and not c_type.startswith("const ")
        usual = "procedure" if "_function" in base else "address" if is_address else "value"
        fields = self._inherit(usual)
        if parameter.kind.has("fortran"):
            fields |= self._inherit(parameter.kind.code("fortran"))
        if not self._has_descriptors and "(..)" in fields.get("f08_type", ""):
            fields = {name: value for name, value in fields.items() if not name.startswith("f08_")}
        if "type" not in fields and base not in self._types:
            raise TableError(f"the parameter {parameter.name} has no Fortran type")

        def field(name: str, default: str = "") -> str:
            text = fields.get(f"f08_{name}" if is_f08 and f"f08_{name}" in fields else name, default)
            return Template(text).substitute(
                base=base,
                c=c_type,
                raw=raw_name(parameter.name),
                name=f'"{parameter.name}"',
                length=f"{parameter.name}_length",
                is_written=str(is_written).lower(),
                buffer_intent="" if is_written else "in",
            )

        declared = field("type", self._types.get(base, [""])[-1 if is_f08 else 0])
        # With intent(out), gfortran 12 gives the call no line, and spoils an output that the call leaves alone.
        intent = field("intent", "inout" if is_written else "in")
        passed = field("pass")
        if re.fullmatch(r"integer\(MPI_\w+_KIND\)", declared) and not is_f08:
            raw = raw_name(parameter.name)
            passed = passed.replace(raw, f'wide(call, "{parameter.name}", {raw})')
        return Argument(
            name=parameter.name,
            type=f"{declared}, intent({intent})" if declared and intent else declared,
            shape=field("shape", "(*)" if is_array else ""),
            passed=passed,
            is_choice=fields.get("is_choice", False),
            has_length=fields.get("has_length", False),
            has_cptr_form=fields.get("has_cptr_form", False) and not is_f08,
        )
