"""Large messages that travel through the staging area keep their data, and their buffers stay checked."""

from pathlib import Path

import pytest

SOURCE = Path(__file__).parent / "staging.c"
BYTES = 1 << 20
SPARE_BYTES = 100000

# The message of this round is the first that is staged, whatever the timing.
STAGED_ROUND = 17

# One rank starts its operation before the other. The receive buffer is longer than the message. The receiver prints
# whether its buffer has the store.
PROGRAM = f"""
  static char buffer[{BYTES + SPARE_BYTES}];
  for (int round = 0; round <= LAST_ROUND; round++) {{
    MPI_Request request;
    if (rank != FIRST_RANK) MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) MPI_Isend(buffer, {BYTES}, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &request);
    if (rank == 1) MPI_Irecv(buffer, sizeof buffer, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &request);
    if (rank == STORING_RANK && round == LAST_ROUND) buffer[STORED_AT] = 1;
    if (rank == FIRST_RANK) MPI_Barrier(MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }}
  if (rank == 1) printf("%d\\n", memchr(buffer, 1, {BYTES}) != NULL);"""


def run(workspace, first_rank, storing_rank=-1, stored_at=0, last_round=STAGED_ROUND):
    values = {"FIRST_RANK": first_rank, "STORING_RANK": storing_rank, "STORED_AT": stored_at, "LAST_ROUND": last_round}
    flags = [f"-D{name}={value}" for name, value in values.items()]
    return workspace.run("-n", 2, workspace.build_body(PROGRAM, *flags, "-include", "string.h"))


def test_random_messages_keep_their_data(workspace):
    program = workspace.link(SOURCE, "-O2")
    for seed in range(3):
        workspace.run("-n", 1 + seed, program, seed).assert_clean()


@pytest.mark.parametrize("first_rank", [0, 1])
def test_untouched_buffers_have_no_finding(workspace, first_rank):
    run(workspace, first_rank).assert_clean()


@pytest.mark.parametrize("call, rank, stored_at", [
    ("MPI_Isend(", 0, 0), ("MPI_Isend(", 0, BYTES - 1),
    ("MPI_Irecv(", 1, 0), ("MPI_Irecv(", 1, BYTES - 1), ("MPI_Irecv(", 1, BYTES + SPARE_BYTES - 1)])
def test_a_store_to_a_pending_buffer_is_found(workspace, call, rank, stored_at):
    result = run(workspace, 1, rank, stored_at)
    assert result.ids == ["buffer.modified"], result.stderr
    assert result.findings[0]["locations"][0]["call"].startswith(call), result.stderr
    # A message that was read from the sender's own buffer would mostly have the sender's store in it.
    assert result.stdout == "0\n"


@pytest.mark.parametrize("last_round", [0, STAGED_ROUND])
def test_a_store_before_the_receive_arrives_whether_or_not_the_message_is_staged(workspace, last_round):
    result = run(workspace, 0, storing_rank=0, last_round=last_round)
    assert result.ids == ["buffer.modified"], result.stderr
    assert result.stdout == "1\n"


@pytest.mark.parametrize("stored_at, ids", [(1000, ["buffer.modified"]), (1001, [])])
def test_a_receive_buffer_with_gaps_is_checked_outside_its_gaps(workspace, stored_at, ids):
    program = workspace.build_body(f"""
  static char buffer[{2 * BYTES}];
  MPI_Datatype even_bytes;
  MPI_Type_vector({BYTES}, 1, 2, MPI_CHAR, &even_bytes);
  MPI_Type_commit(&even_bytes);
  for (int round = 0; round <= {STAGED_ROUND}; round++) {{
    MPI_Request request;
    if (rank == 1) MPI_Irecv(buffer, 1, even_bytes, 0, 0, MPI_COMM_WORLD, &request);
    if (rank == 1 && round == {STAGED_ROUND}) buffer[{stored_at}] = 1;
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) MPI_Isend(buffer, {BYTES}, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }}
  MPI_Type_free(&even_bytes);""")
    assert workspace.run("-n", 2, program).ids == ids
