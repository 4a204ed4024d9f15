#include "checks/hangs/informer.h"

#include "checks/hangs/standing.h"
#include "generated/catalogue.h"
#include "runtime/job/job.h"
#include "runtime/job/monitor_link.h"
#include "runtime/objects/handle_table.h"
#include "runtime/p2p/holding.h"
#include "runtime/progress/engine.h"

namespace strictmpi::checks {
namespace {

using namespace std::chrono_literals;

constexpr Clock::duration kLeastPatience = 20ms;
// The more ranks, the longer any wait takes, and the more of them the monitor has to listen to.
constexpr Clock::duration kPatiencePerRank = 400us;
// Describing a wait goes through all its requests, which must not take most of the time that it lasts.
constexpr Clock::duration kPatiencePerRequest = 2us;
constexpr Clock::duration kLongestPause = 200ms;
constexpr Clock::duration kPollDescribedEvery = 250ms;
// A loop that sleeps for a second between polls still polls.
constexpr Clock::duration kPollRememberedFor = 1500ms;

// It changes whenever the rank's standing can have.
using Version = std::pair<std::uint64_t, std::uint64_t>;

struct Informer {
  std::optional<Version> told;
  Clock::time_point next_look;

  notice::Wait last_poll;
  Clock::time_point poll_described_at;
  Clock::time_point polled_at;

  std::uint32_t survey = 0;
  std::uint32_t release = 0;
};

Version current_version() {
  return {current_moment(), engine().changes()};
}

Clock::duration patience_for_requests() {
  return kPatiencePerRequest * std::ssize(handle_table(Kind::kRequest));
}

void tell(const notice::Standing& standing) {
  tell_monitor(standing);
  immortal<Informer>().told = standing.is_blocked ? std::optional(current_version()) : std::nullopt;
}

void answer_survey(const Informer& informer) {
  notice::Standing standing = describe_standing(Detail::kWithCalls);
  standing.survey = informer.survey;
  const bool is_polling = standing.waits.empty() && Clock::now() - informer.polled_at < kPollRememberedFor;
  if (is_polling) standing.waits.push_back(informer.last_poll);
  tell(standing);
}

void release_sends(Informer& informer) {
  auto tell_delivered = [order = informer.release](void* /*nothing*/) { tell_monitor(notice::Delivered{order}); };
  release_awaited_sends(std::shared_ptr<void>(&informer, tell_delivered));
  informer.told.reset();
}

bool take_order(const std::atomic<std::uint32_t>& given, std::uint32_t& obeyed) {
  const std::uint32_t order = given;
  return std::exchange(obeyed, order) != order;
}

}  // namespace

Clock::time_point tell_if_blocked(const Wait& wait) {
  auto& informer = immortal<Informer>();
  const Clock::duration patience =
      std::max({kLeastPatience, kPatiencePerRank * job_memory().size(), patience_for_requests()});
  const Clock::time_point now = Clock::now();
  const Clock::time_point due = std::max(wait.since + patience, informer.next_look);
  if (now < due) return due;
  if (informer.told == current_version()) return Engine::kNever;

  const notice::Standing standing = describe_standing(Detail::kBare);
  if (standing.is_blocked) tell(standing);
  informer.next_look = now + std::max(patience, std::min((now - wait.since) / 4, kLongestPause));
  return informer.next_look;
}

void note_poll(const Wait& poll, Clock::time_point now) {
  auto& informer = immortal<Informer>();
  informer.polled_at = now;
  if (now - informer.poll_described_at < std::max(kPollDescribedEvery, patience_for_requests())) return;
  informer.poll_described_at = now;
  informer.last_poll = describe_wait(poll, Detail::kWithCalls);
  informer.last_poll.call.role = role::kPolled;
}

void obey_orders() {
  if (!job().is_active()) return;
  auto& informer = immortal<Informer>();
  const Orders& orders = own_slot().orders;
  if (orders.must_end) end_job_for_finding();
  if (take_order(orders.release, informer.release)) release_sends(informer);
  if (take_order(orders.survey, informer.survey)) answer_survey(informer);
}

}  // namespace strictmpi::checks
