"""Further forms of the findings for rules that the standard states in its prose."""

import pytest
from errmsgs.examples import check_variant, variant

OPEN_FILE = """
  MPI_File file;
  MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);"""
MAKE_INFO = """
  MPI_Info info;
  MPI_Info_create(&info);"""
OPEN_SESSION = """
  MPI_Session session;
  MPI_Group group;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Group_from_session_pset(session, "mpi://WORLD", &group);"""

VARIANTS = [
    variant("the count of a send", "status.undefined", says=["that of a send"], example="""
  int count, received;
  MPI_Request requests[2];
  MPI_Status statuses[2];
  MPI_Irecv(&received, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[0]);
  MPI_Isend(&rank, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[1]);
  MPI_Waitall(2, requests, statuses);
- MPI_Get_count(&statuses[1], MPI_INT, &count); // here
+ MPI_Get_count(&statuses[0], MPI_INT, &count);
"""),
    variant("the count of a cancelled receive", "status.undefined", says=["cancelled"], example="""
  int count, is_cancelled;
  MPI_Request request;
  MPI_Status status;
  MPI_Irecv(&rank, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
  MPI_Cancel(&request);
  MPI_Wait(&request, &status);
  MPI_Test_cancelled(&status, &is_cancelled);
- MPI_Get_elements(&status, MPI_INT, &count); // here
+ if (!is_cancelled) MPI_Get_elements(&status, MPI_INT, &count);
"""),
    variant("a count that the program has set", "status.datatype", example="""
  int count;
  MPI_Status status = {0};
  MPI_Status_set_elements(&status, MPI_DOUBLE, 2);
- MPI_Get_count(&status, MPI_SHORT, &count); // here
+ MPI_Get_count(&status, MPI_BYTE, &count);
"""),
    variant("a value that is shorter than its length", "argument.short-string", suits_sanitizers=False,
            example=MAKE_INFO + """
  char value[16];
  int is_set;
  MPI_Info_set(info, "key", "short");
- MPI_Info_get(info, "key", MPI_MAX_INFO_VAL, value, &is_set); // here
+ MPI_Info_get(info, "key", sizeof value, value, &is_set);
  MPI_Info_free(&info);
"""),
    variant("a key without room for its terminator", "argument.string-length", example=MAKE_INFO + """
  char key[MPI_MAX_INFO_KEY + 1];
- snprintf(key, sizeof key, "%0*d", MPI_MAX_INFO_KEY, 0);
+ snprintf(key, sizeof key, "%0*d", MPI_MAX_INFO_KEY - 1, 0);
  MPI_Info_set(info, key, "value"); // here
  MPI_Info_free(&info);
"""),
    variant("a send whose request is freed", "buffer.modified", ranks=2, example="""
  int value = 1;
  MPI_Request request;
  if (rank == 0) {
    MPI_Isend(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request); // here
    MPI_Request_free(&request);
-   value = 2;
  } else {
    MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  value = 3;
"""),
    variant("the memory of a send whose request is freed", "buffer.freed-early", ranks=2, example="""
  int *value = calloc(1, sizeof *value);
  MPI_Request request;
  if (rank == 0) {
    MPI_Isend(value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request); // and here
    MPI_Request_free(&request);
-   free(value), value = NULL; // here
  } else {
    MPI_Recv(value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  free(value);
"""),
    variant("counts that the call overwrites", "buffer.overlap", says=["recvcounts and recvbuf"], example="""
  int counts[1] = {1}, offsets[1] = {0}, all[1];
- MPI_Allgatherv(&rank, 1, MPI_INT, counts, counts, offsets, MPI_INT, MPI_COMM_SELF); // here
+ MPI_Allgatherv(&rank, 1, MPI_INT, all, counts, offsets, MPI_INT, MPI_COMM_SELF);
"""),
    variant("packing onto the input", "buffer.overlap", example="""
  char bytes[16] = "abcdefgh";
- int position = 4;
+ int position = 8;
  MPI_Pack(bytes, 8, MPI_CHAR, bytes, sizeof bytes, &position, MPI_COMM_SELF); // here
"""),
    variant("types that MPI_Sendrecv carries", "type.unpacked", example="""
  char packed[8], received[8];
  int position = 0;
  double value = 1.5;
  long other;
  MPI_Pack(&value, 1, MPI_DOUBLE, packed, 8, &position, MPI_COMM_SELF);
  MPI_Sendrecv(packed, 8, MPI_PACKED, 0, 0, received, 8, MPI_PACKED, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
  position = 0;
- MPI_Unpack(received, 8, &position, &other, 1, MPI_LONG, MPI_COMM_SELF); // here
+ MPI_Unpack(received, 8, &position, &value, 1, MPI_DOUBLE, MPI_COMM_SELF);
"""),
    variant("MPI_PROC_NULL after its own lock has ended", "window.null-without-epoch", example="""
  MPI_Win window;
  MPI_Win_create(&rank, sizeof rank, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  MPI_Win_lock(MPI_LOCK_SHARED, MPI_PROC_NULL, 0, window);
- MPI_Win_unlock(MPI_PROC_NULL, window);
  MPI_Get(&argc, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, window); // here
+ MPI_Win_unlock(MPI_PROC_NULL, window);
  MPI_Win_free(&window);
"""),
    variant("an outsider's group", "collective.group", ranks=2, example="""
  MPI_Group world, second;
  MPI_Comm comm;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_incl(world, 1, (int[]){1}, &second);
- MPI_Comm_create(MPI_COMM_WORLD, rank == 0 ? second : MPI_GROUP_EMPTY, &comm); // here
+ MPI_Comm_create(MPI_COMM_WORLD, second, &comm);
  if (comm != MPI_COMM_NULL) MPI_Comm_free(&comm);
  MPI_Group_free(&world), MPI_Group_free(&second);
"""),
    variant("two groups on one side", "collective.argument", ranks=3, example="""
  MPI_Group side, own;
  MPI_Comm half, inter, comm;
  MPI_Comm_split(MPI_COMM_WORLD, rank / 2, 0, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, rank < 2 ? 2 : 0, 0, &inter);
  MPI_Comm_group(half, &side);
- MPI_Group_incl(side, 1, (int[]){rank % 2}, &own);
+ MPI_Group_incl(side, 1, (int[]){0}, &own);
  MPI_Comm_create(inter, own, &comm); // here
  if (comm != MPI_COMM_NULL) MPI_Comm_free(&comm);
  MPI_Group_free(&side), MPI_Group_free(&own), MPI_Comm_free(&inter), MPI_Comm_free(&half);
"""),
    variant("hints of a graph", "info.differs", ranks=2, example=MAKE_INFO + """
  MPI_Comm graph;
- if (rank == 0) MPI_Info_set(info, "mapping", "compact");
+ MPI_Info_set(info, "mapping", "compact");
  MPI_Dist_graph_create(MPI_COMM_WORLD, 0, NULL, NULL, NULL, MPI_UNWEIGHTED, info, 0, &graph); // here
  MPI_Comm_free(&graph), MPI_Info_free(&info);
"""),
    variant("handlers of a communicator from a group", "collective.argument", ranks=2, example=OPEN_SESSION + """
  MPI_Comm comm;
- MPI_Errhandler handler = rank == 0 ? MPI_ERRORS_RETURN : MPI_ERRORS_ARE_FATAL;
+ MPI_Errhandler handler = MPI_ERRORS_RETURN;
  MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, handler, &comm); // here
  MPI_Comm_free(&comm), MPI_Group_free(&group), MPI_Session_finalize(&session);
"""),
    variant("an unknown process set", "info.malformed", example=OPEN_SESSION + MAKE_INFO + """
  MPI_Comm comm, part;
  MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
- MPI_Info_set(info, "mpi_pset_name", "app://ocean");
+ MPI_Info_set(info, "mpi_pset_name", "mpi://SELF");
  MPI_Comm_split_type(comm, MPI_COMM_TYPE_RESOURCE_GUIDED, 0, info, &part); // here
  if (part != MPI_COMM_NULL) MPI_Comm_free(&part);
  MPI_Comm_free(&comm), MPI_Group_free(&group), MPI_Info_free(&info), MPI_Session_finalize(&session);
"""),
    variant("memory of another kind", "info.assertion", example=MAKE_INFO + """
  int *allocated;
  MPI_Alloc_mem(sizeof(int), MPI_INFO_NULL, &allocated);
  *allocated = 0;
  MPI_Info_set(info, "mpi_assert_memory_alloc_kinds", "mpi:alloc_mem");
  MPI_Comm_set_info(MPI_COMM_WORLD, info);
- MPI_Bcast(&rank, 1, MPI_INT, 0, MPI_COMM_WORLD); // here
+ MPI_Bcast(allocated, 1, MPI_INT, 0, MPI_COMM_WORLD);
  MPI_Free_mem(allocated), MPI_Info_free(&info);
"""),
    *[variant(f"the hint {key}", "info.malformed", example=MAKE_INFO + f"""
  char port[MPI_MAX_PORT_NAME];
- MPI_Info_set(info, "{key}", "{wrong}");
+ MPI_Info_set(info, "{key}", "{right}");
  MPI_Open_port(info, port); // here
  MPI_Close_port(port), MPI_Info_free(&info);
""") for key, wrong, right in [("ip_address", "203.0.113.7", "127.0.0.1"), ("soft", "2:10:-2", "1, 2:10:2"),
                               ("mpi_memory_alloc_kinds", "mpi: alloc_mem", "system, mpi:alloc_mem")]],
    variant("arguments without an end", "argument.too-short", suits_sanitizers=False, example="""
  MPI_Comm other;
  MPI_Comm_get_parent(&other);
  if (other == MPI_COMM_NULL) {
-   char *words[] = {"first", "second"};
+   char *words[] = {"first", "second", NULL};
    MPI_Comm_spawn(argv[0], words, 1, MPI_INFO_NULL, 0, MPI_COMM_SELF, &other, MPI_ERRCODES_IGNORE); // here
  }
  MPI_Comm_disconnect(&other);
"""),
    variant("an access that is only late enough", "window.not-attached", ranks=2, example="""
  MPI_Win win;
  MPI_Aint where;
  MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Get_address(cells, &where);
+ MPI_Win_attach(win, cells, sizeof cells);
  MPI_Bcast(&where, 1, MPI_AINT, 1, MPI_COMM_WORLD);
- MPI_Win_attach(win, cells, sizeof cells);
  if (rank == 0) {
    for (double start = MPI_Wtime(); MPI_Wtime() < start + 0.1;) continue;
    MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win);
    MPI_Put(data, 1, MPI_INT, 1, where, 1, MPI_INT, win); // here
    MPI_Win_unlock(1, win);
  }
  MPI_Win_free(&win);
"""),
    variant("a freed generalized request", "request.never-completed", definitions="""
  static int query(void *state, MPI_Status *status) { return MPI_SUCCESS; }
  static int release(void *state) { return MPI_SUCCESS; }
  static int cancel(void *state, int is_complete) { return MPI_SUCCESS; }
""", example="""
  MPI_Request request;
  MPI_Grequest_start(query, release, cancel, NULL, &request); // here
+ MPI_Grequest_complete(request);
  MPI_Request_free(&request);
"""),
    variant("a freed handle as an integer", "handle.freed", example=MAKE_INFO + """
  int number = MPI_Info_toint(info);
+ MPI_Info_fromint(number);
  MPI_Info_free(&info);
- MPI_Info_fromint(number); // here
"""),
    variant("a counter read into an int", "argument.too-short", suits_sanitizers=False, example="""
  int provided, count;
- int value;
+ unsigned long long value;
  MPI_T_pvar_session session;
  MPI_T_pvar_handle handle;
  MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
  MPI_T_pvar_session_create(&session);
  MPI_T_pvar_handle_alloc(session, 0, NULL, &handle, &count);
  MPI_T_pvar_read(session, handle, &value); // here
  MPI_T_pvar_session_free(&session);
  MPI_T_finalize();
"""),
    variant("MPI_T on another thread", "thread.not-main", example="""
  void *work(void *count) {
    MPI_T_cvar_get_num(count); // here
    return NULL;
  }

  int main(void) {
    int provided, count;
-   MPI_T_init_thread(MPI_THREAD_FUNNELED, &provided);
+   MPI_T_init_thread(MPI_THREAD_SERIALIZED, &provided);
    MPI_Init(NULL, NULL);
    pthread_create(&thread, NULL, work, &count);
    pthread_join(thread, NULL);
    MPI_Finalize();
    MPI_T_finalize();
  }
"""),
    variant("a size that is asked for during a write", "file.race", ranks=2, example=OPEN_FILE + """
  MPI_Offset size;
  if (rank == 0) MPI_File_write_at(file, 0, &rank, 1, MPI_INT, MPI_STATUS_IGNORE); // here
+ MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 1) MPI_File_get_size(file, &size); // and here
  MPI_File_close(&file);
"""),
    *[variant(f"one element too many, in {writes} writes", "file.race", ranks=2, example=OPEN_FILE + f"""
  static int values[100001];
  for (int index = 0; index <= 100000; index++) values[index] = 1 + rank;
- int count = {100000 // writes + (writes == 1)}, writes = {writes + (writes > 1)};
+ int count = {100000 // writes}, writes = {writes};
  for (int done = 0; done < writes; done++)
    MPI_File_write_at(file, 12 + 400000 * rank + 4 * done, values, count, MPI_INT, MPI_STATUS_IGNORE); // here
  MPI_File_close(&file);
""") for writes in (1, 100000)],
    variant("a split collective that may block", "deadlock.cycle", ranks=2, example=OPEN_FILE + """
- if (rank == 1) MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // and here
  MPI_File_write_at_all_begin(file, 4 * rank, &rank, 1, MPI_INT); // here
+ if (rank == 1) MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (rank == 0) MPI_Send(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
  MPI_File_write_at_all_end(file, &rank, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
"""),
]


@pytest.mark.parametrize("entry, says", VARIANTS)
def test_variant(workspace, entry, says):
    check_variant(workspace, entry, says)


def test_a_group_that_outlives_its_session_is_a_leak_and_then_stale(workspace):
    program = workspace.build_body(OPEN_SESSION + "MPI_Session_finalize(&session); MPI_Group_free(&group);")
    assert workspace.run(program).ids == ["leak.group", "session.finalized"]


def test_input_from_outside_can_tell_that_a_freed_send_is_complete(workspace):
    program = workspace.build_body("""
  int value = 1;
  MPI_Request request;
  if (rank == 0) {
    MPI_Isend(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
    MPI_Request_free(&request);
    while (access("received", F_OK) != 0) usleep(1000);
    value = 2;
  } else {
    MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    fclose(fopen("received", "w"));
  }""")
    workspace.run("-n", 2, program).assert_clean()


def test_only_the_leaders_need_the_remote_group(workspace):
    program = workspace.build_body("""
  MPI_Group world, halves[2];
  MPI_Comm inter;
  int side = rank / 2, is_leader = rank % 2 == 1, size;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  for (int half = 0; half < 2; half++) MPI_Group_incl(world, 2, (int[]){2 * half, 2 * half + 1}, &halves[half]);
  MPI_Intercomm_create_from_groups(halves[side], 1, is_leader ? halves[1 - side] : MPI_GROUP_NULL, is_leader ? 1 : -9,
                                   "halves", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &inter);
  MPI_Comm_remote_size(inter, &size);
  printf("%d\\n", size);
  MPI_Comm_free(&inter), MPI_Group_free(&world), MPI_Group_free(&halves[0]), MPI_Group_free(&halves[1]);""")
    result = workspace.run("-n", 4, program)
    result.assert_clean()
    assert result.stdout.split() == ["2"] * 4


def test_the_world_has_no_process_sets(workspace):
    program = workspace.build_body(MAKE_INFO + """
  MPI_Comm part;
  MPI_Info_set(info, "mpi_pset_name", "mpi://WORLD");
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_RESOURCE_GUIDED, 0, info, &part);
  MPI_Info_free(&info);
  if (part != MPI_COMM_NULL) return 1;""")
    workspace.run(program).assert_clean()


def test_the_report_says_that_a_gather_has_lost_the_packed_types(workspace):
    result = workspace.run(workspace.build_body("""
char own[4], all[4];
MPI_Pack(&argc, 1, MPI_INT, own, 4, (int[]){0}, MPI_COMM_WORLD);
MPI_Gather(own, 4, MPI_PACKED, all, 4, MPI_PACKED, 0, MPI_COMM_WORLD);
MPI_Unpack(all, 4, (int[]){0}, &argc, 1, MPI_INT, MPI_COMM_WORLD);
"""))
    result.assert_clean()
    assert "packed-types" in result.unchecked
