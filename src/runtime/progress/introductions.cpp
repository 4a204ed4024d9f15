#include "runtime/progress/introductions.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "generated/catalogue.h"
#include "runtime/job/job.h"
#include "runtime/job/wire.h"
#include "runtime/progress/letters.h"

namespace strictmpi {
namespace {

struct Acquaintances {
  using Key = std::tuple<Peer, const Function*, StackId>;

  absl::flat_hash_set<Key> told;
  absl::flat_hash_map<Key, Location> heard;
};

}  // namespace

[[gnu::noinline]] void introduce(Peer peer, Site site) {
  if (peer == job().self || !immortal<Acquaintances>().told.emplace(peer, site.function, site.stack).second) return;
  send_letter(peer, SiteIntroduction{site}, to_wire(locate(site)));
}

Witness introduced(Peer sender, Site site) {
  if (sender == job().self) return site;
  return immortal<Acquaintances>().heard.at({sender, site.function, site.stack});
}

void on_packet(Peer sender, const SiteIntroduction& introduction, Bytes data) {
  auto location = from_wire(take_letter(sender, data)).get<Location>();
  if (!is_in_own_job(sender)) location.notes.push_back(phrase::in_other_job());
  const auto [function, stack] = introduction.site;
  immortal<Acquaintances>().heard[{sender, function, stack}] = std::move(location);
}

}  // namespace strictmpi
