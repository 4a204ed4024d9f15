#pragma once

#include <poll.h>

#include <string>

#include "mpiexec/switchboard.h"
#include "runtime/base/types.h"

namespace strictmpi::mpiexec {

// Passes a rank's output on by whole lines, so that those of different ranks do not mix.
class LineForwarder {
 public:
  // A longer line is passed on in pieces.
  static constexpr std::size_t kLongestLine = 1 << 20;

  LineForwarder() = default;
  // The source does not block. `tag` goes before each line.
  LineForwarder(Switchboard::Line source, int destination, std::string tag);

  // Reads once. Returns whether there may be more.
  bool forward();
  // Passes on an unfinished line too.
  void flush();
  // On a terminal, an unfinished line that has stood for a while is a prompt, and is shown.
  // Returns whether one is still waiting.
  bool flush_stale_prompt();

 private:
  void pass_on(std::size_t bytes);
  std::string tagged(std::string_view text);

  Switchboard::Line source_;
  int destination_ = -1;
  bool is_to_terminal_ = false;
  std::string tag_;
  bool is_in_line_ = false;
  std::string pending_;
  Clock::time_point last_read_;
};

// Passes what is typed at the terminal on to rank 0, which is not in the terminal's process group.
class InputForwarder {
 public:
  InputForwarder() = default;
  explicit InputForwarder(Descriptor destination);

  pollfd interest() const;
  void forward();

 private:
  Descriptor destination_;
  std::string pending_;
};

}  // namespace strictmpi::mpiexec
