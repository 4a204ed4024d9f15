"""Writes the C entry points: enter, validate, run, raise, leave."""

import zlib

from .kinds import NOTICE
from .table import Function, Parameter, raw_name


def description(function: Function) -> str:
    """What reports and traces need in order to print a call."""
    rows = ""
    for parameter in function.parameters:
        kind = parameter.kind
        print_result = kind.code("print_result") if kind.has("print_result") else "nullptr"
        rows += f'    {{"{parameter.name}", {kind.code("print")}, {print_result}}},\n'
    keys = ", ".join(f"{zlib.crc32(text.encode())}U" for text in (function.operation, function.form))
    flags = f"{not function.is_for_any_thread}, {function.is_query}, {function.finishes_deferred_send}".lower()
    return f"""constexpr std::array<Parameter, {len(function.parameters)}> k{function.name}Parameters = {{{{
{rows}}}}};
constexpr Function k{function.name}{{"{function.name}", k{function.name}Parameters, {keys}, {flags}}};
"""


def validation(parameter: Parameter, function: Function) -> list[str]:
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
    if kind.has("if_kept") and function.keeps_buffers:
        checks.append(kind.code("if_kept"))
    guard = f"if ({parameter.condition}) " if parameter.condition else ""
    return statements + [guard + check for check in checks]


def argument_words(function: Function) -> str:
    return ", ".join(f"to_word({raw_name(parameter.name)})" for parameter in function.parameters)


def repeated_call(function: Function) -> list[str]:
    statements: list[str] = []
    for parameter in function.parameters:
        if parameter.name in function.form_parameters:
            statements += validation(parameter, function)
    block = "".join(f"      {statement};\n" for statement in [*statements, function.run_plan, "return entry.succeed()"])
    on_failure = "catch (...) { entry.raise_on(plan->owner()); throw; }"
    return [
        f"const checks::PlanSlot plan_slot(std::array{{{argument_words(function)}}})",
        f"if (auto* const plan = plan_slot.found(); likely(plan)) try {{\n{block}    }} {on_failure}",
    ]


def validated_call(function: Function) -> list[str]:
    statements = list(dict.fromkeys(each.kind.code("first") for each in function.parameters if each.kind.has("first")))
    for parameter in function.validation_order():
        statements += validation(parameter, function)
    statements += function.rules
    statements.append(f"return entry.succeed_with({function.run})" if function.returns else function.run)
    has_buffers = any("call_buffers" in statement for statement in statements)
    return ["checks::CallBuffers call_buffers", *statements] if has_buffers else statements


def body(function: Function) -> list[str]:
    statements = [] if function.is_always_available else ["checks::library_is_running()"]
    if function.needs_tools:
        statements.append("require_tools_initialized()")
    if not function.is_for_any_thread:
        statements.append("checks::thread_may_call()")
    # This needs the monitor, which MPI_Init has yet to find.
    from_fortran = ["checks::suits_fortran()"] if function.fortran != "none" else []
    statements += [] if function.is_always_available else from_fortran
    statements += repeated_call(function) if function.run_plan else []
    statements += validated_call(function)
    if function.returns:
        return statements
    if function.is_always_available:
        statements += from_fortran
    return [*statements, "return entry.succeed()"]


def tuning(function: Function) -> str:
    return "STRICTMPI_HOT" if function.is_hot else "STRICTMPI_UNOPTIMIZED"


def entry_point(function: Function) -> str:
    name = function.name
    statements = "".join(f"    {statement};\n" for statement in body(function))
    failure = "entry.fail();\n  return {};" if function.returns else "return entry.fail();"
    if function.is_for_tools:
        failure = "return entry.fail_for_tools();"
    shortcut = ""
    if function.lock_free_if:
        shortcut = f"  if ({function.lock_free_if} && !Entry::is_tracing()) return {function.run};\n"
    return f"""{description(function)}
extern "C" {tuning(function)} [[gnu::visibility("default")]] {function.signature("P", raw_name)} {{
{shortcut}  Entry entry(k{name}, STRICTMPI_ENTRY_FRAME, {{{argument_words(function)}}});
  try {{
{statements}  }} catch (...) {{
    entry.note_failure();
  }}
  {failure}
}}
extern "C" {tuning(function)} [[gnu::visibility("default"), gnu::weak, gnu::alias("P{name}")]] decltype(P{name}) {name};
"""


def names_before_mpi_4(function: Function) -> str:
    """Open MPI 4 has the persistent collectives as extensions."""
    name = function.name
    attributes = f'gnu::visibility("default"), gnu::weak, gnu::alias("P{name}")'
    extension = name.replace("MPI_", "MPIX_")
    return "".join(f'extern "C" [[{attributes}]] decltype(P{name}) {prefix}{extension};\n' for prefix in ("", "P"))


def source(functions: list[Function], abi: str) -> str:
    entry_points = "\n".join(map(entry_point, functions))
    if abi == "openmpi":
        entry_points += "".join(names_before_mpi_4(each) for each in functions if each.was_extension)
    return f"""{NOTICE}#include "api/c/vocabulary.h"

namespace strictmpi::api {{

{entry_points}
}}  // namespace strictmpi::api
"""
