#include "runtime/network/fabric.h"

#include <absl/strings/str_cat.h>
#include <rdma/fabric.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_tagged.h>

#include <cstring>

#include "runtime/base/excusing_leaks.h"
#include "runtime/base/own_threads.h"
#include "runtime/base/shared_library.h"

namespace strictmpi {
namespace {

static_assert(sizeof(Fabric::Operation::scratch) >= sizeof(fi_context2));

constexpr std::uint32_t kInterfaceVersion = FI_VERSION(1, 9);
// Providers set memory aside for each entry of a queue.
constexpr std::size_t kQueueLength = 128;

const SharedLibrary& libfabric() {
  static const SharedLibrary library = [] {
    // Two providers would take the program's signals as they are loaded.
    for (const char* variable : {"IPATH_NO_BACKTRACE", "HFI_NO_BACKTRACE"}) setenv(variable, "1", 0);
    return SharedLibrary("libfabric.so.1", "a job on several hosts needs libfabric (on Debian, libfabric1)");
  }();
  return library;
}

void require_success(long result, const char* doing) {
  if (result == 0) return;
  const char* reason = STRICTMPI_FUNCTION_OF(libfabric(), fi_strerror)(static_cast<int>(-result));
  throw std::runtime_error(absl::StrCat("libfabric cannot ", doing, ": ", reason));
}

// The fastest come first. FI_PROVIDER and each provider's variables narrow the list.
fi_info* list_networks() {
  fi_info* hints = STRICTMPI_FUNCTION_OF(libfabric(), fi_dupinfo)(nullptr);
  hints->caps = FI_MSG | FI_TAGGED | FI_REMOTE_COMM;
  hints->mode = FI_CONTEXT | FI_CONTEXT2;
  hints->ep_attr->type = FI_EP_RDM;
  hints->tx_attr->msg_order = hints->rx_attr->msg_order = FI_ORDER_SAS;
  hints->tx_attr->size = hints->rx_attr->size = kQueueLength;
  hints->domain_attr->threading = FI_THREAD_DOMAIN;
  hints->domain_attr->data_progress = hints->domain_attr->control_progress = FI_PROGRESS_MANUAL;
  hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
  hints->domain_attr->mr_mode = FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY;
  fi_info* networks = nullptr;
  const int result =
      STRICTMPI_FUNCTION_OF(libfabric(), fi_getinfo)(kInterfaceVersion, nullptr, nullptr, 0, hints, &networks);
  STRICTMPI_FUNCTION_OF(libfabric(), fi_freeinfo)(hints);
  require_success(result, "find a network with reliable datagrams (see FI_PROVIDER)");
  return networks;
}

// It was renamed in libfabric 1.18.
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
  const ExcusingLeaks of_libfabric;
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
  fid_domain* domain = nullptr;
  require_success(fi_domain(fabric_, &network, &domain, nullptr), "open the interface");

  fi_av_attr table{};
  table.type = FI_AV_TABLE;
  require_success(fi_av_open(domain, &table, &addresses_, nullptr), "make a table of addresses");

  open_completions(*domain);

  const char* const doing = "open an endpoint";
  require_success(fi_endpoint(domain, &network, &endpoint_, nullptr), doing);
  require_success(fi_ep_bind(endpoint_, &addresses_->fid, 0), doing);
  require_success(fi_ep_bind(endpoint_, &completions_->fid, FI_TRANSMIT | FI_RECV), doing);
  require_success(fi_enable(endpoint_), doing);
}

void Fabric::open_completions(fid_domain& domain) {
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
  if (fi_cq_open(&domain, &queue, &completions_, nullptr) == 0) {
    require_success(fi_control(&completions_->fid, FI_GETWAIT, &descriptor_), "wait for completions");
  } else {
    queue.wait_obj = FI_WAIT_NONE;
    require_success(fi_cq_open(&domain, &queue, &completions_, nullptr), "make a queue of completions");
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

bool Fabric::send(Destination destination, Bytes bytes, Operation& operation) {
  const ExcusingLeaks of_libfabric;
  if (operation.tag != 0)
    return fi_tsend(endpoint_, bytes.data(), bytes.size(), nullptr, destination, operation.tag, &operation) == 0;
  return fi_send(endpoint_, bytes.data(), bytes.size(), nullptr, destination, &operation) == 0;
}

bool Fabric::receive(std::span<std::byte> room, Operation& operation) {
  if (operation.tag != 0)
    return fi_trecv(endpoint_, room.data(), room.size(), nullptr, FI_ADDR_UNSPEC, operation.tag, 0, &operation) == 0;
  return fi_recv(endpoint_, room.data(), room.size(), nullptr, FI_ADDR_UNSPEC, &operation) == 0;
}

std::optional<Fabric::Completion> Fabric::next_completion() {
  const ExcusingLeaks of_libfabric;
  fi_cq_msg_entry entry{};
  const ssize_t result = fi_cq_read(completions_, &entry, 1);
  if (result == 1) return Completion{static_cast<Operation*>(entry.op_context), static_cast<Count>(entry.len), false};
  fi_cq_err_entry failure{};
  if (result != -FI_EAVAIL || fi_cq_readerr(completions_, &failure, 0) != 1) return std::nullopt;
  if (failure.op_context == nullptr) return std::nullopt;
  return Completion{static_cast<Operation*>(failure.op_context), 0, true};
}

bool Fabric::may_wait() {
  const ExcusingLeaks of_libfabric;
  if (wait_set_ != nullptr) return fi_wait(wait_set_, 0) == -FI_ETIMEDOUT;
  fid* queue = &completions_->fid;
  return descriptor_ >= 0 && fi_trywait(fabric_, &queue, 1) == FI_SUCCESS;
}

}  // namespace strictmpi
