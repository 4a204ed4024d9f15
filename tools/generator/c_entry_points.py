"""Writes the C entry points: enter, validate, run, raise, leave."""

import zlib

from .c_header import NOTICE
from .table import Function, Parameter, raw_name


def description(function: Function) -> str:
    """What reports and traces need in order to print a call."""
    rows = ""
    for parameter in function.parameters:
        kind = parameter.kind
        print_result = kind.code("print_result") if kind.has("print_result") else "nullptr"
        rows += f'    {{"{parameter.name}", {kind.code("print")}, {print_result}}},\n'
    keys = ", ".join(f"{zlib.crc32(text.encode())}U" for text in (function.operation, function.form))
    return f"""constexpr std::array<Parameter, {len(function.parameters)}> k{function.name}Parameters = {{{{
{rows}}}}};
constexpr Function k{function.name}{{"{function.name}", k{function.name}Parameters, {keys}}};
"""


def validation(parameter: Parameter) -> list[str]:
    kind = parameter.kind
    read = kind.code("absent" if parameter.is_absent else "read")
    if parameter.condition:
        read = f"({parameter.condition}) ? {read} : insignificant<decltype({read})>()"
    statements = [f"[[maybe_unused]] auto&& {parameter.name} = {read}"]
    checks = []
    if kind.has("session"):
        checks.append(f"checks::in_session({kind.code('session')}, {kind.code('name')})")
    if kind.has("raise_on"):
        checks.append(f"entry.raise_on({kind.code('raise_on')})")
    if kind.has("then"):
        checks.append(kind.code("then"))
    guard = f"if ({parameter.condition}) " if parameter.condition else ""
    return statements + [guard + check for check in checks]


def body(function: Function) -> list[str]:
    statements = [] if function.is_always_available else ["checks::library_is_running()"]
    if function.needs_tools:
        statements.append("tools_are_running()")
    if not function.is_for_any_thread:
        statements.append("checks::thread_may_call()")
    # This needs the monitor, which MPI_Init has yet to find.
    from_fortran = ["checks::suits_fortran()"] if function.fortran != "none" else []
    statements += [] if function.is_always_available else from_fortran
    statements += dict.fromkeys(each.kind.code("first") for each in function.parameters if each.kind.has("first"))
    for parameter in function.validation_order():
        statements += validation(parameter)
    statements += function.rules
    if function.returns:
        return [*statements, f"return entry.succeed_with({function.run})"]
    statements.append(function.run)
    if function.is_always_available:
        statements += from_fortran
    return [*statements, "return entry.succeed()"]


def entry_point(function: Function) -> str:
    name = function.name
    arguments = "".join(f", {raw_name(parameter.name)}" for parameter in function.parameters)
    statements = "".join(f"    {statement};\n" for statement in body(function))
    failure = "entry.fail();\n  return {};" if function.returns else "return entry.fail();"
    if function.is_for_tools:
        failure = "return entry.fail_for_tools();"
    tuning = "STRICTMPI_HOT " if function.is_hot else ""
    return f"""{description(function)}
extern "C" {tuning}[[gnu::visibility("default")]] {function.signature("P", raw_name)} {{
  Entry entry(k{name}, STRICTMPI_ENTRY_FRAME{arguments});
  try {{
{statements}  }} catch (...) {{
    entry.note_failure();
  }}
  {failure}
}}
extern "C" {tuning}[[gnu::visibility("default"), gnu::weak, gnu::alias("P{name}")]] decltype(P{name}) {name};
"""


def source(functions: list[Function]) -> str:
    entry_points = "\n".join(map(entry_point, functions))
    return f"""{NOTICE}#include "api/c/vocabulary.h"

namespace strictmpi::api {{

{entry_points}
}}  // namespace strictmpi::api
"""
