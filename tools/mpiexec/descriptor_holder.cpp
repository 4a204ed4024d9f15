#include "mpiexec/descriptor_holder.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>

#include "runtime/base/descriptor_passing.h"
#include "runtime/base/system_calls.h"

namespace strictmpi::mpiexec {
namespace {

constexpr const char* kHoldFailure = "cannot keep the ranks' connections open";

// The holder's main loop. A ticket is the descriptor's number in the holder, which is positive. A request with a ticket
// fetches that descriptor, one with a negated ticket closes it, and one with zero deposits the passed descriptor.
[[noreturn]] void run_holder(int socket) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  prctl(PR_SET_NAME, "strictmpi-keep");
  dup2(socket, STDIN_FILENO);
  close_descriptors_from(STDIN_FILENO + 1);
  while (std::optional<PassedDescriptor> request = receive_descriptor(STDIN_FILENO)) {
    if (request->number < 0) close(-request->number);
    if (request->number > 0) send_descriptor(STDIN_FILENO, request->number, request->number);
    if (request->number == 0) send_descriptor(STDIN_FILENO, request->descriptor.release());
  }
  _exit(0);
}

PassedDescriptor ask(const Descriptor& socket, int number, int descriptor = -1) {
  std::optional<PassedDescriptor> answer =
      send_descriptor(socket.get(), number, descriptor) ? receive_descriptor(socket.get()) : std::nullopt;
  if (!answer) throw std::system_error(EPIPE, std::generic_category(), kHoldFailure);
  if (answer->number < 0) throw std::system_error(EMFILE, std::generic_category(), kHoldFailure);
  return std::move(*answer);
}

}  // namespace

DescriptorHolder::DescriptorHolder() {
  int ends[2];
  or_throw(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends), kHoldFailure);
  socket_ = Descriptor(ends[0]);
  const Descriptor theirs(ends[1]);
  process_ = or_throw(fork(), kHoldFailure);
  if (process_ == 0) run_holder(theirs.get());
}

DescriptorHolder::~DescriptorHolder() {
  socket_ = {};
  TEMP_FAILURE_RETRY(waitpid(process_, nullptr, 0));
}

int DescriptorHolder::deposit(const Descriptor& descriptor) {
  ++size_;
  return ask(socket_, 0, descriptor.get()).number;
}

Descriptor DescriptorHolder::fetch(int ticket) {
  return ask(socket_, ticket).descriptor;
}

void DescriptorHolder::discard(int ticket) {
  --size_;
  send_descriptor(socket_.get(), -ticket);
}

}  // namespace strictmpi::mpiexec
