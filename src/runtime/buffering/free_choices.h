// A replay without buffering keeps the matching of the real run. Where it gets stuck, that proves nothing if a wildcard
// could have taken another message, a cancelled operation could have been matched, or another thread could have acted.
// This module notices those cases, and logs them as free choices (blocking_log.h).
#pragma once

#include "runtime/buffering/blocking_log.h"
#include "runtime/state/job.h"

namespace strictmpi {

struct MatchedMessage {
  std::uint64_t context;
  int source;
  int tag;
};

// Notes that a receive or probe with MPI_ANY_SOURCE, started at `position`, has taken a message that comes after
// releases. `wanted_tag` can be kAnyTag.
STRICTMPI_RARE void note_wildcard(const MatchedMessage& message, int wanted_tag, Count position,
                                  const VectorClock& releases);

// Logs a free choice for each noted wildcard that could have taken this later message instead of its own.
STRICTMPI_RARE void look_for_rivalled_wildcards(const MatchedMessage& message);
inline bool has_noted_wildcards = false;

inline void note_matched_message(const MatchedMessage& message) {
  if (unlikely(has_noted_wildcards)) look_for_rivalled_wildcards(message);
}

// Notes that the program cancels an operation that it has started at `position`.
void note_cancellation(Count position);

// Whether one thread can call MPI while another waits in it.
bool threads_are_concurrent();

// The thread of the latest blocking point, or null once another thread has started an operation since.
inline const void* thread_of_blocking_point = nullptr;
void note_thread_of_blocking_point();
STRICTMPI_RARE void note_other_thread();

inline void note_thread_of_operation() {
  if (unlikely(thread_of_blocking_point != this_thread_tag() && thread_of_blocking_point != nullptr))
    note_other_thread();
}

}  // namespace strictmpi
