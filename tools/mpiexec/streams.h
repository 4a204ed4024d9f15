// Forwards the ranks' standard output and error to mpiexec's, and the terminal's input to rank 0. The supervisor's
// event loop drives the forwarders, so they never wait for a rank or a reader.
#pragma once

#include <poll.h>

#include <string>

#include "mpiexec/multiplexer.h"
#include "mpiexec/spool.h"
#include "runtime/base/types.h"

namespace strictmpi::mpiexec {

// Passes a rank's output on by whole lines, so that those of different ranks do not mix.
class LineForwarder {
 public:
  // A longer line is passed on in pieces.
  static constexpr std::size_t kLongestLine = 1 << 20;

  LineForwarder() = default;
  // `source` must be nonblocking. `tag` goes before each line. With `saved`, the lines go there instead.
  LineForwarder(Multiplexer::Connection source, int destination, std::string tag, SavedOutput* saved);

  // Reads once. Returns whether there may be more.
  bool forward();
  // Passes on an unfinished line too.
  void flush();
  // On a terminal, an unfinished line that has been pending for a while is taken for a prompt, and is shown. Returns
  // whether such a line is still pending.
  bool flush_stale_prompt();

 private:
  void pass_on(std::size_t bytes);
  std::string tagged(std::string_view text);

  Multiplexer::Connection source_;
  int destination_ = -1;
  SavedOutput* saved_ = nullptr;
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
  // With `saved`, the input that earlier runs have read comes first, and what is read anew is added to it.
  InputForwarder(Descriptor destination, Spool* saved);

  pollfd interest() const;
  void forward();

 private:
  void read_saved();

  Descriptor destination_;
  Spool* saved_ = nullptr;
  Count position_ = 0;
  std::string pending_;
};

}  // namespace strictmpi::mpiexec
