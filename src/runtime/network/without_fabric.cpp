// Stands in for fabric.cpp in a build without libfabric's headers. No Fabric can be made, so no member is ever called.

#if !STRICTMPI_HAS_LIBFABRIC

#include <cstdlib>
#include <stdexcept>

#include "runtime/network/fabric.h"

namespace strictmpi {

Fabric::Fabric() {
  throw std::runtime_error(
      "a job on several hosts needs libfabric, and StrictMPI was built without it (on Debian, libfabric-dev)");
}

void Fabric::Unregister::operator()(fid_mr* /*region*/) const {
  std::abort();
}

std::string Fabric::address() const {
  std::abort();
}

std::optional<Fabric::Destination> Fabric::resolve(std::string_view /*address*/) {
  std::abort();
}

std::optional<std::string> Fabric::prepare(Bytes /*memory*/, Access /*access*/, Operation& /*operation*/) {
  std::abort();
}

Fabric::Attempt Fabric::send(Destination /*destination*/, Bytes /*bytes*/, Operation& /*operation*/) {
  std::abort();
}

Fabric::Attempt Fabric::receive(std::span<std::byte> /*buffer*/, Operation& /*operation*/) {
  std::abort();
}

std::optional<Fabric::Completion> Fabric::next_completion() {
  std::abort();
}

bool Fabric::may_wait() {
  std::abort();
}

}  // namespace strictmpi

#endif
