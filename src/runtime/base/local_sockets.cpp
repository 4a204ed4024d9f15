#include "runtime/base/local_sockets.h"

#include <sys/socket.h>
#include <sys/un.h>

namespace strictmpi {
namespace {

constexpr const char* kOpening = "cannot open a socket for this host's ranks";

sockaddr_un abstract_address(const std::string& name) {
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
  return address;
}

Descriptor make_socket(int flags) {
  return Descriptor(or_throw(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | flags, 0), kOpening));
}

}  // namespace

Descriptor listen_locally(const std::string& name) {
  Descriptor listener = make_socket(SOCK_NONBLOCK);
  const sockaddr_un address = abstract_address(name);
  const int result = bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address);
  if (result != 0 && errno == EADDRINUSE) return {};
  or_throw(result, kOpening);
  or_throw(listen(listener.get(), SOMAXCONN), kOpening);
  return listener;
}

Descriptor accept_same_user(int listener) {
  Descriptor socket(accept4(listener, nullptr, nullptr, SOCK_CLOEXEC));
  return socket && peer_pid_if_same_user(socket.get()) ? std::move(socket) : Descriptor();
}

Descriptor connect_locally(const std::string& name) {
  Descriptor socket = make_socket(0);
  const sockaddr_un address = abstract_address(name);
  if (TEMP_FAILURE_RETRY(connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address)) != 0)
    return {};
  if (!peer_pid_if_same_user(socket.get()))
    throw std::runtime_error("another user has taken the socket of this host's ranks");
  return socket;
}

std::optional<pid_t> peer_pid_if_same_user(int socket) {
  ucred peer{};
  socklen_t length = sizeof peer;
  if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &length) != 0 || peer.uid != geteuid()) return std::nullopt;
  return peer.pid;
}

}  // namespace strictmpi
