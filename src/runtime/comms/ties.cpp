#include "runtime/comms/ties.h"

#include <algorithm>

#include "runtime/base/hash.h"
#include "runtime/base/immortal.h"
#include "runtime/collectives/movement.h"
#include "runtime/job/job.h"
#include "runtime/p2p/receive.h"
#include "runtime/progress/engine.h"

namespace strictmpi {
namespace {

// It stands for all communicators of one family that have the same processes, so that duplicates take no memory.
struct Tie {
  Ref<Comm> meeting_place;
  Count comms = 0;
};

using Ties = std::map<SessionId, std::map<Context, Tie>>;

bool needs_tie(const Comm& comm) {
  if (comm.session != kWorldModel) return comm.whole().size() > 1;
  return comm.family != 0 && comm.whole().without(world_members()).size() > 0;
}

Context context_of_tie(const Comm& comm) {
  return context_from(hash_of(comm.family, comm.whole().digest()));
}

void untie(const Comm& comm) {
  if (!needs_tie(comm)) return;
  auto& ties = immortal<Ties>()[comm.session];
  if (--ties.at(context_of_tie(comm)).comms == 0) ties.erase(context_of_tie(comm));
}

void take_in_all() {
  while (engine().progress()) {
  }
  engine().wait_until(
      [] { return engine().outbox().empty() && !is_receiving_data() && engine().transport().has_delivered_all(); });
}

// Operations whose requests were freed, and released sends, can still need both of their ranks. So ranks meet twice:
// all messages have arrived after the first meeting, and all replies to them after the second.
class Farewells {
 public:
  void begin(Comm& place) { first_.push_back({Ref(place), started(barrier(place))}); }

  // Each goes on as soon as it can, since another process may end these ties one after the other.
  void finish() {
    while (!first_.empty()) {
      const auto ended = wait_for_a_first_meeting();
      take_in_all();
      second_.push_back(started(barrier(*ended->place)));
      first_.erase(ended);
    }
    for (const Ref<Request>& meeting : second_) wait_for(*meeting);
  }

 private:
  struct Meeting {
    Ref<Comm> place;
    Ref<Request> request;
  };

  std::vector<Meeting>::iterator wait_for_a_first_meeting() {
    auto find_ended = [this] {
      return std::ranges::find_if(first_, [](auto& each) { return each.request->is_complete(); });
    };
    auto needs = [this] {
      Alternatives any;
      for (const Meeting& meeting : first_) add_needs(*meeting.request, any.emplace_back());
      return any;
    };
    engine().wait_until([&] { return find_ended() != first_.end(); }, needs);
    return find_ended();
  }

  std::vector<Meeting> first_;
  std::vector<Ref<Request>> second_;
};

void forget_strangers() {
  const std::vector<Peer> strangers = connected_strangers();
  engine().transport().forget_jobs([&](JobId id) { return std::ranges::count(strangers, id, &Peer::job) > 0; });
}

}  // namespace

void tie(const Comm& comm) {
  if (!needs_tie(comm)) return;
  Tie& tie = immortal<Ties>()[comm.session][context_of_tie(comm)];
  if (tie.comms++ == 0) tie.meeting_place = improvised_comm(comm.whole(), context_of_tie(comm));
}

void disconnect(Comm& comm) {
  for (int meeting = 0; meeting < 2; ++meeting) {
    take_in_all();
    run(barrier(comm)).throw_if_failed();
  }
  take_in_all();
  untie(comm);
  observer().disconnected(comm);
  forget_strangers();
}

void disconnect_all(SessionId session) {
  const bool is_world = session == kWorldModel;
  settle_probed_messages(session);
  take_in_all();
  Farewells farewells;
  for (const auto& [context, tie] : immortal<Ties>()[session]) farewells.begin(*tie.meeting_place);
  if (is_world) {
    barrier_until_all_agree(comm_world());
    take_in_all();
    barrier_until_all_agree(library_world());
  }
  farewells.finish();
  take_in_all();
  immortal<Ties>().erase(session);
  forget_strangers();
}

std::vector<Peer> connected_strangers() {
  std::vector<Peer> strangers;
  for (const auto& [session, ties] : immortal<Ties>()) {
    for (const auto& [context, tie] : ties) {
      std::ranges::copy_if(tie.meeting_place->members().peers(), std::back_inserter(strangers),
                           std::not_fn(is_in_own_job));
    }
  }
  return strangers;
}

}  // namespace strictmpi
