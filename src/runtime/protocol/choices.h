// A run's free choices, as ranks log them, recordings store them and plans prescribe them.
//
// A choice is identified by its rank, its stream and its position in that stream, and never by a time or an address.
// Each of a rank's threads has a stream, whose position counts the thread's operations and successful polls. So neither
// unsuccessful polls nor calls such as MPI_Wtime change it.
#pragma once

#include <atomic>
#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "runtime/calls/location.h"

namespace strictmpi::protocol {

// Threads are numbered from 0, in the order in which they were created.
using Stream = std::uint16_t;
// The order in which a rank's threads start their operations.
inline constexpr Stream kTurnStream = 0x7fff;
// The order in which locks and atomic accesses reach each of a rank's windows.
inline constexpr Stream kFirstWindowStream = 0x8000;

// Each kind says what a choice's value is. The numbers are stored in recordings.
enum class ChoiceKind : std::uint16_t {
  // The source of a receive or probe, as its communicator numbers it.
  kReceive = 0,
  kProbe = 1,
  // The index of a request. kSome has one Choice for each request that it completes.
  kAny = 2,
  kSome = 3,
  // A test of all its requests, a window or a partition: kSucceeded.
  kTest = 4,
  // A send that is marked for cancellation: kSucceeded if it is received all the same.
  kCancel = 5,
  // The origin of a lock or an atomic access, as the job numbers it.
  kAccess = 6,
  // A thread's number.
  kTurn = 7,
  kLast = kTurn,
};

inline constexpr int kSucceeded = 0;
inline constexpr int kNotYet = -10;
inline constexpr int kCancelled = -11;

// Where a choice is made. The signature tells apart the polls at one position, and shows if a program has diverged.
struct ChoicePoint {
  Count position = 0;
  std::uint32_t signature = 0;
  Stream stream = 0;
  ChoiceKind kind{};

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy misreads the comparison with 0 that the compiler generates
  friend auto operator<=>(const ChoicePoint&, const ChoicePoint&) = default;
};

// Probes and waits have even signatures, and their polls odd ones.
inline bool is_poll(const ChoicePoint& point) {
  using enum ChoiceKind;
  const bool may_be_poll = point.kind == kProbe || point.kind == kAny || point.kind == kSome;
  return point.kind == kTest || (may_be_poll && point.signature % 2 == 1);
}

struct Choice {
  // A poll that has failed n times is logged whenever n is a power of two, with `failures` set to 2n - 1. The last such
  // record then covers all its failures.
  bool is_failure() const { return value == kNotYet; }

  ChoicePoint point;
  // How often the poll says "not yet" before it has this value.
  std::uint32_t failures = 0;
  std::int32_t value = 0;
};
static_assert(std::has_unique_object_representations_v<Choice>);

// In a plan, this even number of failures stands for a short while.
inline constexpr std::uint32_t kFailForAWhile = 100;

using Choices = std::vector<Choice>;

inline std::string bytes_of(std::span<const Choice> choices) {
  return {reinterpret_cast<const char*>(choices.data()), choices.size_bytes()};
}

inline void append_choices(std::string_view bytes, Choices& choices) {
  const std::size_t added = bytes.size() / sizeof(Choice);
  choices.resize(choices.size() + added);
  if (added > 0) std::memcpy(&choices[choices.size() - added], bytes.data(), added * sizeof(Choice));
}

// The choices that hold for a whole run.
struct Policies {
  // If not, a standard send completes only when it is matched.
  bool buffers_sends = true;
  // If so, a collective waits only for the ranks whose data it needs.
  bool collectives_leave_early = false;

  friend bool operator==(Policies, Policies) = default;
};

// What a rank is to do in this run. The rank sends an empty Plan as it starts, and the monitor answers with its own.
struct Plan {
  Policies policies;
  // The bytes of the choices that are prescribed. All others are free.
  std::string choices;
  // Whether any rank of the job has such choices.
  bool is_prescriptive = false;
  // If not zero, the rank is starved (replay/starvation.h), and waits for this many microseconds at most.
  Count starvation_timeout = 0;
  // Where the Trace lies in the job's shared memory, or zero.
  Count trace_offset = 0;
};

// The bytes of a rank's next choices. A rank sends an empty log to have its ChoiceRing emptied.
struct ChoiceLog {
  std::string choices;
};

// Describes a call that the trace refers to.
struct ChoiceSite {
  StackId site = 0;
  Location location;
};

// The program has made another call than the plan expects.
struct Diverged {
  Location call;
  ChoiceKind expected{};
};

// The choices that a rank has logged and its host's monitor has not yet taken. They lie in shared memory, so that they
// outlast a rank that crashes or is killed. A ring is never constructed, and starts as all zeros.
struct ChoiceRing {
  static constexpr Count kCapacity = 1 << 15;

  alignas(64) std::atomic<Count> written;
  alignas(64) std::atomic<Count> taken;
  alignas(64) Choice choices[kCapacity];
};

}  // namespace strictmpi::protocol
