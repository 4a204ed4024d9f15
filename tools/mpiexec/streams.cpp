#include "mpiexec/streams.h"

#include <array>

#include "mpiexec/pipe.h"
#include "reports/output_queue.h"
#include "runtime/config/timeouts.h"

namespace strictmpi::mpiexec {
namespace {

using Chunk = std::array<char, 1 << 16>;

}  // namespace

LineForwarder::LineForwarder(Multiplexer::Connection source, int destination, std::string tag, SavedOutput* saved)
    : source_(std::move(source)),
      destination_(destination),
      saved_(saved),
      is_to_terminal_(isatty(destination) != 0),
      tag_(std::move(tag)) {}

bool LineForwarder::forward() {
  if (!source_) return false;
  Chunk chunk;
  const ssize_t size = read(source_.descriptor(), chunk.data(), chunk.size());
  if (size < 0 && errno == EAGAIN) return false;
  if (size <= 0) {
    flush();
    source_.close();
    return false;
  }
  const std::string_view text(chunk.data(), size);
  pending_ += text;
  last_read_ = Clock::now();
  if (const std::size_t newline = text.rfind('\n'); newline != std::string_view::npos) {
    pass_on(pending_.size() - (text.size() - newline - 1));
  } else if (pending_.size() > kLongestLine) {
    flush();
  }
  return text.size() == chunk.size();
}

std::string LineForwarder::tagged(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    if (!is_in_line_) result += tag_;
    result += letter;
    is_in_line_ = letter != '\n';
  }
  return result;
}

void LineForwarder::pass_on(std::size_t bytes) {
  const std::string_view text = std::string_view(pending_).substr(0, bytes);
  const std::string with_tags = tag_.empty() ? "" : tagged(text);
  const std::string_view shown = tag_.empty() ? text : with_tags;
  if (saved_ != nullptr) {
    saved_->add(destination_, shown);
  } else if (!reports::output_queue().write(destination_, shown)) {
    // If nobody reads our output any more, closing the pipe gives the rank SIGPIPE, as in a pipeline of its own.
    source_.close();
  }
  pending_.erase(0, bytes);
}

void LineForwarder::flush() {
  pass_on(pending_.size());
}

bool LineForwarder::flush_stale_prompt() {
  if (!is_to_terminal_ || pending_.empty()) return false;
  if (Clock::now() - last_read_ >= timeout::kPrompt) flush();
  return !pending_.empty();
}

InputForwarder::InputForwarder(Descriptor destination, Spool* saved)
    : destination_(std::move(destination)), saved_(saved) {
  make_nonblocking(destination_);
  read_saved();
}

void InputForwarder::read_saved() {
  if (saved_ == nullptr || !pending_.empty()) return;
  pending_ = saved_->read(position_, sizeof(Chunk));
  position_ += std::ssize(pending_);
  if (pending_.empty() && saved_->is_complete) *this = {};
}

pollfd InputForwarder::interest() const {
  if (!pending_.empty()) return {destination_.get(), POLLOUT, 0};
  // Reading from the background would stop the job.
  const pid_t foreground = destination_ ? tcgetpgrp(STDIN_FILENO) : 0;
  return {foreground == getpgrp() || foreground < 0 ? STDIN_FILENO : -1, POLLIN, 0};
}

void InputForwarder::forward() {
  if (pending_.empty()) {
    Chunk chunk;
    const ssize_t size = read(STDIN_FILENO, chunk.data(), chunk.size());
    const bool has_ended = size == 0 || (size < 0 && errno != EAGAIN);
    if (size > 0) pending_.assign(chunk.data(), size);
    if (saved_ != nullptr) {
      saved_->append(pending_);
      saved_->is_complete = has_ended;
      position_ += std::ssize(pending_);
    }
    if (has_ended) *this = {};
    return;
  }
  const ssize_t written = write(destination_.get(), pending_.data(), pending_.size());
  if (written >= 0) pending_.erase(0, written);
  if (written < 0 && errno != EAGAIN) *this = {};
  read_saved();
}

}  // namespace strictmpi::mpiexec
