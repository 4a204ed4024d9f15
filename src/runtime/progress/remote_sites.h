// Lets a rank's reports show the call sites that a peer's packets refer to, without asking the peer. A Site means
// something only in its own process, so the sender describes each one to a peer once, ahead of its first use.
#pragma once

#include "runtime/errors/problem.h"
#include "runtime/progress/packet.h"

namespace strictmpi {

// The header of a fragmented message that holds the site's Location.
struct SiteDescription {
  static constexpr PacketType kType = PacketType::kSiteDescription;

  Site site;
};

// Describes a site to the peer, unless that has been done.
void describe_site_to(Peer peer, Site site);
// Returns a site that `sender` has described. The result has no arguments, since it stands for every call from that
// site.
ShownCall remote_site(Peer sender, Site site);

void on_packet(Peer sender, const SiteDescription& description, Bytes data);

}  // namespace strictmpi
