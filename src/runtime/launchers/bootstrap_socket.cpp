#include "runtime/launchers/bootstrap_socket.h"

#include <absl/strings/str_cat.h>
#include <sys/socket.h>

#include "runtime/base/descriptor_passing.h"
#include "runtime/base/hash.h"
#include "runtime/base/local_sockets.h"

namespace strictmpi {
namespace {

struct Handshake {
  Secret secret;
  std::int64_t rank;
};

// Any user can read the name, so it has too few bits to reveal the secret.
std::string bootstrap_socket_name(const Secret& secret, const std::string& host) {
  return absl::StrCat("strictmpi-", absl::Hex(hash_of(secret[0], secret[1], hash_of_text(host)) >> 16));
}

}  // namespace

Descriptor open_bootstrap_socket(const Secret& secret, const std::string& host) {
  return listen_locally(bootstrap_socket_name(secret, host));
}

std::optional<Caller> authenticate_rank(int socket, const Secret& secret) {
  Handshake handshake{};
  const bool is_whole = recv(socket, &handshake, sizeof handshake, MSG_DONTWAIT | MSG_TRUNC) == sizeof handshake;
  if (!is_whole || !is_same_secret(handshake.secret, secret)) return std::nullopt;
  return Caller{static_cast<int>(handshake.rank), peer_pid_if_same_user(socket).value_or(0)};
}

void hand_over_memory(int socket, int memory) {
  send_descriptor(socket, 0, memory);
}

std::optional<MonitorConnection> connect_to_bootstrap_socket(const Secret& secret, const std::string& host, int rank) {
  Descriptor socket = connect_locally(bootstrap_socket_name(secret, host));
  if (!socket) return std::nullopt;

  const Handshake handshake{secret, rank};
  TEMP_FAILURE_RETRY(send(socket.get(), &handshake, sizeof handshake, MSG_NOSIGNAL));
  std::optional<PassedDescriptor> passed = receive_descriptor(socket.get());
  if (!passed) return std::nullopt;
  if (!passed->descriptor)
    throw std::system_error(EMFILE, std::generic_category(), "cannot open the job's shared memory");
  return MonitorConnection{std::move(socket), std::move(passed->descriptor)};
}

}  // namespace strictmpi
