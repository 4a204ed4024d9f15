"""Writes the catalogue as C++: a struct for each finding, with a field for each value that its message needs."""

import json
from string import Formatter

from .catalogue import Catalogue, Entry, placeholders_of
from .kinds import NOTICE, camel_case


def literal(text: str) -> str:
    return json.dumps(text)


def enumerator(error_class: str) -> str:
    return "k" + camel_case(error_class.removeprefix("MPI_").removeprefix("ERR_"))


def error_classes(catalogue: Catalogue) -> str:
    enumerators = "".join(f"  {enumerator(name)},\n" for name in catalogue.classes)
    return f"""{NOTICE}#pragma once

namespace strictmpi {{

enum class ErrorClass {{
{enumerators}}};

const char* name_of(ErrorClass error_class);
const char* description_of(ErrorClass error_class);

}}  // namespace strictmpi
"""


def error_class_constants(catalogue: Catalogue) -> str:
    return f"""{NOTICE}#pragma once

#include <mpi.h>

// In the order of ErrorClass.
inline constexpr int kErrorClassConstants[] = {{{", ".join(catalogue.classes)}}};
"""


def unchecked_kinds(catalogue: Catalogue) -> str:
    enumerators = "".join(f"  k{camel_case(kind.id)},\n" for kind in catalogue.unchecked)
    return f"""{NOTICE}#pragma once

namespace strictmpi {{

enum class Unchecked {{
{enumerators}}};
inline constexpr int kUncheckedKinds = {len(catalogue.unchecked)};

}}  // namespace strictmpi
"""


def pieces_of(template: str) -> str:
    pieces = []
    for text, name, _, _ in Formatter().parse(template):
        pieces += [literal(text), f"{name}.value"] if name else [literal(text)]
    return ", ".join(pieces)


def declaration(entry: Entry) -> str:
    fields = [] if entry.error_class else ["ErrorClass error_class"]
    fields += [f"Text {name}" for name in entry.placeholders]
    fields += [f"ShownCall {role}" for role in entry.related]
    members = "".join(f"  {field};\n" for field in fields)
    return f"struct {camel_case(entry.id)} {{\n{members}  STRICTMPI_RARE operator Problem() const;\n}};\n"


def fixed_part(entry: Entry) -> str:
    fields = [
        literal(entry.id),
        f"Severity::k{camel_case(entry.severity)}",
        str(entry.is_misuse).lower(),
        literal(entry.role) if entry.role else "nullptr",
        literal(entry.fix),
        literal(entry.fortran_fix or entry.fix),
        literal(entry.python_fix or entry.fix),
    ]
    return f"    {{{', '.join(fields)}}},\n"


def definition(index: int, entry: Entry) -> str:
    places = ", ".join(f"{{{literal(role)}, &{role}}}" for role in entry.related)
    error_class = f"ErrorClass::{enumerator(entry.error_class)}" if entry.error_class else "error_class"
    return f"""problem::{camel_case(entry.id)}::operator Problem() const {{
  return make_problem(kEntries[{index}], {error_class}, {{{pieces_of(entry.message)}}}, {{{places}}});
}}
"""


def phrase_signature(name: str, template: str) -> str:
    return f"{name}({', '.join(f'const Text& {placeholder}' for placeholder in placeholders_of(template))})"


def phrase_definition(name: str, template: str) -> str:
    return f"std::string phrase::{phrase_signature(name, template)} {{ return joined({{{pieces_of(template)}}}); }}\n"


def roles(catalogue: Catalogue) -> str:
    constants = "".join(
        f"inline constexpr const char* k{camel_case(name)} = {literal(text)};\n"
        for name, text in catalogue.roles.items()
    )
    return f"""{NOTICE}#pragma once

namespace strictmpi::role {{
{constants}}}  // namespace strictmpi::role
"""


def header(catalogue: Catalogue) -> str:
    declarations = "\n".join(map(declaration, catalogue.entries))
    phrases = "".join(f"STRICTMPI_RARE std::string {phrase_signature(*each)};\n" for each in catalogue.phrases.items())
    return f"""{NOTICE}#pragma once

#include "generated/roles.h"
#include "runtime/errors/problem.h"

namespace strictmpi {{

std::span<const CatalogueEntry> catalogue();

namespace phrase {{
{phrases}}}  // namespace phrase

namespace problem {{

{declarations}
}}  // namespace problem
}}  // namespace strictmpi
"""


def source(catalogue: Catalogue) -> str:
    classes = "".join(f"    {{{literal(name)}, {literal(text)}}},\n" for name, text in catalogue.classes.items())
    definitions = [definition(index, entry) for index, entry in enumerate(catalogue.entries)]
    definitions += [phrase_definition(*phrase) for phrase in catalogue.phrases.items()]
    unchecked = "".join(
        f"    {{{literal(kind.id)}, {literal(kind.text)}, {str(kind.is_limit).lower()}}},\n"
        for kind in catalogue.unchecked
    )
    return f"""{NOTICE}#include "generated/catalogue.h"

#include "runtime/errors/unchecked.h"

namespace strictmpi {{

static constexpr std::pair<const char*, const char*> kClasses[] = {{
{classes}}};

const char* name_of(ErrorClass error_class) {{ return kClasses[static_cast<int>(error_class)].first; }}
const char* description_of(ErrorClass error_class) {{ return kClasses[static_cast<int>(error_class)].second; }}

static constexpr CatalogueEntry kEntries[] = {{
{"".join(map(fixed_part, catalogue.entries))}}};

std::span<const CatalogueEntry> catalogue() {{ return kEntries; }}

static constexpr UncheckedEntry kUnchecked[] = {{
{unchecked}}};
std::span<const UncheckedEntry> unchecked_catalogue() {{ return kUnchecked; }}

{"".join(definitions)}
}}  // namespace strictmpi
"""
