#include "checks/arguments/ports.h"

#include <absl/cleanup/cleanup.h>
#include <arpa/inet.h>
#include <fcntl.h>
#include <ifaddrs.h>
#include <sys/socket.h>

#include "checks/common/pedantic.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/comm_constructors/connections.h"
#include "runtime/processes/names.h"
#include "runtime/processes/ports.h"
#include "runtime/state/job.h"

namespace strictmpi::checks {
namespace {

bool may_be_own_address(in_addr wanted) {
  ifaddrs* interfaces = nullptr;
  if (ntohl(wanted.s_addr) >> 24 == IN_LOOPBACKNET || getifaddrs(&interfaces) != 0) return true;
  const absl::Cleanup release = [interfaces] { freeifaddrs(interfaces); };
  for (const ifaddrs* each = interfaces; each != nullptr; each = each->ifa_next) {
    const auto* address = reinterpret_cast<const sockaddr_in*>(each->ifa_addr);
    if (address != nullptr && address->sin_family == AF_INET && address->sin_addr.s_addr == wanted.s_addr) return true;
  }
  return false;
}

void suits_join(int socket) {
  int type = SOCK_STREAM;
  socklen_t length = sizeof type;
  if (getsockopt(socket, SOL_SOCKET, SO_TYPE, &type, &length) != 0) return;
  if (type != SOCK_STREAM || (fcntl(socket, F_GETFL) & (O_NONBLOCK | O_ASYNC)) != 0)
    report(problem::PortUnsuitableSocket{socket});
}

}  // namespace

// A host's name or an IPv6 address is not looked up.
void names_own_address(const Hints& hints) {
  const std::string value = hints.get("ip_address").value_or("");
  in_addr address{};
  if (inet_pton(AF_INET, value.c_str(), &address) == 1 && !may_be_own_address(address))
    report(problem::InfoMalformed{"ip_address", value, phrase::own_address()});
}

void not_published_while_closed(std::string_view port) {
  for (const PublishedName& name : published_names()) {
    if (name.port == port && is_closed_port(port)) report(problem::PortStillPublished{name.service, name.published});
  }
}

Ref<Comm> checked_join(int socket) {
  suits_join(socket);
  const std::vector<Peer> connected = connected_processes_of_other_jobs();
  Ref<Comm> joined = comm_join(socket);
  if (!joined || !is_pedantic) return joined;
  const Peer other = joined->whole()[joined->remote_ranks().begin];
  const bool is_of_own_world = is_in_own_job(other) && world_members().contains(other);
  if (is_of_own_world || std::ranges::count(connected, other) > 0) report(problem::PortAlreadyConnected{});
  return joined;
}

}  // namespace strictmpi::checks
