#pragma once

#include <optional>
#include <string>

#include "runtime/base/types.h"

struct fid_av;
struct fid_cq;
struct fid_domain;
struct fid_ep;
struct fid_fabric;
struct fid_wait;

namespace strictmpi {

// A reliable datagram endpoint of libfabric's. It is never closed, since peers may need it until the process ends.
class Fabric {
 public:
  using Destination = std::uint64_t;

  // Each send and receive has one, which the provider may use until that has completed.
  struct Operation {
    void* scratch[8];
    // If it is not 0, a send goes only to the receive that has the same.
    std::uint64_t tag = 0;
  };

  struct Completion {
    Operation* operation;
    Count received_bytes;
    bool has_failed;
  };

  // It loads the library. Throws std::runtime_error.
  Fabric();
  Fabric(const Fabric&) = delete;

  const std::string& provider() const { return provider_; }
  Count longest_message() const { return longest_message_; }
  std::string address() const;
  // None if this provider cannot use the address.
  std::optional<Destination> resolve(std::string_view address);

  // Both are false if they have to be tried again.
  bool send(Destination destination, Bytes bytes, Operation& operation);
  bool receive(std::span<std::byte> room, Operation& operation);
  // Nothing moves unless this is called.
  std::optional<Completion> next_completion();

  // Negative if the provider has none. Once may_wait() has been true, it becomes readable when there is work.
  int descriptor() const { return descriptor_; }
  bool may_wait();

 private:
  void open_completions(fid_domain& domain);

  std::string provider_;
  Count longest_message_ = 0;
  fid_fabric* fabric_ = nullptr;
  fid_av* addresses_ = nullptr;
  fid_cq* completions_ = nullptr;
  fid_wait* wait_set_ = nullptr;
  fid_ep* endpoint_ = nullptr;
  int descriptor_ = -1;
};

}  // namespace strictmpi
