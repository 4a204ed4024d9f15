#include "runtime/transport/reconnection.h"

#include <absl/strings/str_cat.h>
#include <poll.h>

#include "runtime/base/local_sockets.h"
#include "runtime/base/secret.h"
#include "runtime/base/standard_streams.h"
#include "runtime/config/timeouts.h"

namespace strictmpi {
namespace {

std::string socket_name(std::uint64_t request) {
  return absl::StrCat("strictmpi-", absl::Hex(request));
}

Descriptor await_monitor(RankSlot& slot, pid_t monitor, int listener) {
  const Clock::time_point deadline = Clock::now() + timeout::kReconnection;
  while (Clock::now() < deadline && kill(monitor, kReconnectionSignal) == 0) {
    pollfd connected{listener, POLLIN, 0};
    poll(&connected, 1, milliseconds_until(Clock::now() + timeout::kReconnectionInterval));
    const bool is_answered = slot.reconnection == 0;
    Descriptor socket = accept_same_user(listener);
    if (socket && peer_pid_if_same_user(socket.get()) == monitor) return socket;
    if (is_answered) break;
  }
  return {};
}

}  // namespace

Descriptor request_reconnection(RankSlot& slot, pid_t monitor) {
  const StandardStreamsReserved reserved;
  try {
    const std::uint64_t request = make_secret()[0] | 1;
    const Descriptor listener = listen_locally(socket_name(request));
    slot.reconnection = request;
    return await_monitor(slot, monitor, listener.get());
  } catch (const std::system_error&) {
    return {};
  }
}

Descriptor grant_reconnection(RankSlot& slot) {
  std::uint64_t request = slot.reconnection;
  Descriptor socket;
  try {
    socket = connect_locally(socket_name(request));
  } catch (const std::runtime_error&) {
    // The rank takes an answer without a connection as a refusal.
  }
  slot.reconnection.compare_exchange_strong(request, 0);
  return socket;
}

}  // namespace strictmpi
