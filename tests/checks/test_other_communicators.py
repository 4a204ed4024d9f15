"""The checks between ranks on intercommunicators, topologies, files, sessions, partitions and spawned ranks."""

import pytest
from errmsgs.examples import check_variant, variant

HELPERS = """
  static MPI_Comm with_the_other_rank(int rank) {
    MPI_Comm inter;
    MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, 1 - rank, 0, &inter);
    return inter;
  }

  static MPI_Comm with_the_other_half(int rank) {
    MPI_Comm half, inter;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 0, &inter);
    MPI_Comm_free(&half);
    return inter;
  }

  static MPI_Comm with_a_child(char *program, int *is_child) {
    MPI_Comm other;
    MPI_Comm_get_parent(&other);
    *is_child = other != MPI_COMM_NULL;
    if (!*is_child) MPI_Comm_spawn(program, NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other, MPI_ERRCODES_IGNORE);
    return other;
  }

  static MPI_Comm ring_of(int ranks) {
    MPI_Comm ring;
    MPI_Cart_create(MPI_COMM_WORLD, 1, &ranks, (int[]){1}, 0, &ring);
    return ring;
  }
"""


def case(name, finding, example, ranks=2, says=()):
    return variant(name, finding, example, ranks, says, definitions=HELPERS)


VARIANTS = [
    case("a parent and its child both receive", "deadlock.cycle", ranks=1, says=["ranks 0-1"], example="""
  int is_child;
  MPI_Comm other = with_a_child(argv[0], &is_child);
+ if (is_child) MPI_Send(NULL, 0, MPI_INT, 0, 0, other);
+ else
  MPI_Recv(NULL, 0, MPI_INT, 0, 0, other, MPI_STATUS_IGNORE); // here
  MPI_Comm_disconnect(&other);
"""),
    case("a child sends another type", "type.mismatch", ranks=1, says=["rank 1"], example="""
  int is_child, value = 0;
  MPI_Comm other = with_a_child(argv[0], &is_child);
- if (is_child) MPI_Send(&(float){0}, 1, MPI_FLOAT, 0, 0, other); // and here
+ if (is_child) MPI_Send(&value, 1, MPI_INT, 0, 0, other);
  else MPI_Recv(&value, 1, MPI_INT, 0, 0, other, MPI_STATUS_IGNORE); // here
  MPI_Comm_disconnect(&other);
"""),
    case("a child leaks", "leak.group", ranks=1, says=["rank 1"], example="""
  int is_child;
  MPI_Group group;
  MPI_Comm other = with_a_child(argv[0], &is_child);
  if (is_child) MPI_Comm_remote_group(other, &group); // here
+ if (is_child) MPI_Group_free(&group);
  MPI_Comm_disconnect(&other);
"""),
    case("a message is left at the disconnection", "message.lost", example="""
  MPI_Comm inter = with_the_other_rank(rank);
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank == 0) MPI_Isend(NULL, 0, MPI_INT, 0, 0, inter, &request); // here
  if (rank == 0) MPI_Request_free(&request);
+ if (rank == 1) MPI_Recv(NULL, 0, MPI_INT, 0, 0, inter, MPI_STATUS_IGNORE);
  MPI_Comm_disconnect(&inter);
"""),
    case("leaders with different tags", "deadlock.cycle", example="""
  MPI_Comm inter;
- MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, 1 - rank, rank, &inter); // here
+ MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, 1 - rank, 0, &inter);
  MPI_Comm_free(&inter);
"""),
    case("the groups reduce differently", "collective.op", example="""
  int result;
  MPI_Comm inter = with_the_other_rank(rank);
- MPI_Allreduce(&rank, &result, 1, MPI_INT, rank == 0 ? MPI_SUM : MPI_MAX, inter); // here
+ MPI_Allreduce(&rank, &result, 1, MPI_INT, MPI_SUM, inter);
  MPI_Comm_free(&inter);
"""),
    case("a group disagrees on its shares of a reduction", "collective.amount", ranks=4, example="""
  int out[3] = {0}, in[2];
  MPI_Comm inter = with_the_other_half(rank);
- MPI_Reduce_scatter(out, in, rank == 3 ? (int[]){1, 2} : (int[]){2, 1}, MPI_INT, MPI_SUM, inter); // here
+ MPI_Reduce_scatter(out, in, rank % 2 ? (int[]){1, 2} : (int[]){2, 1}, MPI_INT, MPI_SUM, inter);
  MPI_Comm_free(&inter);
"""),
    case("neighbours exchange different types", "type.mismatch", ranks=3, example="""
  int in[2];
  union { int whole; float real; } out = {0};
  MPI_Comm ring = ring_of(3);
- MPI_Neighbor_allgather(&out, 1, rank == 2 ? MPI_FLOAT : MPI_INT, in, 1, MPI_INT, ring); // here
+ MPI_Neighbor_allgather(&out, 1, MPI_INT, in, 1, MPI_INT, ring);
  MPI_Comm_free(&ring);
"""),
    case("a persistent collective with different roots", "collective.root", example="""
  int value = 0;
  MPI_Request request;
- MPI_Bcast_init(&value, 1, MPI_INT, rank, MPI_COMM_WORLD, MPI_INFO_NULL, &request); // here
+ MPI_Bcast_init(&value, 1, MPI_INT, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  MPI_Start(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
"""),
    case("a persistent collective against a nonblocking one", "collective.mismatch", example="""
  MPI_Request request;
- if (rank == 0) MPI_Ibarrier(MPI_COMM_WORLD, &request); // here
+ if (rank == 0) MPI_Barrier_init(MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  if (rank == 1) MPI_Barrier_init(MPI_COMM_WORLD, MPI_INFO_NULL, &request); // and here
- MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
"""),
    case("partitions with different tags", "deadlock.finalized", says=["a message with tag 0"], example="""
  int value;
  MPI_Request request;
  if (rank == 0) MPI_Psend_init(&rank, 1, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
- if (rank == 1) MPI_Precv_init(&value, 1, 1, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
+ if (rank == 1) MPI_Precv_init(&value, 1, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  MPI_Start(&request);
  if (rank == 0) MPI_Pready(0, request);
  MPI_Wait(&request, MPI_STATUS_IGNORE); // here
  MPI_Request_free(&request);
"""),
    case("a persistent collective that one rank never starts", "deadlock.finalized", example="""
  MPI_Request request;
  MPI_Barrier_init(MPI_COMM_WORLD, MPI_INFO_NULL, &request);
- if (rank == 0) MPI_Start(&request);
+ MPI_Start(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE); // here
  MPI_Request_free(&request);
"""),
    case("a partition that is never marked", "deadlock.cycle", says=["partition 1"], example="""
  int parts[2] = {0};
  MPI_Request request;
  if (rank == 0) MPI_Psend_init(parts, 2, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  if (rank == 1) MPI_Precv_init(parts, 2, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  MPI_Start(&request);
  if (rank == 0) MPI_Pready(0, request);
+ if (rank == 0) MPI_Pready(1, request);
  MPI_Wait(&request, MPI_STATUS_IGNORE); // here
  MPI_Request_free(&request);
"""),
    case("a collective write by one rank", "collective.mismatch", example="""
  MPI_File file;
  MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
- if (rank == 0) MPI_File_write_at_all(file, 0, &rank, 1, MPI_INT, MPI_STATUS_IGNORE); // here
+ if (rank == 0) MPI_File_write_at(file, 0, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_close(&file); // and here
"""),
    case("ranks open different files together", "file.mismatch", says=['"first"', '"second"'], example="""
  MPI_File file;
  fclose(fopen("first", "a"));
  fclose(fopen("second", "a"));
- MPI_File_open(MPI_COMM_WORLD, rank ? "second" : "first", MPI_MODE_RDONLY, MPI_INFO_NULL, &file); // here
+ MPI_File_open(MPI_COMM_WORLD, rank ? "./first" : "first", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
  MPI_File_close(&file);
"""),
    case("a session's group is left at its end", "leak.group", ranks=1, example="""
  MPI_Session session;
  MPI_Group group;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Group_from_session_pset(session, "mpi://SELF", &group); // here
+ MPI_Group_free(&group);
  MPI_Session_finalize(&session);
"""),
]

VARIANTS_WITH_TREES = [
    case("a part is small only for its receiver", "collective.amount", ranks=20, says=["rank 7"], example="""
  int out[65] = {0}, in[640];
  MPI_Comm inter = with_the_other_half(rank);
- MPI_Allgather(out, rank == 7 ? 65 : 64, MPI_INT, in, 64, MPI_INT, inter); // here
+ MPI_Allgather(out, 64, MPI_INT, in, 64, MPI_INT, inter);
  MPI_Comm_free(&inter);
"""),
    case("a part is small only for its sender", "collective.amount", ranks=20, says=["rank 7"], example="""
  int out[640] = {0}, in[65];
  int root = rank % 2 ? 0 : rank == 0 ? MPI_ROOT : MPI_PROC_NULL;
  MPI_Comm inter = with_the_other_half(rank);
- MPI_Scatter(out, 64, MPI_INT, in, rank == 7 ? 65 : 64, MPI_INT, root, inter); // here
+ MPI_Scatter(out, 64, MPI_INT, in, 64, MPI_INT, root, inter);
  MPI_Comm_free(&inter);
"""),
]


@pytest.mark.parametrize("entry, says", VARIANTS)
def test_variant(workspace, entry, says):
    check_variant(workspace, entry, says)


@pytest.mark.parametrize("entry, says", VARIANTS_WITH_TREES)
def test_variant_with_trees(workspace, many_cores, entry, says):
    check_variant(workspace, entry, says)
