#pragma once

#include <optional>
#include <string>
#include <variant>

#include "runtime/job/cluster.h"
#include "runtime/job/launch_variable.h"
#include "runtime/job/standing.h"
#include "runtime/job/variables.h"

namespace strictmpi {

// An unknown function or file is empty, and an unknown line 0.
struct SourceFrame {
  std::string function;
  std::string file;
  int line = 0;
  std::string module;
  Address offset = 0;
  // The text of the line, and for one frame of a stack, of those around it. Only reports have these.
  std::string source = {};
  std::vector<std::string> before = {};
  std::vector<std::string> after = {};
};

using SourceStack = std::vector<SourceFrame>;

// What a finding says, apart from where.
struct Wording {
  std::string id;
  std::string severity;
  std::string mpi_class;
  std::string message;
  std::string fix;
};

// What ranks and the monitor say to each other.
namespace notice {

// A finding that has been seen `count` more times.
struct Finding : Wording {
  std::vector<Location> locations;
  RankSet ranks;
  Count count = 0;
  std::vector<Location> history = {};
  // The process that waits for a Treatment, or zero.
  pid_t asker = 0;
};

// What suppressions and options have made of a finding.
struct Treatment {
  bool is_suppressed = false;
  bool is_error = false;
  // The rank is to wait for a debugger, and then say Resumed.
  bool must_hold = false;
};

struct Resumed {
  int rank = 0;
};

// Answered with an empty Treatment, so that it is known before any rank can make the finding.
struct Expect {
  std::string id;
  Location location;
};

// The rank is about to exit, and the job must end with it.
struct EndJob {
  int status = 0;
};

// Answered with Symbolized.
struct Symbolize {
  CodeStack stack;
};

struct Symbolized {
  SourceStack stack;
};

// From a rank that is no child of its monitor, and from that monitor when it has written the reports.
struct Exit {
  int status = 0;
  // One that has killed the rank, as its parent has seen.
  int signal = 0;
};

// From a rank whose slot has its address, and from a host's monitor that has started.
struct Reachable {
  std::string address;
};

// The network has lost packets on their way to this rank.
struct Unreachable {
  int rank = 0;
};

// All sends that the rank released on the monitor's order have been received.
struct Delivered {
  std::uint32_t order = 0;
};

// In a job that spans hosts, the monitor keeps the published names. It answers with the port that the name had.
struct Name {
  enum class Action { kLookUp, kPublish, kUnpublish };

  Action action = Action::kLookUp;
  std::string service;
  std::string port = {};
};

// Answered with Spawned.
struct Spawn {
  struct Program {
    int ranks = 0;
    std::vector<std::string> words;
    std::string directory;
  };

  std::vector<Program> programs;
  // Where in the job's memory the parents have described themselves.
  Count offset = 0;
  Count bytes = 0;
};

struct Spawned {
  RankRange world;
  // Empty if all were started. Otherwise none was.
  std::string failure;
};

}  // namespace notice

using Notice = std::variant<notice::Finding, notice::EndJob, notice::Symbolize, notice::Symbolized, notice::Exit,
                            notice::Standing, notice::Delivered, notice::Treatment, notice::Resumed, notice::Expect,
                            notice::Spawn, notice::Spawned, notice::FindVariables, notice::Variables, notice::Reachable,
                            notice::Unreachable, notice::Name, Cluster>;

std::string encode_notice(const Notice& notice);
// None if the bytes are no notice.
std::optional<Notice> decode_notice(std::string_view bytes);

// The socket is a SOCK_SEQPACKET one. Both say when the other end has gone.
bool send_notice(int socket, const Notice& notice);
std::optional<Notice> receive_notice(int socket);

}  // namespace strictmpi
