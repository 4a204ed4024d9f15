#include "runtime/p2p/queues.h"

#include "runtime/base/hash.h"
#include "runtime/buffering/free_choices.h"
#include "runtime/scheduler/scheduler.h"

namespace strictmpi {
namespace {

bool is_withheld(const Envelope& envelope) {
  return (envelope.send & kWithheldBit) != 0 && is_scheduling() && scheduler().is_following();
}

}  // namespace

bool Queues::is_next_from_its_source(const MatchKey& message, const UnexpectedEntry* queued, int wanted_tag) {
  return unexpected.find({message.context, message.source, wanted_tag}) == queued;
}

STRICTMPI_RARE PostedEntry* Queues::receive_for(const Envelope& envelope, const UnexpectedEntry* queued) {
  PostedEntry* receive = posted.find(envelope.key);
  if (receive == nullptr || is_withheld(envelope)) return nullptr;
  const bool is_restricted = receive->only_source != kAnySource && scheduler().is_following();
  if (is_restricted && receive->only_source != envelope.key.source) return nullptr;
  return is_next_from_its_source(envelope.key, queued, receive->key.tag) ? receive : nullptr;
}

STRICTMPI_RARE UnexpectedEntry* Queues::find_among_delayed(const MatchKey& wanted) {
  for (UnexpectedEntry* each = unexpected.find(wanted); each != nullptr; each = unexpected.next(*each, wanted)) {
    const bool is_free =
        posted.find(each->key) == nullptr && !is_withheld(static_cast<UnexpectedMessage*>(each)->envelope);
    if (is_free && is_next_from_its_source(each->key, each, wanted.tag)) return each;
  }
  return nullptr;
}

std::uint32_t signature_of(const Comm& comm, const MatchKey& wanted) {
  return hash_of(comm.stable_name != 0 ? comm.stable_name : comm.handle().serial, wanted.source, wanted.tag);
}

// A message on the library's own channels stands for a call that the source has to make.
WaitForEdge edge_for(const Comm& comm, const MatchKey& key, const Call* started) {
  const Channel channel = channel_of(key.context);
  const RankRange sources = key.source == kAnySource ? RankRange{0, comm.peer_count()} : RankRange::only(key.source);
  if (is_programs(channel)) return {EdgeKind::kMessage, &comm, sources, key.tag, {}, started, channel};
  const int programs_tag = channel == Channel::kCreation ? key.tag & kTagUpperBound : kAnyTag;
  return {EdgeKind::kSameCall, &comm, sources, programs_tag, {}, started, channel};
}

STRICTMPI_RARE Ref<Dependency> depend_on_message(Peer sender, const MatchKey& message, const VectorClock& releases,
                                                 const MatchKey& wanted, Count position, Site site) {
  const bool is_message = is_programs(channel_of(message.context));
  auto dependency = make_ref<Dependency>(is_message ? EdgeKind::kMessage : EdgeKind::kSameCall,
                                         RankSet{static_cast<int>(sender.index)}, message.context,
                                         is_message ? wanted.tag : kAnyTag, site, releases);
  dependency->is_wildcard = wanted.source == kAnySource;
  if (dependency->is_wildcard)
    note_wildcard({message.context, message.source, message.tag}, wanted.tag, position, releases);
  return dependency;
}

}  // namespace strictmpi
