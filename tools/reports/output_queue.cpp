#include "reports/output_queue.h"

#include <absl/strings/str_cat.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <climits>
#include <csignal>

#include "reports/output.h"
#include "runtime/base/checked_descriptor.h"
#include "runtime/base/system_calls.h"
#include "runtime/config/timeouts.h"

namespace strictmpi::reports {
namespace {

// The event loop that handled these signals is over, and the user must be able to interrupt a wait for a reader.
void unblock_ending_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaddset(&signals, number);
  sigprocmask(SIG_UNBLOCK, &signals, nullptr);
}

}  // namespace

OutputQueue::Stream::Stream(int number) : number(number) {
  struct stat status {};
  has_reader = fstat(number, &status) == 0 && !S_ISREG(status.st_mode);
  // A terminal is opened again, since O_NONBLOCK on the inherited descriptor would also hold for the shell's. A
  // pseudoterminal's master is not, since opening a master makes another terminal.
  if (isatty(number) != 0 && ptsname(number) == nullptr) {
    const std::string path = absl::StrCat("/proc/self/fd/", number);
    nonblocking_terminal = Descriptor(open(path.c_str(), O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  }
}

ssize_t OutputQueue::Stream::write_without_waiting(std::string_view text) const {
  if (nonblocking_terminal) return ::write(nonblocking_terminal.get(), text.data(), text.size());
  if (!has_reader) return ::write(number, text.data(), text.size());
  pollfd writable{number, POLLOUT, 0};
  if (poll(&writable, 1, 0) <= 0) {
    errno = EAGAIN;
    return -1;
  }
  // A pipe that is writable has room for this much.
  return ::write(number, text.data(), std::min<std::size_t>(text.size(), PIPE_BUF));
}

OutputQueue::OutputQueue()
    : streams_{Stream(STDOUT_FILENO), Stream(STDERR_FILENO)},
      is_one_file_(CheckedDescriptor::of(STDOUT_FILENO).identity == CheckedDescriptor::of(STDERR_FILENO).identity) {}

bool OutputQueue::write(int stream, std::string_view text) {
  const int index = stream == STDOUT_FILENO ? 0 : 1;
  Pieces& pieces = queues_[is_one_file_ ? 0 : index];
  pieces.push_back({&streams_[index], std::string(text)});
  queued_bytes_ += text.size();
  write_queued(pieces);
  return streams_[index].error != EPIPE;
}

bool OutputQueue::write_piece(Piece& piece) {
  Stream& stream = *piece.stream;
  while (piece.written < piece.text.size() && stream.error == 0) {
    const ssize_t bytes = stream.write_without_waiting(std::string_view(piece.text).substr(piece.written));
    if (bytes >= 0) {
      piece.written += bytes;
    } else if (errno == EAGAIN) {
      return false;
    } else if (errno != EINTR) {
      stream.error = errno;
    }
  }
  return true;
}

void OutputQueue::write_queued(Pieces& pieces) {
  const Stream& output = streams_[0];
  const bool had_no_error = output.error == 0;
  while (!pieces.empty() && write_piece(pieces.front())) {
    queued_bytes_ -= pieces.front().text.size();
    pieces.pop_front();
  }
  if (had_no_error && output.error != 0 && output.error != EPIPE)
    print_diagnostic("cannot write to standard output: " + std::generic_category().message(output.error));
}

std::array<pollfd, 2> OutputQueue::interests() const {
  auto interest = [](const Pieces& pieces) {
    return pollfd{pieces.empty() ? -1 : pieces.front().stream->number, POLLOUT, 0};
  };
  return {interest(queues_[0]), interest(queues_[1])};
}

void OutputQueue::write_what_fits() {
  for (Pieces& pieces : queues_) write_queued(pieces);
}

void OutputQueue::write_until(Clock::time_point deadline) {
  while (queued_bytes_ > 0 && Clock::now() < deadline) {
    std::array<pollfd, 2> writable = interests();
    poll(writable.data(), writable.size(), milliseconds_until(deadline));
    write_what_fits();
  }
}

void OutputQueue::flush() {
  if (queued_bytes_ == 0) return;
  unblock_ending_signals();
  write_until(std::max(deadline_, Clock::now() + timeout::kLeastFlush));
  if (queued_bytes_ == 0) return;

  const pid_t writer = fork();
  if (writer < 0) return write_until(kNever);
  if (writer > 0) {
    queues_ = {};
    queued_bytes_ = 0;
    return;
  }
  // The writer must keep nothing else open while it waits for the reader, such as a socket whose closing a rank waits
  // for.
  for (Stream& stream : streams_) stream.nonblocking_terminal = {};
  close(STDIN_FILENO);
  close_descriptors_from(STDERR_FILENO + 1);
  write_until(kNever);
  _exit(0);
}

bool OutputQueue::has_failed() const {
  return std::ranges::any_of(streams_, [](const Stream& stream) { return stream.error != 0 && stream.error != EPIPE; });
}

OutputQueue& output_queue() {
  static OutputQueue queue;
  return queue;
}

}  // namespace strictmpi::reports
