// The messages between the monitors of a job's hosts. Every host runs an agent (agent.h). The first host also runs the
// head (head.h), and the second is the deputy: a standby that writes the reports if the head's host is lost.
#pragma once

#include "runtime/protocol/monitor_protocol.h"
#include "runtime/transport/job_memory.h"

namespace strictmpi::cluster {

inline constexpr int kHead = 0;
inline constexpr int kDeputy = 1;

namespace message {

// The part of a rank's slot that other hosts keep a copy of.
struct RankState {
  int rank = 0;
  pid_t pid = 0;
  Phase phase = Phase::kStarting;
  bool uses_world = false;
  bool has_exited = false;
  std::string address;

  friend bool operator==(const RankState&, const RankState&) = default;
};

// Sent to all hosts. An update with no changes serves as a heartbeat.
struct Update {
  std::vector<RankState> changes;
  std::uint64_t progress = 0;
};

// FromRank and ToRank carry an encoded MonitorMessage between a rank and the head.
struct FromRank {
  int rank = 0;
  std::string monitor_message;
};

struct ToRank {
  int rank = 0;
  std::string monitor_message;
};

// Findings as a JSON report. An agent sends the head its host's new findings, and the head sends the deputy all so far.
struct Findings {
  std::string report;
};

// Sent to the head, with the bytes of a rank's CrashRecord.
struct Crashed {
  int rank = 0;
  std::string crash_record;
};

// Sent to the head when a rank has ended.
struct RankExit {
  int rank = 0;
  // The rank's connection closed without an Exit message, so its status is unknown.
  bool has_vanished = false;
  int status = 0;
  int signal = 0;
  bool has_unsent_records = false;
  // The wall-clock time at which the agent saw the rank end, in microseconds.
  Count time = 0;
};

// Sent by the head, with the MonitorCommands to put into a rank's slot.
struct Commands {
  int rank = 0;
  std::uint32_t snapshot = 0;
  bool must_end = false;
  std::uint32_t loop_proof = 0;
  Freedom freedom = Freedom::kNone;
};

struct Kill {
  int rank = 0;
};

// Answered with RunningStack.
struct ReadStack {
  int rank = 0;
};

struct RunningStack {
  int rank = 0;
  CodeStack stack;
};

// Sent to the head, with the hosts whose heartbeats no longer reach the sender.
struct Silent {
  std::vector<int> hosts;
};

// Sent to all hosts when the reports have been written.
struct Finish {
  int status = 0;
};

}  // namespace message

using Message = std::variant<message::Update, message::FromRank, message::ToRank, message::Findings, message::Crashed,
                             message::RankExit, message::Commands, message::Kill, message::ReadStack,
                             message::RunningStack, message::Silent, message::Finish>;

std::string encode_message(const Message& message);
// Returns nullopt if the bytes cannot be decoded, as when they come from a monitor of another version.
std::optional<Message> decode_message(std::string_view bytes);

message::RankState state_of(int rank, const RankSlot& slot);
void copy_state(const message::RankState& state, RankSlot& slot);

}  // namespace strictmpi::cluster
