"""Large messages that travel through the staging area keep their data, and their buffers stay checked."""

from pathlib import Path

import pytest

SOURCE = Path(__file__).parent / "staging.c"
BYTES = 1 << 20
SPARE_BYTES = 100000

# The last message is the first that is staged, whatever the timing. One rank starts its operation, and may store to its
# buffer, before the other starts. The receive buffer is longer than the message.
PROGRAM = f"""
  static char buffer[{BYTES + SPARE_BYTES}];
  for (int round = 0; round < 18; round++) {{
    MPI_Request request;
    if (rank != FIRST_RANK) MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) MPI_Isend(buffer, {BYTES}, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &request);
    if (rank == 1) MPI_Irecv(buffer, sizeof buffer, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &request);
    if (rank == FIRST_RANK && round == 17 && STORED_AT >= 0) buffer[STORED_AT] = 1;
    if (rank == FIRST_RANK) MPI_Barrier(MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }}
  if (rank == 1) printf("%d\\n", memchr(buffer, 1, {BYTES}) != NULL);"""


def run(workspace, first_rank, stored_at):
    flags = [f"-DFIRST_RANK={first_rank}", f"-DSTORED_AT={stored_at}", "-include", "string.h"]
    return workspace.run("-n", 2, workspace.build_body(PROGRAM, *flags))


def test_random_messages_keep_their_data(workspace):
    program = workspace.link(SOURCE, "-O2")
    for seed in range(3):
        workspace.run("-n", 1 + seed, program, seed).assert_clean()


@pytest.mark.parametrize("first_rank", [0, 1])
def test_untouched_buffers_have_no_finding(workspace, first_rank):
    run(workspace, first_rank, -1).assert_clean()


@pytest.mark.parametrize("call, rank, stored_at", [
    ("MPI_Isend(", 0, 0), ("MPI_Isend(", 0, BYTES - 1),
    ("MPI_Irecv(", 1, 0), ("MPI_Irecv(", 1, BYTES - 1), ("MPI_Irecv(", 1, BYTES + SPARE_BYTES - 1)])
def test_a_store_to_a_pending_buffer_is_found(workspace, call, rank, stored_at):
    result = run(workspace, rank, stored_at)
    assert result.ids == ["buffer.modified"], result.stderr
    assert result.findings[0]["locations"][0]["call"].startswith(call), result.stderr
    # A message that was read from the sender's own buffer would have the sender's store in it.
    assert result.stdout == "0\n"
