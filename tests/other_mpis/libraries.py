from conftest import execute


def library_named(workspace, name, text):
    library = workspace.folder / name
    built = execute("cc", "-shared", "-fPIC", f"-Wl,-soname,{name}", "-o", library, "-xc", "-", input=text)
    assert built.returncode == 0, built.stderr
    return library


def plain_program(workspace, text, *flags):
    """One that is built without our wrapper."""
    program = workspace.folder / "plain"
    built = execute("cc", "-w", "-std=gnu89", "-o", program, "-xc", "-", "-xnone", *flags, input=text)
    assert built.returncode == 0, built.stderr
    return program
