// MPI_Probe, MPI_Iprobe and their matched forms, which look into the queue of unexpected messages (queues.h).
#pragma once

#include <optional>

#include "runtime/p2p/receive.h"

namespace strictmpi {

struct Probe {
  Status status;
  // Only a matched probe sets `message`.
  Ref<Message> message = nullptr;
};

// kLook leaves the message in the queue, like MPI_Probe. kTake removes it, like MPI_Mprobe.
enum class Probing { kLook, kTake };

Probe probe(const Route& route, Probing probing);
std::optional<Probe> try_probe(const Route& route, Probing probing);

}  // namespace strictmpi
