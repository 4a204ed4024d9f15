"""Runs the GoogleTest units, so that one command and one count cover all tests."""

import pytest
from conftest import BUILD, execute

UNITS = BUILD / "tests/unit_tests"


def unit_names():
    suite = ""
    for line in execute(UNITS, "--gtest_list_tests").stdout.splitlines():
        if line.startswith(" "):
            yield suite + line.strip()
        else:
            suite = line


@pytest.mark.parametrize("name", [name for name in unit_names() if not name.startswith("DISABLED_")])
def test_unit(name):
    ran = execute(UNITS, f"--gtest_filter={name}")
    assert ran.returncode == 0 and "[  PASSED  ] 1 test." in ran.stdout, ran.stdout + ran.stderr
