// Unix sockets in the abstract namespace, for processes on one host that have not inherited a connection. Any user can
// reach such a socket, so each end checks that the other runs as the same user.
#pragma once

#include <sys/types.h>

#include <optional>

#include "runtime/base/descriptor.h"

namespace strictmpi {

// Returns a nonblocking listener, or an empty descriptor if the name is taken. Throws std::system_error.
Descriptor listen_locally(const std::string& name);

// Returns an empty descriptor if nobody has connected, or if the peer is another user's process.
Descriptor accept_same_user(int listener);

// Returns an empty descriptor if nobody listens. Throws std::runtime_error if another user does.
Descriptor connect_locally(const std::string& name);

// Returns the id of the process at the other end, or nullopt if that process is another user's.
std::optional<pid_t> peer_pid_if_same_user(int socket);

}  // namespace strictmpi
