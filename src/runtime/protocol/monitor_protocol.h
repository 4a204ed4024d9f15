// The messages that ranks and the monitor exchange, and the functions that send them over a rank's socket. A message's
// type is encoded as its index in MonitorMessage.
#pragma once

#include <optional>
#include <string>
#include <variant>

#include "runtime/config/launch_variable.h"
#include "runtime/errors/problem.h"
#include "runtime/protocol/arguments.h"
#include "runtime/protocol/blocking_log.h"
#include "runtime/protocol/choices.h"
#include "runtime/protocol/cluster.h"
#include "runtime/protocol/file_log.h"
#include "runtime/protocol/variables.h"
#include "runtime/protocol/wait_state.h"

namespace strictmpi {

// A symbolized frame. An unknown function or file is empty, and an unknown line is 0.
struct SourceFrame {
  std::string function;
  std::string file;
  int line = 0;
  std::string module;
  Address offset = 0;
  // The code is optimized or has no debug information, so frames next to this one may be missing.
  bool may_hide_frames = false;
  // The text of the source line, and for one frame of a stack, of the lines around it. Only reports fill these in.
  std::string source = {};
  std::vector<std::string> before = {};
  std::vector<std::string> after = {};
};

using SourceStack = std::vector<SourceFrame>;

// A finding's text and classification, without its locations.
struct Wording {
  std::string id;
  std::string severity;
  std::string mpi_class;
  std::string message;
  std::string fix;
};

Wording wording_of(const Problem& problem);

namespace protocol {

// A finding that has been seen `count` more times.
struct Finding : Wording {
  std::vector<Location> locations;
  RankSet ranks;
  Count count = 0;
  std::vector<Location> history = {};
  // The process that waits for a Disposition, or zero.
  pid_t waiting_process = 0;
};

// The monitor's answer to a Finding: how suppressions and options treat it.
struct Disposition {
  bool is_suppressed = false;
  bool is_error = false;
  // Whether the rank must wait for a debugger, and then send Resumed.
  bool must_hold = false;
};

struct Resumed {
  int rank = 0;
};

// Announces an expected finding. The rank waits for an empty Disposition, so that the monitor knows of the expectation
// before any rank can report the finding.
struct Expect {
  std::string id;
  Location location;
};

// The rank is about to exit, and the job must end with it.
struct EndJob {
  int status = 0;
};

// The monitor answers with Symbolized.
struct Symbolize {
  CodeStack stack;
};

struct Symbolized {
  SourceStack stack;
};

// Asks whether all of a module was built with -fsanitize=mpi. The monitor answers with the same message.
struct Instrumentation {
  CodeAddress module;
  bool is_whole = false;
};

// A rank that is not its monitor's child sends its exit status. The monitor answers with an Exit of its own once it has
// written the reports.
struct Exit {
  int status = 0;
  // The signal that has killed the rank, as its parent has seen it, or zero.
  int signal = 0;
};

// A rank sends this message once its slot holds its network address, and a host's monitor once it has started.
struct Reachable {
  std::string address;
};

// The network has lost packets on their way to `rank`.
struct Unreachable {
  int rank = 0;
  std::string reason;
};

// The occurrences of one kind of Unchecked since the last such message.
struct LeftUnchecked {
  Unchecked kind{};
  Count count = 0;
};

// In a job that spans hosts, the monitor keeps the published service names. The answer holds the port that the name
// had.
struct Name {
  enum class Action { kLookUp, kPublish, kUnpublish };

  Action action = Action::kLookUp;
  std::string service;
  std::string port = {};
};

// A call of MPI_Psend_init or MPI_Precv_init whose peer is a rank of the same job.
struct PartitionedInit {
  std::uint64_t context = 0;
  bool is_send = false;
  int peer = 0;
  int tag = 0;
  Location call;
};

// The monitor answers with Spawned.
struct Spawn {
  struct Program {
    int ranks = 0;
    std::vector<std::string> words;
    std::string directory;
  };

  std::vector<Program> programs;
  // Where the description of the parents lies in the job's shared memory.
  Count offset = 0;
  Count bytes = 0;
  Location call = {};
};

struct Spawned {
  RankRange world;
  // The text is empty if all ranks were started. Otherwise none was.
  std::string failure;
};

}  // namespace protocol

using MonitorMessage =
    std::variant<protocol::Finding, protocol::EndJob, protocol::Symbolize, protocol::Symbolized, protocol::Exit,
                 protocol::WaitState, protocol::BlockingLog, protocol::LeftUnchecked, protocol::Disposition,
                 protocol::Resumed, protocol::Expect, protocol::Spawn, protocol::Spawned, protocol::FindVariables,
                 protocol::Variables, protocol::Reachable, protocol::Unreachable, protocol::Name, Cluster,
                 protocol::Plan, protocol::ChoiceLog, protocol::ChoiceSite, protocol::Diverged,
                 protocol::Instrumentation, protocol::TraceArgument, protocol::ArgumentTrace, protocol::ScopeEnd,
                 protocol::FileLog, protocol::PartitionedInit>;

std::string encode_monitor_message(const MonitorMessage& message);
// Returns nullopt if the bytes are not a valid message.
std::optional<MonitorMessage> decode_monitor_message(std::string_view bytes);

// The socket must be of type SOCK_SEQPACKET. The functions return false or nullopt once the other end has closed.
bool send_monitor_message(int socket, const MonitorMessage& message);
std::optional<MonitorMessage> receive_monitor_message(int socket);

// For a rank that describes a call to another rank.
std::string encode_location(const Location& location);
Location decode_location(std::string_view bytes);

}  // namespace strictmpi
