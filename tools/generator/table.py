"""Reads the API table into a list of functions."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from .kinds import Fields, Kind, Kinds, TableError, read_toml

__all__ = ["Function", "Parameter", "TableError", "load_chapters"]

SETTINGS = {
    "ALSO", "ALWAYS_LARGE_IN", "FINISH_DEFERRED_SENDS", "FORMS", "FORTRAN", "HOT", "KEEPS_BUFFERS", "LARGE", "LIKE",
    "LOCK_FREE_IF", "MATCHES", "OPERATION", "PLANNED", "QUERIES", "RETURNS", "RULES", "RUN", "RUN_PLAN", "THREAD",
    "VARIADIC", "WHEN",
}
USE_OF_KIND = re.compile(r"(?P<kind>\w*)(\((?P<arguments>.*?)\))?( if (?P<condition>.*))?")
# A name that is neither a member nor, with an @, the raw argument.
VALUE_NAME = re.compile(r"(?<![\w.@:])\w+")


def raw_name(parameter: str) -> str:
    """The C argument. The plain name is the validated value."""
    return f"raw_{parameter}"


def with_raw_names(expression: str) -> str:
    return re.sub(r"@(\w+)", lambda match: raw_name(match[1]), expression)


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Kind
    # When it is significant, if not always.
    condition: str
    needs: set[str]
    # A parameter that only the large-count function has.
    is_absent: bool

    def declaration(self, name: str) -> str:
        c_type = self.kind.code("c")
        return c_type.format(name) if "{}" in c_type else f"{c_type} {name}"


@dataclass(frozen=True)
class Function:
    name: str
    all_parameters: list[Parameter]
    rules: list[str]
    run: str
    # What replaces the validators and `run` in a repeated call, apart from those of `form_parameters`. Can be empty.
    run_plan: str
    form_parameters: set[str]
    # Empty for the usual error code.
    returns: str
    # When its result can be returned without entering the library, if ever.
    lock_free_if: str
    # The same for all functions that can stand for each other in a collective call, apart from their forms.
    operation: str
    # The same for a function and its large-count twin.
    form: str
    is_always_available: bool
    # One of MPI_T, which has its own initialization and error codes.
    is_for_tools: bool
    needs_tools: bool
    is_for_any_thread: bool
    is_variadic: bool
    is_twin: bool
    keeps_buffers: bool
    is_hot: bool
    is_query: bool
    finishes_deferred_send: bool
    # Its bindings: "all", "before f08" or "none".
    fortran: str

    @property
    def parameters(self) -> list[Parameter]:
        return [parameter for parameter in self.all_parameters if not parameter.is_absent]

    @property
    def was_extension(self) -> bool:
        return self.form == "persistent_collective" and not self.is_twin

    def signature(self, prefix: str, name_of: Callable[[str], str]) -> str:
        declarations = [parameter.declaration(name_of(parameter.name)) for parameter in self.parameters]
        if self.is_variadic:
            declarations.append("...")
        return f"{self.returns or 'int'} {prefix}{self.name}({', '.join(declarations) or 'void'})"

    def validation_order(self) -> list[Parameter]:
        """The object that errors are raised on comes first, and each parameter after those that it needs."""
        waiting = sorted(self.all_parameters, key=lambda parameter: not parameter.kind.has("raise_on"))
        ordered: list[Parameter] = []
        while waiting:
            names = {parameter.name for parameter in waiting}
            ready = [parameter for parameter in waiting if not parameter.needs & names]
            if not ready:
                raise TableError(f"{self.name}: the parameters {sorted(names)} need each other")
            ordered.append(ready[0])
            waiting.remove(ready[0])
        return ordered


def split_arguments(text: str) -> list[str]:
    arguments = [""]
    for piece in text.split(","):
        is_open = arguments[-1].count("(") > arguments[-1].count(")")
        if is_open:
            arguments[-1] += "," + piece
        else:
            arguments.append(piece)
    return [argument.strip() for argument in arguments if argument]


def make_parameter(name: str, use: str, kinds: Kinds, is_large: bool) -> Parameter:
    match = USE_OF_KIND.fullmatch(use)
    if not match:
        raise TableError(f"cannot read {use!r}")
    arguments, condition = match["arguments"] or "", match["condition"] or ""
    fields = kinds.instantiate(match["kind"], split_arguments(with_raw_names(arguments)))
    fields |= {"raw": raw_name(name), "name": f'"{name}"', "value": name}
    if is_large and "large" in fields:
        fields["c"] = fields["large"]
    kind = Kind(fields)
    for required in ("c", "read", "print", "good"):
        kind.code(required)
    needs = set(VALUE_NAME.findall(f"{arguments} {condition}")) - {name}
    return Parameter(name, kind, with_raw_names(condition), needs, "absent" in fields and not is_large)


def make_function(name: str, entry: Fields, kinds: Kinds, abi: str, is_twin: bool) -> Function:
    is_large = is_twin or abi in entry.get("ALWAYS_LARGE_IN", [])
    is_for_tools = entry.get("WHEN") in ("tools", "before tools")
    is_hot = name in entry.get("HOT", [])
    run_plan = entry.get("RUN_PLAN", "") if is_hot else ""
    operation = entry.get("OPERATION", "")
    run = entry["RUN"]
    if run_plan and "PLANNED" in entry:
        run = f"plan_slot.offer({entry['PLANNED']}, call_buffers); {run}"
    elif run_plan:
        operation = f"plan_slot.offer({operation}, call_buffers)"

    keeps_buffers = entry.get("KEEPS_BUFFERS", False)

    def fill(code: str) -> str:
        code = code.replace("$operation", operation).replace("$large", str(is_large).lower())
        return code.replace("$keeps_buffers", str(keeps_buffers).lower())

    parameters = []
    for key, use in entry.items():
        try:
            if key not in SETTINGS | {"FORM", "FORM_PARAMETERS"}:
                parameters.append(make_parameter(key, use, kinds, is_large))
        except TableError as error:
            raise TableError(f"{name}, parameter {key}: {error}") from error
    if "RUN" not in entry:
        raise TableError(f"{name} has neither RUN nor FORMS")
    return Function(
        name=f"MPI_{name}_c" if is_twin else f"MPI_{name}",
        all_parameters=parameters,
        rules=[fill(rule) for rule in entry.get("RULES", [])],
        run=fill(run),
        run_plan=run_plan,
        form_parameters=entry.get("FORM_PARAMETERS", set()),
        returns=entry.get("RETURNS", ""),
        lock_free_if=entry.get("LOCK_FREE_IF", ""),
        operation=entry["MATCHES"].replace("$function", name),
        form=entry.get("FORM", ""),
        is_always_available="WHEN" in entry,
        is_for_tools=is_for_tools,
        needs_tools=entry.get("WHEN") == "tools",
        is_for_any_thread="WHEN" in entry or entry.get("THREAD") == "any",
        is_variadic=entry.get("VARIADIC", False),
        is_twin=is_twin,
        keeps_buffers=keeps_buffers,
        is_query=name in entry.get("QUERIES", []),
        finishes_deferred_send=name in entry.get("FINISH_DEFERRED_SENDS", []),
        is_hot=is_hot,
        fortran="none" if is_for_tools else entry.get("FORTRAN", "all"),
    )


def expand_forms(name: str, entry: Fields, forms: dict[str, Fields]) -> Iterator[tuple[str, Fields]]:
    if "FORMS" not in entry:
        yield name, entry
    if "ALSO" in entry:
        yield entry["ALSO"], entry
    for function, form in entry.get("FORMS", {}).items():
        rules = forms[form].get("RULES", []) + entry.get("RULES", [])
        parameters = forms[form].keys() - SETTINGS
        yield function, entry | forms[form] | {"FORM": form, "FORM_PARAMETERS": parameters, "RULES": rules}


def load_chapter(path: Path, kinds: Kinds, forms: dict[str, Fields], abi: str) -> list[Function]:
    entries: dict[str, Fields] = {}
    functions = []
    chapter = read_toml(path)
    defaults = chapter.pop("DEFAULTS", {})
    for name, own in chapter.items():
        entries[name] = (entries[own["LIKE"]] if "LIKE" in own else defaults) | own
        for function, entry in expand_forms(name, {"MATCHES": name} | entries[name], forms):
            functions.append(make_function(function, entry, kinds, abi, is_twin=False))
            if entry.get("LARGE"):
                functions.append(make_function(function, entry, kinds, abi, is_twin=True))
    return functions


def load_chapters(folder: Path, abi: str = "standard") -> dict[str, list[Function]]:
    kinds = Kinds(folder / "kinds")
    forms = read_toml(folder / "forms.toml")
    return {path.stem: load_chapter(path, kinds, forms, abi) for path in sorted(folder.glob("chapters/*.toml"))}
