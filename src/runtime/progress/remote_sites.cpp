#include "runtime/progress/remote_sites.h"

#include "generated/catalogue.h"
#include "runtime/base/hash_tables.h"
#include "runtime/progress/fragmentation.h"
#include "runtime/protocol/monitor_protocol.h"
#include "runtime/state/job.h"

namespace strictmpi {
namespace {

struct RemoteSites {
  using Key = std::tuple<Peer, const Function*, StackId>;

  HashSet<Key> sent;
  HashMap<Key, Location> received;
};

}  // namespace

[[gnu::noinline]] void describe_site_to(Peer peer, Site site) {
  if (peer == job().self || !singleton<RemoteSites>().sent.emplace(peer, site.function, site.stack).second) return;
  send_fragmented(peer, SiteDescription{site}, encode_location(locate(site)));
}

ShownCall remote_site(Peer sender, Site site) {
  if (sender == job().self) return site;
  return singleton<RemoteSites>().received.at({sender, site.function, site.stack});
}

void on_packet(Peer sender, const SiteDescription& description, Bytes data) {
  Location location = decode_location(take_reassembled(sender, data));
  if (!is_in_own_job(sender)) location.notes.push_back(phrase::in_other_job());
  const auto [function, stack] = description.site;
  singleton<RemoteSites>().received[{sender, function, stack}] = std::move(location);
}

}  // namespace strictmpi
