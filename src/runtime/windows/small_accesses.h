// Small puts and gets under a lock, in a window whose memory the origin can map.
//
// A put is a plain store. Its record for the target's observer goes into the target's inbox, where room for it is
// claimed before the store. So the record comes before any packet that the store leads to, and nobody waits for it. A
// fetch that is already under way would see the store without its record, so a put then is sent as usual.
//
// An access that only repeats the last one needs no record of its own, as long as nobody has been told of the flush
// between them: whatever races with one races with the other. The record is held back, and dropped at the next flush. A
// get can be such a repeat only if it finds the same data, since new data would teach the origin of its writer. A put
// is none once the target has polled, since that makes it forget the last put.
#pragma once

#include "runtime/windows/access.h"
#include "runtime/windows/protocol.h"

namespace strictmpi {

// Carries out a put or get. Returns false if it has to be sent as usual.
bool try_small_access(const Buffer& local, const RemoteBuffer& target, bool is_put);

// Whether this rank can reach the target's memory by itself, in the current epoch.
bool is_mapped_under_lock(const RemoteBuffer& target);
// Writes to the mapped memory of a target, and to its mirror. Room for the record has to be claimed already.
void store_in_target(Target& target, Segment segment, const std::byte* data, const VectorClock& clock);

// A program that fetches may be polling for a rank that needs its core. So where cores are shared, a few direct fetches
// are followed by one that is sent, and whose wait lets the others run.
bool may_fetch_directly();
void note_sent_fetch();

struct SmallAccess {
  Window* window;
  int rank;
  Segment segment;
  bool is_put;

  friend bool operator==(const SmallAccess&, const SmallAccess&) = default;
};

// A small get that is sent as usual can be repeated later. Its call has just shared `clock`.
std::optional<SmallAccess> as_small_access(const Buffer& local, const RemoteBuffer& target, bool is_put);
void note_recorded(const SmallAccess& access, const AccessInfo& info, const VectorClock& clock);
void note_fetched(Count number, Bytes data);

// A flush calls this function first. If it returns true, nothing else to the repeat's target is left to flush.
bool merge_repeat(Window& window, RankRange ranks);
// A flush calls this function after the tick that it tells the targets, with the clock before that tick. `only_rank`
// is kProcNull if it tells several.
void note_flush(const Window& window, int only_rank, const VectorClock& before);

void note_window_polled();

// Counts the windows in which other ranks can store.
void expect_small_puts(int windows);

struct SmallPuts {
  // The count of other ranks' stores, or null if none are expected.
  const std::atomic<std::uint64_t>* begun = nullptr;
  std::uint64_t seen = 0;
};
inline constinit SmallPuts small_puts;

void take_new_records();
// The program may have seen a small put whose record is still in the inbox. So the library has to call this function
// whenever the program enters it.
inline void take_records_of_small_puts() {
  if (small_puts.begun != nullptr && *small_puts.begun != small_puts.seen) take_new_records();
}

}  // namespace strictmpi
