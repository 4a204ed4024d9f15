#include "monitor/choices/job_schedule.h"

#include "reports/output.h"
#include "runtime/config/timeouts.h"

namespace strictmpi::monitor {

JobSchedule::JobSchedule(const Options& options, int ranks) : is_active_(options.records_or_replays()) {
  if (!options.replay_file.empty()) plan_.recording = read_recording(options.replay_file, ranks);
  is_prescriptive_ = plan_.recording.size() > 0;
  if (!options.record_file.empty()) writer_.emplace(options.record_file, ranks, plan_.recording.policies);
  // An exploration has now learnt that it can write the file, and does so when it knows which run to put there.
  if (options.explores()) writer_.reset();
}

JobSchedule::JobSchedule(RunPlan plan)
    : plan_(std::move(plan)),
      is_explored_(true),
      is_prescriptive_(plan_.recording.size() > 0),
      log_{{plan_.recording.ranks, plan_.recording.policies}} {}

protocol::Plan JobSchedule::plan_for(int rank, const JobMemory& memory) {
  if (is_explored_ && !trace_) {
    trace_offset_ = memory.allot(sizeof(protocol::Trace));
    trace_ = memory.map(trace_offset_, sizeof(protocol::Trace));
  }
  const auto starvation = std::chrono::ceil<std::chrono::microseconds>(planned_duration() + timeout::kFailingPoll);
  return {.policies = plan_.recording.policies,
          .choices = protocol::bytes_of(std::exchange(plan_.recording.of(rank), {})),
          .is_prescriptive = is_prescriptive_,
          .starvation_timeout = plan_.starved_rank == rank ? starvation.count() : 0,
          .trace_offset = trace_offset_};
}

void JobSchedule::handle(int rank, RankAccess& rank_access, const MonitorMessage& message) {
  if (std::holds_alternative<protocol::Plan>(message)) rank_access.answer(rank, plan_for(rank, rank_access.memory()));
  if (const auto* log = std::get_if<protocol::ChoiceLog>(&message)) keep(rank, log->choices);
  if (const auto* site = std::get_if<protocol::ChoiceSite>(&message)) log_.sites[{rank, site->site}] = site->location;
}

void JobSchedule::keep(int rank, std::string_view choices) {
  if (is_explored_) {
    kept_choices_ += std::ssize(choices) / Count{sizeof(protocol::Choice)};
    log_.has_all_choices = kept_choices_ <= RunLog::kMostChoices;
    if (log_.has_all_choices) protocol::append_choices(choices, log_.recording.of(rank));
  }
  if (!writer_) return;
  try {
    if (!choices.empty()) writer_->append(rank, choices);
    writer_->commit(Clock::now() - start_);
  } catch (const std::system_error& error) {
    reports::print_diagnostic(error.what());
    writer_.reset();
    has_failed_to_record_ = true;
  }
}

bool JobSchedule::note_divergence(Divergence divergence) {
  if (log_.divergence != Divergence::kNone) return false;
  log_.divergence = divergence;
  return true;
}

void JobSchedule::finish() {
  keep(0, {});
  log_.recording.duration = Clock::now() - start_;
  if (!trace_) return;
  const auto& trace = *reinterpret_cast<const protocol::Trace*>(trace_.get());
  log_.has_all_events = trace.size <= protocol::Trace::kCapacity;
  log_.events.assign(trace.events, trace.events + std::clamp(trace.size.load(), Count{0}, protocol::Trace::kCapacity));
  trace_.reset();
}

}  // namespace strictmpi::monitor
