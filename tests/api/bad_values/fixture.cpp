#include "api/bad_values/fixture.h"

#include <strictmpi.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <deque>
#include <string>

namespace {

struct alignas(std::max_align_t) Block {
  char bytes[2 * std::max(MPI_MAX_LIBRARY_VERSION_STRING, MPI_MAX_PORT_NAME)];
};

std::deque<Block> blocks;
int refusals = 0;
int failures = 0;

struct {
  int comm_keyval;
  int type_keyval;
  int window_keyval;
  int error_class;
  MPI_Datatype uncommitted;
  MPI_Errhandler for_comms;
  MPI_Errhandler for_windows;
  MPI_Op user_op;
  MPI_Comm intercomm;
  MPI_Comm line;
  MPI_Comm graph;
  MPI_Comm distributed_graph;
  MPI_Request partitioned_send;
  MPI_Request partitioned_receive;
  int exposed[64];
} made;

std::string mismatch(int code, Refusal expected) {
  const strictmpi_error* error = strictmpi_error_get(code);
  if (error == nullptr) return "returned " + std::to_string(code) + ", which has no record";
  const std::string message = error->message;
  // That one names the operation itself.
  const bool must_name_subject = std::strcmp(expected.id, "op.not-allowed") != 0;
  const bool is_right = std::strcmp(error->id, expected.id) == 0 && error->error_class == expected.error_class &&
                        (!must_name_subject || message.find(expected.subject) != std::string::npos);
  std::string actual = std::string(error->id) + " of class " + std::to_string(error->error_class) + ": " + message;
  strictmpi_error_free(error);
  return is_right ? "" : actual;
}

void make_keyval(int* keyval) {
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, keyval, nullptr);
}

void make_window(MPI_Win* window) {
  MPI_Win_create(made.exposed, sizeof made.exposed, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, window);
  MPI_Win_set_errhandler(*window, MPI_ERRORS_RETURN);
}

void make_message(MPI_Message* message) {
  MPI_Request request;
  MPI_Isend(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
  MPI_Request_free(&request);
  MPI_Mprobe(0, 0, MPI_COMM_SELF, message, MPI_STATUS_IGNORE);
}

void make_file(MPI_File* file) {
  const char* name = file == &Specimens<MPI_File>::live ? "live" : "closed";
  MPI_File_open(MPI_COMM_WORLD, name, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, file);
}

void make_comms(int rank) {
  const int other = 1 - rank;
  const std::array ones = {1, 1};
  const std::array both = {other, other};
  MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, other, 0, &made.intercomm);
  MPI_Cart_create(MPI_COMM_WORLD, 1, &kRanks, std::array{0}.data(), 0, &made.line);
  MPI_Graph_create(MPI_COMM_WORLD, kRanks, std::array{2, 4}.data(), std::array{1, 1, 0, 0}.data(), 0, &made.graph);
  MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 2, both.data(), ones.data(), 2, both.data(), ones.data(),
                                 MPI_INFO_NULL, 0, &made.distributed_graph);
}

void receive_message(MPI_Message* message) {
  MPI_Mrecv(nullptr, 0, MPI_INT, message, MPI_STATUS_IGNORE);
}

// Where a predefined handle suits more calls than one that was made, it is the good one.
template <class Handle>
Handle replace_good(Handle predefined) {
  const Handle replaced = Specimens<Handle>::live;
  Specimens<Handle>::live = predefined;
  return replaced;
}

void set_up(int rank) {
  make_comms(rank);
  MPI_Psend_init(nullptr, 8, 0, MPI_INT, rank, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &made.partitioned_send);
  MPI_Precv_init(nullptr, 8, 0, MPI_INT, rank, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &made.partitioned_receive);
  make_specimens<MPI_File>(make_file, MPI_File_close);
  make_specimens<MPI_Session>([](MPI_Session* session) { MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, session); },
                              MPI_Session_finalize);
  make_specimens<MPI_Comm>([](MPI_Comm* comm) { MPI_Comm_dup(MPI_COMM_WORLD, comm); }, MPI_Comm_free);
  make_specimens<MPI_Group>([](MPI_Group* group) { MPI_Comm_group(MPI_COMM_WORLD, group); }, MPI_Group_free);
  make_specimens<MPI_Info>(MPI_Info_create, MPI_Info_free);
  make_specimens<MPI_Win>(make_window, MPI_Win_free);
  make_specimens<MPI_Message>(make_message, receive_message);
  make_specimens<int>(make_keyval, MPI_Comm_free_keyval);
  make_specimens<MPI_Datatype>([](MPI_Datatype* type) { MPI_Type_contiguous(1, MPI_INT, type); }, MPI_Type_free);
  make_specimens<MPI_Op>([](MPI_Op* op) { MPI_Op_create(AnyFunction(), 1, op); }, MPI_Op_free);
  make_specimens<MPI_Errhandler>([](MPI_Errhandler* handler) { MPI_Comm_create_errhandler(AnyFunction(), handler); },
                                 MPI_Errhandler_free);
  make_specimens<MPI_Request>(
      [](MPI_Request* request) { MPI_Recv_init(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, request); },
      MPI_Request_free);

  made.uncommitted = replace_good(MPI_INT);
  made.user_op = replace_good(MPI_SUM);
  made.for_comms = replace_good(MPI_ERRORS_RETURN);
  made.comm_keyval = good<int>();
  MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &made.type_keyval, nullptr);
  MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, MPI_WIN_NULL_DELETE_FN, &made.window_keyval, nullptr);
  MPI_Win_create_errhandler(AnyFunction(), &made.for_windows);
  MPI_Add_error_class(&made.error_class);
  MPI_Info_set(good<MPI_Info>(), "key", "value");
}

// No refused call may have changed anything, so all of this must work and leave no leak.
void tear_down() {
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
  MPI_Barrier(good<MPI_Comm>());
  for (MPI_Comm* comm : {&made.intercomm, &made.line, &made.graph, &made.distributed_graph}) MPI_Comm_free(comm);
  MPI_Request_free(&made.partitioned_send);
  MPI_Request_free(&made.partitioned_receive);
  MPI_File_close(&Specimens<MPI_File>::live);
  MPI_Session_finalize(&Specimens<MPI_Session>::live);
  MPI_Comm_free(&Specimens<MPI_Comm>::live);
  MPI_Group_free(&Specimens<MPI_Group>::live);
  MPI_Info_free(&Specimens<MPI_Info>::live);
  MPI_Win_free(&Specimens<MPI_Win>::live);
  MPI_Request_free(&Specimens<MPI_Request>::live);
  receive_message(&Specimens<MPI_Message>::live);
  MPI_Comm_free_keyval(&made.comm_keyval);
  MPI_Type_free_keyval(&made.type_keyval);
  MPI_Win_free_keyval(&made.window_keyval);
  MPI_Type_free(&made.uncommitted);
  MPI_Op_free(&made.user_op);
  MPI_Errhandler_free(&made.for_comms);
  MPI_Errhandler_free(&made.for_windows);
}

}  // namespace

void* fresh_memory() {
  return blocks.emplace_back().bytes;
}

void expect_refused(int code, Refusal expected, const char* description) {
  ++refusals;
  blocks.clear();
  const std::string actual = mismatch(code, expected);
  if (actual.empty()) return;
  ++failures;
  std::printf("%s: expected %s of class %d, got %s\n", description, expected.id, expected.error_class, actual.c_str());
}

void expect_tool_error(int code, int expected, bool is_finding, const char* description) {
  refusals += is_finding ? 1 : 0;
  blocks.clear();
  if (code == expected) return;
  ++failures;
  std::printf("%s: expected %d, got %d\n", description, expected, code);
}

Range* range(int first, int last, int stride) {
  auto* ranges = static_cast<Range*>(fresh_memory());
  std::ranges::copy(std::array{first, last, stride}, ranges[0]);
  return ranges;
}

const char* string_of_length(std::size_t length) {
  return static_cast<const char*>(std::memset(fresh_memory(), 'x', length));
}

int tag_upper_bound() {
  int* bound = nullptr;
  int is_found = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &bound, &is_found);
  return *bound;
}

int user_error_code() {
  return made.error_class;
}

MPI_Datatype uncommitted_datatype() {
  return made.uncommitted;
}

MPI_Comm intercomm() {
  return made.intercomm;
}

MPI_Comm comm_with(std::string_view topology) {
  if (topology == "kCartesian") return made.line;
  return topology == "kGraph" ? made.graph : made.distributed_graph;
}

MPI_Request partitioned(std::string_view side) {
  return side == "kSend" ? made.partitioned_send : made.partitioned_receive;
}

int keyval_for(std::string_view owner) {
  if (owner == "Comm") return made.comm_keyval;
  return owner == "Window" ? made.window_keyval : made.type_keyval;
}

int keyval_not_for(std::string_view owner) {
  return owner == "Comm" ? made.window_keyval : made.comm_keyval;
}

MPI_Errhandler errhandler_not_for(std::string_view owner) {
  return owner == "Comm" ? made.for_windows : made.for_comms;
}

MPI_Op op_not_for(std::string_view use) {
  if (use == "kReduce") return MPI_REPLACE;
  return use == "kAccumulate" ? MPI_NO_OP : made.user_op;
}

// It needs --initial-errhandler mpi_errors_return, and prints how many calls each rank had refused.
int main() {
  call_while_not_running("state.not-initialized");
  MPI_Init(nullptr, nullptr);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  set_up(rank);
  if (rank == kOwnRank) {
    set_up_tools();
    pass_bad_values();
    tear_down_tools();
  }
  call_without_tools();
  tear_down();
  MPI_Finalize();
  call_while_not_running("state.finalized");
  std::printf("refused %d\n", refusals);
  return failures == 0 ? 0 : 1;
}
