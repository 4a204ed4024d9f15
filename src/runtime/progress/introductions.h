#pragma once

#include "runtime/errors/problem.h"
#include "runtime/progress/packet.h"

// Lets a peer show the calls of this process's that its packets name, without having to ask.
namespace strictmpi {

// Ends a letter with the site's Location.
struct SiteIntroduction {
  static constexpr PacketType kType = PacketType::kIntroduction;

  Site site;
};

// Describes a site to the peer, unless that has been done.
void introduce(Peer peer, Site site);
// It has no arguments, since it stands for every call from there.
Witness introduced(Peer sender, Site site);

void on_packet(Peer sender, const SiteIntroduction& introduction, Bytes data);

}  // namespace strictmpi
