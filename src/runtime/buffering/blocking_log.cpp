#include "runtime/buffering/blocking_log.h"

#include "runtime/base/hash_tables.h"
#include "runtime/buffering/free_choices.h"
#include "runtime/config/options.h"
#include "runtime/config/timeouts.h"
#include "runtime/objects/handle_table.h"
#include "runtime/state/job.h"
#include "runtime/state/monitor_link.h"

namespace strictmpi {
namespace {

constexpr Count kRecordsPerBatch = 256;

struct UnsentLog {
  protocol::BlockingLog log;
  Count records = 0;
  HashSet<StackId> described_sites;
  Count own_releases = 0;
  Count unmatched_ids = 0;
  // Each flush moves this time on, which lets a burst of records be sent singly but limits their rate.
  Clock::time_point flushes_paid_until;
};

protocol::Releases releases_beyond(const VectorClock& known, const VectorClock& releases) {
  protocol::Releases listed;
  for (const ClockEpoch release : releases.latest()) {
    if (!known.includes(release)) listed.push_back({static_cast<int>(index_of(release.actor)), release.tick});
  }
  return listed;
}

StackId describe_site(Site site) {
  auto& unsent = singleton<UnsentLog>();
  if (unsent.described_sites.insert(site.stack).second) unsent.log.sites.emplace_back(site.stack, locate(Call(site)));
  return site.stack;
}

bool stops_at_findings() {
  return process_options().halt_on_error || process_options().debug_on_error;
}

void note_record() {
  auto& unsent = singleton<UnsentLog>();
  const Clock::time_point now = Clock::now();
  const bool is_rare = unsent.flushes_paid_until <= now;
  if (is_rare) {
    const Clock::time_point full_burst = now - kRecordsPerBatch * timeout::kLogFlushInterval;
    unsent.flushes_paid_until = std::max(unsent.flushes_paid_until, full_burst) + timeout::kLogFlushInterval;
  }
  if (++unsent.records >= kRecordsPerBatch || is_rare || stops_at_findings()) return flush_blocking_log();
  own_slot().has_unsent_records = true;
}

protocol::Dependency describe_dependency(Dependency& dependency) {
  if (dependency.is_unmatched) dependency.unmatched_id = ++singleton<UnsentLog>().unmatched_ids;
  return {.kind = dependency.kind,
          .ranks = dependency.ranks,
          .context = dependency.context,
          .tag = dependency.tag,
          .site = describe_site(dependency.site),
          .after = releases_beyond(log_position().releases, dependency.after),
          .is_released = dependency.is_released,
          .unmatched_id = dependency.unmatched_id};
}

bool may_have_choices(const Dependencies& dependencies) {
  const bool has_other_requests = handle_table(Kind::kRequest).size() > dependencies.size();
  return has_other_requests || threads_are_concurrent() || std::ranges::any_of(dependencies, &Dependency::is_wildcard);
}

}  // namespace

void log_blocking_point(const Dependencies& dependencies, Blocking blocking, const Call* waiting) {
  if (job().is_finalizing) return;
  protocol::BlockingPoint point{.dependencies = {}, .is_optional = blocking == Blocking::kOptional};
  VectorClock learnt;
  bool is_release = false;
  for (const Ref<Dependency>& dependency : dependencies) {
    // An MPI that buffers can complete a standard send at any time, so a call that need not wait for it depends on
    // nothing.
    if (point.is_optional && dependency->is_standard_send()) continue;
    if (!dependency->is_unmatched && !has_new_releases(dependency->after)) continue;
    point.dependencies.push_back(describe_dependency(*dependency));
    is_release |= dependency->is_unmatched;
    learnt.add(dependency->after);
  }
  if (point.dependencies.empty()) return;

  auto& unsent = singleton<UnsentLog>();
  auto& position = singleton<LogPosition>();
  position.releases.add(learnt);
  if (is_release) point.release = ++unsent.own_releases;
  position.releases.add(ClockEpoch{actor_of(job().self, 0), point.release});
  ++position.points;
  note_thread_of_blocking_point();

  point.site = describe_site(waiting != nullptr ? waiting->site : current_call().site);
  point.may_have_choices = may_have_choices(dependencies);
  unsent.log.points.push_back(std::move(point));
  note_record();
}

void log_late_match(Dependency& send, const VectorClock& after) {
  send.is_unmatched = false;
  send.after = after;
  if (send.unmatched_id == 0) return;
  singleton<UnsentLog>().log.matches.push_back({send.unmatched_id, releases_beyond({}, after)});
  note_record();
}

void log_collective(std::uint64_t context, Count number, Count position, const VectorClock& after) {
  if (job().is_finalizing) return;
  singleton<UnsentLog>().log.collectives.push_back({context, number, position, releases_beyond({}, after)});
  note_record();
}

void log_free_choice(Count position, const VectorClock& until) {
  singleton<UnsentLog>().log.choices.push_back({position, releases_beyond({}, until)});
  note_record();
}

void flush_blocking_log() {
  auto& unsent = singleton<UnsentLog>();
  if (std::exchange(unsent.records, 0) == 0) return;
  unsent.log.is_urgent = stops_at_findings();
  const MonitorMessage message = std::exchange(unsent.log, {});
  if (stops_at_findings()) {
    ask_for_disposition(message);
  } else {
    notify_monitor(message);
  }
}

}  // namespace strictmpi
