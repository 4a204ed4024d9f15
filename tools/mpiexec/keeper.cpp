#include "mpiexec/keeper.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>

#include "runtime/base/parcels.h"

namespace strictmpi::mpiexec {
namespace {

constexpr const char* kKeeping = "cannot keep the ranks' connections open";

// A ticket is the descriptor's number here, which is positive. Its negative asks for it to be closed.
[[noreturn]] void keep(int socket) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  prctl(PR_SET_NAME, "strictmpi-keep");
  dup2(socket, STDIN_FILENO);
  close_range(STDIN_FILENO + 1, ~0U, 0);
  while (std::optional<Parcel> order = receive_parcel(STDIN_FILENO)) {
    if (order->number < 0) close(-order->number);
    if (order->number > 0) send_parcel(STDIN_FILENO, order->number, order->number);
    if (order->number == 0) send_parcel(STDIN_FILENO, order->descriptor.release());
  }
  _exit(0);
}

Parcel ask(const Descriptor& socket, int number, int descriptor = -1) {
  std::optional<Parcel> answer =
      send_parcel(socket.get(), number, descriptor) ? receive_parcel(socket.get()) : std::nullopt;
  if (!answer) throw std::system_error(EPIPE, std::generic_category(), kKeeping);
  if (answer->number < 0) throw std::system_error(EMFILE, std::generic_category(), kKeeping);
  return std::move(*answer);
}

}  // namespace

Keeper::Keeper() {
  int ends[2];
  or_throw(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends), kKeeping);
  socket_ = Descriptor(ends[0]);
  const Descriptor theirs(ends[1]);
  process_ = or_throw(fork(), kKeeping);
  if (process_ == 0) keep(theirs.get());
}

Keeper::~Keeper() {
  socket_ = {};
  TEMP_FAILURE_RETRY(waitpid(process_, nullptr, 0));
}

int Keeper::deposit(const Descriptor& descriptor) {
  ++size_;
  return ask(socket_, 0, descriptor.get()).number;
}

Descriptor Keeper::borrow(int ticket) {
  return ask(socket_, ticket).descriptor;
}

void Keeper::discard(int ticket) {
  --size_;
  send_parcel(socket_.get(), -ticket);
}

}  // namespace strictmpi::mpiexec
