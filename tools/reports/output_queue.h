// Nonblocking access to this process's standard output and error. Text that a reader does not take at once is queued,
// so that a slow reader never delays the monitor's event loop. Text for one file keeps its order. The queue is not
// thread-safe.
#pragma once

#include <poll.h>

#include <array>
#include <deque>
#include <string>

#include "runtime/base/descriptor.h"
#include "runtime/base/types.h"

namespace strictmpi::reports {

class OutputQueue {
 public:
  OutputQueue();

  // Returns false once nobody reads the stream any more. After any other failure, the stream's text is dropped.
  bool write(int stream, std::string_view text);

  // An event loop polls interests(), and calls write_what_fits() when one of them is ready.
  std::array<pollfd, 2> interests() const;
  void write_what_fits();
  // Whether so much is queued that the ranks' output should be left in their pipes.
  bool is_full() const { return queued_bytes_ >= kMostBytes; }

  // Waits until all is written. What is left at the deadline is written by a process that outlives this one.
  void flush();
  void limit_flush_to(Clock::time_point deadline) { deadline_ = std::min(deadline_, deadline); }

  // Whether text has been dropped, as on a full disk. A failure of standard output has been reported on standard error.
  bool has_failed() const;

 private:
  static constexpr std::size_t kMostBytes = 64 << 20;

  struct Stream {
    explicit Stream(int number);
    // Works like write(2), but fails with EAGAIN rather than wait for a reader.
    ssize_t write_without_waiting(std::string_view text) const;

    int number;
    bool has_reader = false;
    Descriptor nonblocking_terminal;
    int error = 0;
  };

  struct Piece {
    Stream* stream;
    std::string text;
    std::size_t written = 0;
  };

  using Pieces = std::deque<Piece>;

  void write_queued(Pieces& pieces);
  // Returns false if the rest of the piece has to wait.
  bool write_piece(Piece& piece);
  void write_until(Clock::time_point deadline);

  std::array<Stream, 2> streams_;
  // If both streams lead to one file, they share the first queue.
  bool is_one_file_;
  std::array<Pieces, 2> queues_;
  std::size_t queued_bytes_ = 0;
  Clock::time_point deadline_ = kNever;
};

OutputQueue& output_queue();

}  // namespace strictmpi::reports
