"""Writes the test that passes each bad value of each parameter of each function."""

import json

from .kinds import NOTICE
from .table import Function


def call(function: Function, replaced: dict[str, str]) -> str:
    arguments = [replaced.get(parameter.name, parameter.kind.code("good")) for parameter in function.parameters]
    return f"{function.name}({', '.join(arguments)})"


def bad_calls(function: Function) -> list[str]:
    statements = []
    for parameter in function.parameters:
        for bad in parameter.kind.bad_values():
            case = json.dumps(f"{function.name} with {parameter.name} = {bad.expression}")
            expected = f'{{"{bad.finding}", {bad.error_class}, "{parameter.name}"}}'
            bad_call = call(function, {parameter.name: bad.expression})
            if function.is_for_tools:
                is_misuse = json.dumps(bool(bad.finding))
                statements.append(f"expect_tool_error({bad_call}, {bad.tool_error}, {is_misuse}, {case});")
            else:
                statements.append(f"expect_refused({bad_call}, {expected}, {case});")
    return statements


def untimely_call(function: Function) -> str:
    """No argument may be read, so all are zero."""
    zeros = ", ".join("{}" for _ in function.parameters)
    name = function.name
    if function.needs_tools:
        return f'expect_tool_error({name}({zeros}), MPI_T_ERR_NOT_INITIALIZED, true, "{name}");'
    return f'expect_refused({name}({zeros}), {{finding, MPI_ERR_OTHER, "{name}"}}, "{name}");'


def block(statements: list[str]) -> str:
    return "".join(f"  {statement}\n" for statement in statements)


def source(functions: list[Function]) -> str:
    tests = "".join(f"static void test_{each.name}() {{\n{block(bad_calls(each))}}}\n\n" for each in functions)
    return f"""{NOTICE}#include "api/bad_values/fixture.h"

{tests}void pass_bad_values() {{
{block([f"test_{function.name}();" for function in functions if not function.is_for_tools])}}}

void pass_bad_values_to_tools() {{
{block([f"test_{function.name}();" for function in functions if function.is_for_tools])}}}

void call_while_not_running(const char* finding) {{
{block([untimely_call(function) for function in functions if not function.is_always_available])}}}

void call_without_tools() {{
{block([untimely_call(function) for function in functions if function.needs_tools])}}}
"""
