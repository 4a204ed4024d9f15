// The monitor's side of recording and replaying: it gives each rank its plan, and keeps the choices that the ranks log.
#pragma once

#include "monitor/choices/recording.h"
#include "monitor/rank_access.h"
#include "runtime/config/options.h"
#include "runtime/protocol/trace.h"

namespace strictmpi::monitor {

struct RunPlan {
  // The prescribed choices. The duration is that of the run that they come from.
  Recording recording;
  std::optional<int> starved_rank = std::nullopt;
};

enum class Divergence {
  kNone,
  // All ranks were blocked, so the plan was impossible.
  kStuck,
  kTimeout,
  kOtherCalls,
};

// What a run of an exploration leaves for the analysis.
struct RunLog {
  // Beyond this many, choices are not kept.
  static constexpr Count kMostChoices = 4 << 20;

  Recording recording;
  std::vector<protocol::TraceEvent> events = {};
  bool has_all_choices = true;
  bool has_all_events = true;
  std::map<std::pair<int, StackId>, Location> sites = {};
  Divergence divergence = Divergence::kNone;
};

class JobSchedule {
 public:
  // Follows --record and --replay. Throws for a file that cannot be read or written.
  JobSchedule(const Options& options, int ranks);
  // Makes the schedule of one run of an exploration.
  explicit JobSchedule(RunPlan plan);

  bool is_active() const { return is_active_; }
  bool is_explored() const { return is_explored_; }
  // Whether ranks can wait for the plan rather than for each other.
  bool can_hold_ranks() const { return is_prescriptive_ || !plan_.recording.policies.buffers_sends; }
  Clock::duration planned_duration() const { return plan_.recording.duration; }

  void handle(int rank, RankAccess& rank_access, const MonitorMessage& message);
  // Returns whether this is the run's first divergence.
  bool note_divergence(Divergence divergence);
  void finish();

  bool has_failed_to_record() const { return has_failed_to_record_; }
  RunLog take_log() { return std::move(log_); }

 private:
  protocol::Plan plan_for(int rank, const JobMemory& memory);
  void keep(int rank, std::string_view choices);

  RunPlan plan_;
  bool is_active_ = true;
  bool is_explored_ = false;
  bool is_prescriptive_ = false;
  Clock::time_point start_ = Clock::now();

  std::optional<RecordingWriter> writer_;
  bool has_failed_to_record_ = false;

  RunLog log_;
  Count kept_choices_ = 0;
  Count trace_offset_ = 0;
  Mapping trace_;
};

}  // namespace strictmpi::monitor
