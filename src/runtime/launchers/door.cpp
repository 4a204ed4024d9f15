#include "runtime/launchers/door.h"

#include <absl/strings/str_cat.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "runtime/base/hash.h"
#include "runtime/base/parcels.h"

namespace strictmpi {
namespace {

constexpr const char* kOpening = "cannot open a socket for this host's ranks";

struct Greeting {
  Secret secret;
  std::int64_t rank;
};

// Everyone can read the name, so it has too few bits to give the secret away.
sockaddr_un door_address(const Secret& secret) {
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  const std::string name = absl::StrCat("strictmpi-", absl::Hex(hash_of(secret[0], secret[1]) >> 16));
  name.copy(address.sun_path + 1, name.size());
  return address;
}

Descriptor make_socket(int flags) {
  return Descriptor(or_throw(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | flags, 0), kOpening));
}

std::optional<pid_t> own_users_peer(int socket) {
  ucred peer{};
  socklen_t length = sizeof peer;
  if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &length) != 0 || peer.uid != geteuid()) return std::nullopt;
  return peer.pid;
}

}  // namespace

Descriptor open_door(const Secret& secret) {
  Descriptor door = make_socket(SOCK_NONBLOCK);
  const sockaddr_un address = door_address(secret);
  const int result = bind(door.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address);
  if (result != 0 && errno == EADDRINUSE) return {};
  or_throw(result, kOpening);
  or_throw(listen(door.get(), SOMAXCONN), kOpening);
  return door;
}

Descriptor accept_at_door(int door) {
  Descriptor socket(accept4(door, nullptr, nullptr, SOCK_CLOEXEC));
  return socket && own_users_peer(socket.get()) ? std::move(socket) : Descriptor();
}

std::optional<Caller> identify_caller(int socket, const Secret& secret) {
  Greeting greeting{};
  const bool is_whole = recv(socket, &greeting, sizeof greeting, MSG_DONTWAIT | MSG_TRUNC) == sizeof greeting;
  if (!is_whole || !is_same_secret(greeting.secret, secret)) return std::nullopt;
  return Caller{static_cast<int>(greeting.rank), own_users_peer(socket).value_or(0)};
}

void hand_over_memory(int socket, int memory) {
  send_parcel(socket, 0, memory);
}

std::optional<Admission> enter_by_door(const Secret& secret, int rank) {
  Descriptor socket = make_socket(0);
  const sockaddr_un address = door_address(secret);
  if (TEMP_FAILURE_RETRY(connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address)) != 0)
    return std::nullopt;
  if (!own_users_peer(socket.get())) throw std::runtime_error("another user has taken the socket of this host's ranks");

  const Greeting greeting{secret, rank};
  TEMP_FAILURE_RETRY(send(socket.get(), &greeting, sizeof greeting, MSG_NOSIGNAL));
  std::optional<Parcel> parcel = receive_parcel(socket.get());
  if (!parcel) return std::nullopt;
  if (!parcel->descriptor)
    throw std::system_error(EMFILE, std::generic_category(), "cannot open the job's shared memory");
  return Admission{std::move(socket), std::move(parcel->descriptor)};
}

}  // namespace strictmpi
