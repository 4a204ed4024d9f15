#include "runtime/network/fabric.h"

#if STRICTMPI_HAS_LIBFABRIC

#include <absl/strings/str_cat.h>
#include <rdma/fabric.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_tagged.h>

#include <cstring>

#include "runtime/base/leak_sanitizer.h"
#include "runtime/base/own_threads.h"
#include "runtime/base/shared_library.h"

// libfabric 2 deprecates wait sets, but its older providers have no other way to wait.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace strictmpi {
namespace {

static_assert(sizeof(Fabric::Operation::scratch) >= sizeof(fi_context2));

constexpr std::uint32_t kInterfaceVersion = FI_VERSION(1, 9);
// Providers set memory aside for each entry of a queue.
constexpr std::size_t kQueueLength = 128;

const SharedLibrary& libfabric() {
  static const SharedLibrary library = [] {
    // Two providers would otherwise install handlers for the program's signals as they are loaded.
    for (const char* variable : {"IPATH_NO_BACKTRACE", "HFI_NO_BACKTRACE"}) setenv(variable, "1", 0);
    return SharedLibrary("libfabric.so.1", "a job on several hosts needs libfabric (on Debian, libfabric1)");
  }();
  return library;
}

std::string failure_to(const char* doing, long result) {
  const char* reason = STRICTMPI_FUNCTION_OF(libfabric(), fi_strerror)(static_cast<int>(-result));
  return absl::StrCat("libfabric cannot ", doing, ": ", reason);
}

void require_success(long result, const char* doing) {
  if (result != 0) throw std::runtime_error(failure_to(doing, result));
}

Fabric::Attempt attempt_to(const char* doing, long result) {
  if (result == 0 || result == -FI_EAGAIN) return {result == 0, std::nullopt};
  return {false, failure_to(doing, result)};
}

void* descriptor_of(const Fabric::Operation& operation) {
  return operation.registration ? fi_mr_desc(operation.registration.get()) : nullptr;
}

// Lists the usable networks, fastest first. FI_PROVIDER and each provider's variables narrow the list.
fi_info* list_networks() {
  fi_info* hints = STRICTMPI_FUNCTION_OF(libfabric(), fi_dupinfo)(nullptr);
  hints->caps = FI_MSG | FI_TAGGED | FI_LOCAL_COMM | FI_REMOTE_COMM;
  hints->mode = FI_CONTEXT | FI_CONTEXT2;
  hints->ep_attr->type = FI_EP_RDM;
  hints->tx_attr->msg_order = hints->rx_attr->msg_order = FI_ORDER_SAS;
  hints->tx_attr->size = hints->rx_attr->size = kQueueLength;
  hints->domain_attr->threading = FI_THREAD_DOMAIN;
  hints->domain_attr->data_progress = hints->domain_attr->control_progress = FI_PROGRESS_MANUAL;
  hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
  hints->domain_attr->mr_mode = FI_MR_LOCAL | FI_MR_ENDPOINT | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY;
  fi_info* networks = nullptr;
  const int result =
      STRICTMPI_FUNCTION_OF(libfabric(), fi_getinfo)(kInterfaceVersion, nullptr, nullptr, 0, hints, &networks);
  STRICTMPI_FUNCTION_OF(libfabric(), fi_freeinfo)(hints);
  require_success(result, "find a network with reliable datagrams (see FI_PROVIDER)");
  return networks;
}

// The provider is called "net" before libfabric 1.18, and "tcp" from then on.
bool is_plain_tcp(std::string_view provider) {
  return provider == "net" || provider == "tcp";
}

// Over TCP, the provider that needs no layer above it is faster and smaller, though it is listed later.
fi_info& choose_network(fi_info& networks) {
  auto provider_of = [](const fi_info& network) { return std::string_view(network.fabric_attr->prov_name); };
  if (provider_of(networks) != "tcp;ofi_rxm") return networks;
  for (fi_info* network = &networks; network != nullptr; network = network->next) {
    if (is_plain_tcp(provider_of(*network))) return *network;
  }
  return networks;
}

}  // namespace

Fabric::Fabric() {
  const StartingOwnThreads own_threads;
  const ScopedLeakCheckDisabler ignore_leaks;
  static fi_info* const networks = list_networks();
  fi_info& network = choose_network(*networks);
  provider_ = network.fabric_attr->prov_name;
  if (is_plain_tcp(provider_) && network.src_addr == nullptr) {
    throw std::runtime_error(
        "libfabric finds no interface that leads to other hosts (see FI_NET_IFACE and FI_TCP_IFACE)");
  }
  longest_message_ = static_cast<Count>(std::min<std::size_t>(network.ep_attr->max_msg_size, PTRDIFF_MAX));
  require_success(STRICTMPI_FUNCTION_OF(libfabric(), fi_fabric)(network.fabric_attr, &fabric_, nullptr),
                  "open the network");
  registration_mode_ = network.domain_attr->mr_mode;
  require_success(fi_domain(fabric_, &network, &domain_, nullptr), "open the interface");

  fi_av_attr table{};
  table.type = FI_AV_TABLE;
  require_success(fi_av_open(domain_, &table, &addresses_, nullptr), "make a table of addresses");

  open_completions();

  const char* const doing = "open an endpoint";
  require_success(fi_endpoint(domain_, &network, &endpoint_, nullptr), doing);
  require_success(fi_ep_bind(endpoint_, &addresses_->fid, 0), doing);
  require_success(fi_ep_bind(endpoint_, &completions_->fid, FI_TRANSMIT | FI_RECV), doing);
  require_success(fi_enable(endpoint_), doing);
}

void Fabric::open_completions() {
  fi_cq_attr queue{};
  queue.format = FI_CQ_FORMAT_MSG;
  queue.size = 2 * kQueueLength;
  queue.wait_obj = FI_WAIT_FD;
  // Over TCP, fi_trywait() leaves the descriptor readable for ever, and only a wait on a set resets that.
  fi_wait_attr set{FI_WAIT_FD, 0};
  if (is_plain_tcp(provider_) && fi_wait_open(fabric_, &set, &wait_set_) == 0) {
    queue.wait_obj = FI_WAIT_SET;
    queue.wait_set = wait_set_;
  }
  if (fi_cq_open(domain_, &queue, &completions_, nullptr) == 0) {
    require_success(fi_control(&completions_->fid, FI_GETWAIT, &descriptor_), "wait for completions");
  } else {
    queue.wait_obj = FI_WAIT_NONE;
    require_success(fi_cq_open(domain_, &queue, &completions_, nullptr), "make a queue of completions");
  }
}

std::string Fabric::address() const {
  std::size_t length = FI_NAME_MAX;
  std::string address(length, '\0');
  require_success(fi_getname(&endpoint_->fid, address.data(), &length), "name its endpoint");
  return address.substr(0, length);
}

std::optional<Fabric::Destination> Fabric::resolve(std::string_view address) {
  // The provider reads as many bytes as its own addresses have.
  std::string padded(address);
  padded.resize(FI_NAME_MAX);
  fi_addr_t destination = FI_ADDR_NOTAVAIL;
  if (fi_av_insert(addresses_, padded.data(), 1, &destination, 0, nullptr) != 1) return std::nullopt;
  return destination;
}

void Fabric::Unregister::operator()(fid_mr* region) const {
  fi_close(&region->fid);
}

std::optional<std::string> Fabric::prepare(Bytes memory, Access access, Operation& operation) {
  if ((registration_mode_ & FI_MR_LOCAL) == 0) return std::nullopt;
  const ScopedLeakCheckDisabler ignore_leaks;
  const std::uint64_t rights = (access != Access::kReceive ? FI_SEND : 0) | (access != Access::kSend ? FI_RECV : 0);
  // A provider that does not choose the keys itself requires each to be unique.
  const std::uint64_t key = ++registrations_;
  fid_mr* region = nullptr;
  int result = fi_mr_reg(domain_, memory.data(), memory.size(), rights, 0, key, 0, &region, nullptr);
  if (result == 0) operation.registration.reset(region);
  if (result == 0 && (registration_mode_ & FI_MR_ENDPOINT) != 0) {
    result = fi_mr_bind(region, &endpoint_->fid, 0);
    if (result == 0) result = fi_mr_enable(region);
  }
  if (result == 0) return std::nullopt;
  return failure_to("register memory (see ulimit -l)", result);
}

Fabric::Attempt Fabric::send(Destination destination, Bytes bytes, Operation& operation) {
  const ScopedLeakCheckDisabler ignore_leaks;
  void* const memory = descriptor_of(operation);
  const ssize_t result =
      operation.tag != 0
          ? fi_tsend(endpoint_, bytes.data(), bytes.size(), memory, destination, operation.tag, &operation)
          : fi_send(endpoint_, bytes.data(), bytes.size(), memory, destination, &operation);
  return attempt_to("send", result);
}

Fabric::Attempt Fabric::receive(std::span<std::byte> buffer, Operation& operation) {
  void* const memory = descriptor_of(operation);
  const ssize_t result =
      operation.tag != 0
          ? fi_trecv(endpoint_, buffer.data(), buffer.size(), memory, FI_ADDR_UNSPEC, operation.tag, 0, &operation)
          : fi_recv(endpoint_, buffer.data(), buffer.size(), memory, FI_ADDR_UNSPEC, &operation);
  return attempt_to("receive", result);
}

std::optional<Fabric::Completion> Fabric::next_completion() {
  const ScopedLeakCheckDisabler ignore_leaks;
  fi_cq_msg_entry entry{};
  const ssize_t result = fi_cq_read(completions_, &entry, 1);
  if (result == 1) return Completion{static_cast<Operation*>(entry.op_context), static_cast<Count>(entry.len), {}};
  fi_cq_err_entry failure{};
  if (result != -FI_EAVAIL || fi_cq_readerr(completions_, &failure, 0) != 1) return std::nullopt;
  if (failure.op_context == nullptr) return std::nullopt;
  return Completion{static_cast<Operation*>(failure.op_context), 0, failure_to("deliver", -failure.err)};
}

bool Fabric::may_wait() {
  const ScopedLeakCheckDisabler ignore_leaks;
  if (wait_set_ != nullptr) return fi_wait(wait_set_, 0) == -FI_ETIMEDOUT;
  fid* queue = &completions_->fid;
  return descriptor_ >= 0 && fi_trywait(fabric_, &queue, 1) == FI_SUCCESS;
}

}  // namespace strictmpi

#pragma GCC diagnostic pop

#endif
