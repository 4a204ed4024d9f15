#pragma once

#include "runtime/job/monitor_protocol.h"
#include "runtime/transport/job_memory.h"

// What the monitors of a job's hosts say to each other. The first host's is the head, and the second's its deputy.
namespace strictmpi::cluster {

inline constexpr int kHead = 0;
inline constexpr int kDeputy = 1;

namespace message {

// What other hosts copy of a rank's slot.
struct RankState {
  int rank = 0;
  pid_t pid = 0;
  Phase phase = Phase::kStarting;
  bool uses_world = false;
  bool has_exited = false;
  std::string address;

  friend bool operator==(const RankState&, const RankState&) = default;
};

// To all. With no changes, it is a sign of life.
struct Update {
  std::vector<RankState> changes;
  std::uint64_t progress = 0;
};

// From a rank to the head, or the other way.
struct FromRank {
  int rank = 0;
  std::string notice;
};

struct ToRank {
  int rank = 0;
  std::string notice;
};

// As a JSON report. To the head: those that are new on a host. To the deputy: all so far.
struct Findings {
  std::string report;
};

struct Crashed {
  int rank = 0;
  std::string remains;
};

struct Left {
  int rank = 0;
  // It has not said how.
  bool has_vanished = false;
  int status = 0;
  int signal = 0;
  // When that was seen, in microseconds of the calendar.
  Count time = 0;
};

struct Order {
  int rank = 0;
  std::uint32_t survey = 0;
  std::uint32_t release = 0;
  bool must_end = false;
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

// To the head, of hosts that the sender no longer hears.
struct Silent {
  std::vector<int> hosts;
};

// To all, when the reports have been written.
struct Finish {
  int status = 0;
};

}  // namespace message

using Message = std::variant<message::Update, message::FromRank, message::ToRank, message::Findings, message::Crashed,
                             message::Left, message::Order, message::Kill, message::ReadStack, message::RunningStack,
                             message::Silent, message::Finish>;

std::string encode_message(const Message& message);
// None if it is from a monitor of another version.
std::optional<Message> decode_message(std::string_view bytes);

message::RankState state_of(int rank, const RankSlot& slot);
void copy_state(const message::RankState& state, RankSlot& slot);

}  // namespace strictmpi::cluster
