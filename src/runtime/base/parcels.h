#pragma once

#include <optional>

#include "runtime/base/descriptor.h"

// A number, and perhaps a descriptor, sent over a Unix socket that keeps messages apart.
namespace strictmpi {

struct Parcel {
  int number = 0;
  // It is missing too if the receiver has no room for it.
  Descriptor descriptor;
};

bool send_parcel(int socket, int number, int descriptor = -1);
// None once the other end has closed.
std::optional<Parcel> receive_parcel(int socket);

}  // namespace strictmpi
