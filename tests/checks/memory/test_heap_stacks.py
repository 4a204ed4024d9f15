"""The stacks that the heap tracker keeps, where one call of malloc or free is reached in many ways."""

import random
import signal

import pytest
from conftest import without_sanitizers

pytestmark = without_sanitizers

LAYERS = 6

PROGRAM = """
#include <mpi.h>
#include <stdlib.h>
static volatile int returns;
static void *block;
__attribute__((noipa)) static void innermost(int frees) {
  if (frees) free(block); else block = malloc(8);
  returns++;
}
FUNCTIONS
int main(void) {
  MPI_Init(NULL, NULL);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  static int ways[] = {WAYS};
  for (unsigned step = 0; step < sizeof ways / sizeof *ways; step++) {
    outermost(ways[step], step % 2);
    switch (step) {
      USES
    }
  }
  MPI_Finalize();
}
"""


def layered_functions():
    """Each bit of `way` picks one of two functions with equal frames, so all ways reach malloc at one depth."""
    text, calls = "", "innermost(frees)"
    for layer in range(LAYERS):
        for side in (0, 1):
            text += f"__attribute__((noipa)) static void layer{layer}_{side}(int way, int frees) {{\n"
            text += f"  {calls};\n  returns++;\n}}\n"
        calls = f"(way >> {layer} & 1 ? layer{layer}_1 : layer{layer}_0)(way, frees)"
    return text + f"__attribute__((noipa)) static void outermost(int way, int frees) {{ {calls}; returns++; }}"


def functions_of(way):
    return ["innermost", *(f"layer{layer}_{way >> layer & 1}" for layer in range(LAYERS)), "outermost", "main"]


def stacks_of_blocks(workspace, ways, used_steps, flags):
    """Even steps allocate and odd ones free. Returns the stacks that are shown for the blocks, by step."""
    uses = "".join(f"case {step}: MPI_Bcast(block, {step}, MPI_CHAR, 0, MPI_COMM_SELF); break;\n"
                   for step in used_steps)
    text = PROGRAM.replace("FUNCTIONS", layered_functions()).replace("WAYS", ", ".join(map(str, ways)))
    text = text.replace("USES", uses)
    result = workspace.run(workspace.build(text, *flags))
    assert result.ids == ["buffer.freed"] * len(used_steps), result.stderr
    stacks = {}
    findings = sorted(result.findings, key=lambda finding: finding["locations"][0]["stack"][0]["line"])
    for step, finding in zip(used_steps, findings):
        by_role = {location["role"]: location["stack"] for location in finding["locations"]}
        stacks[step - 1] = [frame["function"] for frame in by_role["allocated"]]
        stacks[step] = [frame["function"] for frame in by_role["freed"]]
    return stacks


@pytest.mark.parametrize("flags", [["-O0"], ["-O2", "-fno-tree-tail-merge", "-fno-crossjumping"]], ids=" ".join)
def test_each_block_is_shown_with_its_own_stacks(workspace, flags):
    generator = random.Random(1)
    ways = generator.choices(generator.sample(range(1 << LAYERS), 30), k=400)
    used_steps = sorted(generator.sample(range(1, len(ways), 2), 25))
    for step, functions in stacks_of_blocks(workspace, ways, used_steps, flags).items():
        assert functions == functions_of(ways[step])


def test_beyond_32_stacks_of_one_call_only_the_call_is_shown(workspace):
    ways = [way for way in range(1 << LAYERS) for _ in ("malloc", "free")]
    stacks = stacks_of_blocks(workspace, ways, [63, 65, 127], ["-O0"])
    assert stacks[62] == stacks[63] == functions_of(31)
    assert stacks[64] == stacks[65] == stacks[126] == stacks[127] == ["innermost"]


def test_the_c_library_still_diagnoses_an_invalid_pointer(workspace):
    result = workspace.run(workspace.build_body("""
        long *volatile words = calloc(4, sizeof(long));
        words[0] = -16;
        free(words + 1);""", "-w"))
    assert (result.status, result.ids) == (128 + signal.SIGABRT, ["exit.signal"])
    assert "free(): invalid pointer" in result.stderr
