// The packets of RMA (one-sided communication): accesses, their replies, and the signals that synchronize epochs.
// Packets from one rank to another arrive in order, so the reply to a signal confirms all earlier accesses.
#pragma once

#include "runtime/progress/dispatch.h"
#include "runtime/reductions/kernels.h"
#include "runtime/windows/window.h"

namespace strictmpi {

// A run of bytes in the target's window.
struct Segment {
  Count offset;
  Count bytes;

  friend bool operator==(Segment, Segment) = default;
};

enum class EpochKind : std::uint8_t { kFence, kStart, kLock };

// What the observer at the target learns about an RMA operation.
struct AccessInfo {
  // The origin's call, which has been described to the target by describe_site_to(). A refusal returns it to the
  // origin.
  Site site;
  // The operation's sequence number at the origin. For a fetch, this number is also its tick in
  // LogicalThread::kFetchLane.
  Count number;
  // How many fences the origin has called on the window.
  Count fences;
  int origin;
  EpochKind epoch;
  bool is_atomic;
  // Whether the observer is to see the access. Accesses to the library's own windows are not observed, nor is the
  // resending of a direct access.
  bool is_observed;
  // The origin shares memory with other ranks, through which they can synchronize without the library seeing it.
  bool shares_memory;
};

inline Count number_access() {
  static Count accesses = 0;
  return ++accesses;
}

// Describes the access that the current call makes.
AccessInfo access_info_of(const Window& window, bool is_atomic);
// A fetch that is complete at its origin is complete at the target, which needs no signal to see that.
ClockEpoch epoch_of_fetch(Count number);

// A self-contained part of an RMA operation, so that the target needs neither the datatype nor any state. The header is
// followed by the segments, then the origin's packed data, then for a compare-and-swap the value to compare with. A put
// is sent as Builtin::kReplace, and a get as a fetch with Builtin::kNoOp.
struct AccessFragment {
  static constexpr PacketType kType = PacketType::kAccess;
  static constexpr Count kMaxBytes = 16 << 10;
  static constexpr Count kMaxSegments = 256;

  Context window;
  // The origin's request, if the operation fetches the target's previous contents, and otherwise zero.
  Cookie fetcher;
  // The fragment's offset in the operation's packed data.
  Count position;
  Count bytes;
  Count segments;
  AccessInfo info;
  Builtin op;
  Operand operand;
  bool compares;
  // The origin has made the access itself (small_accesses.h, mapped_accesses.h). The fragment is only for the observer,
  // and has no data.
  bool is_done = false;
  // The access has repeated the origin's previous one, and the fragment comes some time after it.
  bool is_late = false;
};

// Changes the segments of the memory at `base` as the fragment says. `operands` is the data that follows its segments.
void apply_update(Address base, const AccessFragment& fragment, std::span<const Segment> segments,
                  const std::byte* operands);

// Announces a large, contiguous put or get whose data is copied directly between the two ranks' memories, as in a
// rendezvous: the target reads a put's data, and the origin a get's. The fragment has only `segment`, and no data
// follows.
struct DirectAccess {
  static constexpr PacketType kType = PacketType::kDirectAccess;
  static constexpr Count kSmallestBytes = 32 << 10;

  AccessFragment fragment;
  Segment segment;
  Cookie access;
  // The address of a put's data at the origin, or zero if the origin writes the data to the target's SharedPages
  // itself.
  Address data;
};

struct DirectReply {
  static constexpr PacketType kType = PacketType::kDirectReply;
  enum class Result : std::uint8_t {
    kDone,
    // The origin of a get may read its data, which is at `data`.
    kReadable,
    // The origin has to resend the access in fragments, which are not observed a second time.
    kUnreadable,
  };

  Cookie access;
  Result result;
  Address data = 0;
};

struct IncomingAccess {
  const AccessFragment& fragment;
  std::span<const Segment> segments;
  // The origin's vector clock at the call.
  const VectorClock& clock;
  // The access is a DirectAccess whose data may be in the window already.
  bool is_copied_by_origin = false;
};

// Carries fetched data, or says that a dynamic window has no memory at `refused`.
struct AccessReply {
  static constexpr PacketType kType = PacketType::kAccessReply;

  AccessFragment fragment;
  int target_rank;
  bool is_refused;
  Segment refused;
  KnownValues known_values = {};
};

// A synchronization message: a step of the lock protocol, a flush, or a post or complete of an active-target epoch.
struct WindowSignal {
  static constexpr PacketType kType = PacketType::kWindowSignal;
  enum class Meaning : std::uint8_t {
    kLockShared,
    kLockExclusive,
    // A request for a shared lock has waited long behind an exclusive one, and asks to overtake it.
    kOvertake,
    kGrant,
    kUnlock,
    kFlush,
    kFlushed,
    // A flush of accesses that are all done, which needs no reply.
    kFlushNotice,
    kPost,
    kComplete,
  };

  Meaning meaning;
  // For a flush or an unlock, the sender's Target::issued, which kFlushed returns.
  Count accesses = 0;
  // The sender's clock epoch at which it posted, or at which it will know the flushed accesses to be complete.
  ClockEpoch clock_epoch = {};
  // The call that locks or posts, which has been described to the receiver by describe_site_to().
  Site site = {};
  unsigned assertions = 0;
  Context window = 0;
  int sender_rank = 0;
  // How many fences the sender has called on the window.
  Count fences = 0;
};

// Tells the observer at a rank of loads or stores that another has made in its part of a shared window. This is the
// header of a fragmented message that holds their vector clock.
struct SharedAccess {
  static constexpr PacketType kType = PacketType::kSharedAccess;

  Context window;
  Site site;
  Segment first_run;
  Count stride;
  Count runs;
  ClockEpoch done;
  Count load_bytes;
  int origin;
  bool writes;
};

// Fills in the signal's window and sender, and sends it. The vector clock is left out only for a signal that creates no
// happens-before edge.
void send_signal(const Window& window, int rank, WindowSignal signal);
void send_signal(const Window& window, int rank, WindowSignal signal, const VectorClock& clock);

void on_packet(Peer sender, const AccessFragment& fragment, Bytes data);
void on_packet(Peer sender, const DirectAccess& direct, Bytes data);
void on_packet(Peer sender, const DirectReply& reply, Bytes data);
void on_packet(Peer sender, const AccessReply& reply, Bytes data);
void on_packet(Peer sender, const WindowSignal& signal, Bytes data);
void on_packet(Peer sender, const SharedAccess& access, Bytes data);

inline void register_rma_packets() {
  register_packets<AccessFragment, DirectAccess, DirectReply, AccessReply, WindowSignal, SharedAccess>();
}

}  // namespace strictmpi
