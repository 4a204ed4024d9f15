"""A wildcard receive that could have taken a message which does not fit it."""

import pytest
from errmsgs.examples import check_variant, variant

HELPERS = """
  #include <stdio.h>
  #include <unistd.h>

  static int data[64];
  static MPI_Status status;
  #define SEND(count, type, to) MPI_Send(data, count, type, to, 0, MPI_COMM_WORLD)
  #define RECEIVE(count, type, from) MPI_Recv(data, count, type, from, 0, MPI_COMM_WORLD, &status)
"""

# Rank 1's message comes first. Rank 2 then sends more, but cannot know that the wildcard has been matched.
START = """
  if (rank == 1) SEND(1, MPI_INT, 0), SEND(0, MPI_INT, 2);
  if (rank == 2) RECEIVE(0, MPI_INT, 1);
"""
WILDCARD = "if (rank == 0) RECEIVE(1, MPI_INT, MPI_ANY_SOURCE);"
LONG_MESSAGE = "if (rank == 2) SEND(64, MPI_INT, 0);"
ITS_RECEIVE = "if (rank == 0) RECEIVE(64, MPI_INT, 2);"


def settled_by(name, wrong, right):
    says = ["256 bytes do not fit into 4"]
    return variant(name, "message.rival", ranks=3, definitions=HELPERS, says=says, example=f"""
  {START.strip()}
  {WILDCARD} // here
- {wrong}
+ {right}
  {LONG_MESSAGE} // and here
  {ITS_RECEIVE}
""")


VARIANTS = [
    settled_by("a barrier", ";", "MPI_Barrier(MPI_COMM_WORLD);"),
    settled_by("a message from the receiver",
               "if (rank == 2) SEND(0, MPI_INT, 1); if (rank == 1) RECEIVE(0, MPI_INT, 2);",
               "if (rank == 0) SEND(0, MPI_INT, 2); if (rank == 2) RECEIVE(0, MPI_INT, 0);"),
    settled_by("a broadcast from the receiver", "MPI_Bcast(data, 1, MPI_INT, 1, MPI_COMM_WORLD);",
               "MPI_Bcast(data, 1, MPI_INT, 0, MPI_COMM_WORLD);"),
    settled_by("a file", "usleep(1000);",
               'if (rank == 0) fclose(fopen("done", "w")); while (access("done", F_OK) != 0) usleep(1000);'),
]

SILENT = {
    "a probe first": f"""{START} {LONG_MESSAGE}
      for (int count, left = 2; rank == 0 && left > 0; left--) {{
        MPI_Probe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status);
        MPI_Get_count(&status, MPI_INT, &count);
        RECEIVE(count, MPI_INT, MPI_ANY_SOURCE);
      }}""",
    "bytes of any length": """
      if (rank > 0) SEND(rank == 1 ? 4 : 64, MPI_BYTE, 0);
      if (rank == 0) RECEIVE(64, MPI_BYTE, MPI_ANY_SOURCE), RECEIVE(64, MPI_BYTE, MPI_ANY_SOURCE);""",
    "a synchronous send": f"""
      if (rank == 1) MPI_Ssend(data, 1, MPI_INT, 0, 0, MPI_COMM_WORLD), SEND(0, MPI_INT, 2);
      if (rank == 2) RECEIVE(0, MPI_INT, 1);
      {WILDCARD} {LONG_MESSAGE} {ITS_RECEIVE}""",
    "a later message of the same sender": f"""
      if (rank == 2) SEND(1, MPI_INT, 0);
      {WILDCARD} {LONG_MESSAGE} {ITS_RECEIVE}""",
    "a message behind one that fits": """
      MPI_Request requests[2];
      for (int tag = 0; rank > 0 && tag < 2; tag++)
        MPI_Isend(data, 1 + 63 * tag, MPI_INT, 0, tag, MPI_COMM_WORLD, &requests[tag]);
      if (rank > 0) MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
      if (rank == 0) MPI_Recv(data, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
      for (int from = 1; rank == 0 && from < 3; from++)
        MPI_Recv(data, 64, MPI_INT, from, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      if (rank == 0) RECEIVE(1, MPI_INT, MPI_ANY_SOURCE);""",
    "a message behind one that a probe has taken": f"""{START}
      MPI_Request request;
      MPI_Message message;
      if (rank == 2) MPI_Isend(data, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
      {WILDCARD} {LONG_MESSAGE}
      if (rank == 0) MPI_Mprobe(2, 0, MPI_COMM_WORLD, &message, &status);
      {ITS_RECEIVE}
      if (rank == 0) MPI_Mrecv(data, 1, MPI_INT, &message, &status);
      if (rank == 2) MPI_Wait(&request, &status);""",
    "a chain of receives": f"""
      MPI_Request requests[2];
      if (rank == 0) MPI_Irecv(data, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &requests[0]);
      if (rank == 0) MPI_Irecv(data + 1, 1, MPI_INT, 1, MPI_ANY_TAG, MPI_COMM_WORLD, &requests[1]);
      for (int i = 0; rank == 1 && i < 3; i++) MPI_Send(data, 1, MPI_INT, 0, i == 0 ? 0 : 5, MPI_COMM_WORLD);
      if (rank == 0) MPI_Recv(data + 2, 1, MPI_INT, 1, 5, MPI_COMM_WORLD, &status), SEND(0, MPI_INT, 2);
      if (rank == 0) MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
      if (rank == 2) RECEIVE(0, MPI_INT, 0);
      {LONG_MESSAGE} {ITS_RECEIVE}""",
    "a shared window": f"""
      volatile int *flag;
      MPI_Aint size;
      MPI_Win win;
      MPI_Win_allocate_shared(rank == 0 ? sizeof(int) : 0, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &flag, &win);
      MPI_Win_shared_query(win, 0, &size, data, &flag);
      if (rank == 0) *flag = 0;
      MPI_Barrier(MPI_COMM_WORLD);
      {START} {WILDCARD}
      if (rank == 0) *flag = 1;
      while (*flag == 0) usleep(1000);
      {LONG_MESSAGE} {ITS_RECEIVE}
      MPI_Win_free(&win);""",
}


@pytest.mark.parametrize("entry, says", VARIANTS)
def test_variant(workspace, entry, says):
    check_variant(workspace, entry, says)


@pytest.mark.parametrize("body", SILENT.values(), ids=SILENT)
def test_a_message_that_fits_or_comes_later_is_no_rival(workspace, body):
    workspace.run("-n", 3, workspace.build_body(HELPERS + body)).assert_clean()
