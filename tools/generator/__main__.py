"""Usage, from tools/: python3 -m generator OUTPUT_FOLDER"""

import sys
from pathlib import Path

from . import bad_values, c_entry_points, c_header, catalogue_code, explanations, fortran_entry_points, fortran_modules
from . import openmpi
from .catalogue import load_catalogue
from .fortran import Passings
from .table import TableError, load_chapters

ROOT = Path(__file__).resolve().parents[2]
API = ROOT / "src/api"


def generate_abi(abi: str) -> dict[str, str]:
    """Only the standard ABI has headers and modules to compile with. Programs for the others bring their own."""
    chapters = load_chapters(API / "table", abi)
    functions = [function for chapter in chapters.values() for function in chapter]
    passings = Passings(API / "table/fortran.toml", has_descriptors=abi != "openmpi")
    own = f"generated/{abi}"
    files = {f"{own}/chapters/{name}.cpp": c_entry_points.source(each, abi) for name, each in chapters.items()}
    files[f"{own}/mpi.h"] = c_header.mpi_header(API / abi, functions)
    files[f"{own}/datatype_constants.h"] = c_header.datatype_constants(API / abi)
    files[f"{own}/fortran.cpp"] = fortran_entry_points.source(functions, passings, abi)
    if abi == "standard":
        files["include/mpi.h"] = files[f"{own}/mpi.h"]
        files["include/mpif.h"] = fortran_modules.include_file(API)
        files["generated/modules.f90"] = fortran_modules.modules(API, functions, passings)
        files["generated/bad_values.cpp"] = bad_values.source(functions)
    if abi == "openmpi":
        handles = openmpi.predefined_handles(API / abi)
        files[f"{own}/predefined_objects.cpp"] = openmpi.objects(handles)
        files[f"{own}/predefined_handles.h"] = openmpi.tables_by_number(handles)
        files[f"{own}/module_symbols.cpp"] = openmpi.fortran_source(handles)
        files[f"{own}/type_modules.f90"] = openmpi.type_modules(handles)
    return files


def generate() -> dict[str, str]:
    """The text of each generated file, by its path."""
    catalogue = load_catalogue(ROOT / "errmsgs")
    files = {
        "generated/error_classes.h": catalogue_code.error_classes(catalogue),
        "generated/error_class_constants.h": catalogue_code.error_class_constants(catalogue),
        "generated/unchecked_kinds.h": catalogue_code.unchecked_kinds(catalogue),
        "generated/roles.h": catalogue_code.roles(catalogue),
        "generated/catalogue.h": catalogue_code.header(catalogue),
        "generated/catalogue.cpp": catalogue_code.source(catalogue),
        "generated/explanations.cpp": explanations.source(catalogue),
    }
    return files | generate_abi("standard") | generate_abi("mpich") | generate_abi("openmpi")


def write_if_changed(path: Path, text: str) -> None:
    """Leaves an unchanged file alone, so that nothing is rebuilt for it."""
    if not path.exists() or path.read_text() != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        files = generate()
    except TableError as error:
        sys.exit(f"generator: {error}")
    for name, text in files.items():
        write_if_changed(Path(sys.argv[1], name), text)


if __name__ == "__main__":
    main()
