// A thin wrapper around one libfabric endpoint with its completion queue. libfabric is loaded at run time, and only by
// a job that needs it. Progress is manual, and callers must serialize all use of a Fabric.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "runtime/base/types.h"

struct fid_av;
struct fid_cq;
struct fid_domain;
struct fid_ep;
struct fid_fabric;
struct fid_mr;
struct fid_wait;

namespace strictmpi {

// A reliable datagram (FI_EP_RDM) endpoint. The endpoint is never closed, since peers may need it until the process
// ends.
class Fabric {
 public:
  using Destination = std::uint64_t;

  // Fast networks read and write only memory that has been registered. On other networks, a Registration is null.
  struct Unregister {
    void operator()(fid_mr* region) const;
  };
  using Registration = std::unique_ptr<fid_mr, Unregister>;

  enum class Access { kSend, kReceive, kBoth };

  // The context of a send or receive, which the provider may use until the operation has completed.
  struct Operation {
    void* scratch[8];
    // A send whose tag is not 0 matches only the receive with the same tag.
    std::uint64_t tag = 0;
    // The registration of the memory that the operation sends from or receives into.
    Registration registration;
  };

  // An operation that was neither posted nor has failed must be tried again.
  struct Attempt {
    bool is_posted;
    std::optional<std::string> failure;
  };

  struct Completion {
    Operation* operation;
    Count received_bytes;
    std::optional<std::string> failure;
  };

  // Loads libfabric and opens the endpoint. Throws std::runtime_error.
  Fabric();
  Fabric(const Fabric&) = delete;

  const std::string& provider() const { return provider_; }
  Count longest_message() const { return longest_message_; }
  std::string address() const;
  // Returns nullopt if this provider cannot use the address.
  std::optional<Destination> resolve(std::string_view address);

  // Registers the memory for the operation, if the provider needs that. Returns the reason if it cannot.
  std::optional<std::string> prepare(Bytes memory, Access access, Operation& operation);
  Attempt send(Destination destination, Bytes bytes, Operation& operation);
  Attempt receive(std::span<std::byte> buffer, Operation& operation);
  // Drives the provider's progress: no data moves unless this function is called.
  std::optional<Completion> next_completion();

  // Returns the completion queue's descriptor, or a negative number if the provider has none. Once may_wait() has
  // returned true, the descriptor becomes readable when there is work.
  int descriptor() const { return descriptor_; }
  bool may_wait();

 private:
  void open_completions();

  std::string provider_;
  Count longest_message_ = 0;
  int registration_mode_ = 0;
  std::uint64_t registrations_ = 0;
  fid_fabric* fabric_ = nullptr;
  fid_domain* domain_ = nullptr;
  fid_av* addresses_ = nullptr;
  fid_cq* completions_ = nullptr;
  fid_wait* wait_set_ = nullptr;
  fid_ep* endpoint_ = nullptr;
  int descriptor_ = -1;
};

}  // namespace strictmpi
