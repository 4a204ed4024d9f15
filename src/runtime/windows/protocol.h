#pragma once

#include "runtime/progress/packet.h"
#include "runtime/reductions/kernels.h"
#include "runtime/windows/window.h"

namespace strictmpi {

// A run of bytes in the target's window.
struct Segment {
  Count offset;
  Count bytes;
};

enum class EpochKind : std::uint8_t { kFence, kStart, kLock };

// What the target's observer gets to know of an operation.
struct AccessTerms {
  // It has been introduced to the target. The origin gets it back with a refusal.
  Site site;
  // Counts the origin's operations, and is their tick in its lane of fetches.
  Count number;
  // How many fences the origin has called on the window.
  Count fences;
  int origin;
  EpochKind epoch;
  bool is_atomic;
  // The library's own windows are not observed.
  bool is_programs;
  // The origin has memory in common with other ranks, through which they can synchronize unseen.
  bool shares_memory;
};

// A part of a one-sided operation that stands alone, so that the target needs neither the datatype nor any state.
// Its segments follow, then the origin's packed data, then for a compare-and-swap the value to compare with.
// A put replaces bytes, and a get fetches them with no operation.
struct AccessFragment {
  static constexpr PacketType kType = PacketType::kAccess;
  static constexpr Count kMaxBytes = 16 << 10;
  static constexpr Count kMaxSegments = 256;

  Context window;
  // Zero unless the origin wants what the target held before.
  Cookie fetcher;
  // Where in the operation's packed data it begins.
  Count position;
  Count bytes;
  Count segments;
  AccessTerms terms;
  Builtin op;
  Operand operand;
  bool compares;
};

// A large put or get of one run, whose data is read straight from the other rank's memory: a put's by the target, and a
// get's by the origin. The fragment has that one segment, and no data follows.
struct DirectAccess {
  static constexpr PacketType kType = PacketType::kDirectAccess;
  static constexpr Count kSmallestBytes = 32 << 10;

  AccessFragment fragment;
  Segment segment;
  Cookie access;
  // Where a put has its data. Zero if the origin writes that to the target's SharedPages itself.
  Address data;
};

struct DirectReply {
  static constexpr PacketType kType = PacketType::kDirectReply;
  enum class Result : std::uint8_t {
    kDone,
    // A get can go on, and finds its data at `data`.
    kReadable,
    // The data has to travel in fragments after all, which are not observed again.
    kUnreadable,
  };

  Cookie access;
  Result result;
  Address data = 0;
};

struct ArrivedAccess {
  const AccessFragment& fragment;
  std::span<const Segment> segments;
  // What preceded the call at the origin.
  const VectorClock& past;
};

// Carries fetched data, or says that a dynamic window has no memory at `refused`.
struct AccessReply {
  static constexpr PacketType kType = PacketType::kAccessReply;

  AccessFragment fragment;
  int target_rank;
  bool is_refused;
  Segment refused;
};

struct WindowSignal {
  static constexpr PacketType kType = PacketType::kWindowSignal;
  enum class Meaning : std::uint8_t {
    kLockShared,
    kLockExclusive,
    // A shared claim has waited long behind an exclusive one, and asks to overtake it.
    kInsist,
    kGrant,
    kUnlock,
    kFlush,
    kFlushed,
    kPost,
    kComplete,
  };

  Meaning meaning;
  Count accesses = 0;
  // When the sender has posted, or will know those accesses to be complete.
  Moment moment = {};
  // The call that locks or posts, which has been introduced.
  Site site = {};
  unsigned assertions = 0;
  Context window = 0;
  int sender_rank = 0;
};

// It fills in the window and the sender. The past is left out only where the signal orders nothing.
void send_signal(const Window& window, int rank, WindowSignal signal);
void send_signal(const Window& window, int rank, WindowSignal signal, const VectorClock& past);

void on_packet(Peer sender, const AccessFragment& fragment, Bytes data);
void on_packet(Peer sender, const DirectAccess& direct, Bytes data);
void on_packet(Peer sender, const DirectReply& reply, Bytes data);
void on_packet(Peer sender, const AccessReply& reply, Bytes data);
void on_packet(Peer sender, const WindowSignal& signal, Bytes data);

}  // namespace strictmpi
