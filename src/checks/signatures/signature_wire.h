// Serializes a Signature, for the mismatch details that ranks send each other.
#pragma once

#include "checks/signatures/signature.h"
#include "runtime/protocol/wire.h"

namespace strictmpi::checks {

void serialize(auto& archive, Signature::Run& value) {
  archive(value.part, value.copies);
}

void serialize(auto& archive, Signature& value) {
  archive(value.lists, value.unit);
}

}  // namespace strictmpi::checks
