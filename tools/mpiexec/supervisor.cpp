#include "mpiexec/supervisor.h"

#include <absl/strings/str_cat.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstring>

#include "generated/catalogue.h"
#include "monitor/endings.h"
#include "mpiexec/other_mpis.h"
#include "mpiexec/pipe.h"
#include "reports/output.h"
#include "runtime/job/exit_status.h"
#include "runtime/transport/shared_memory.h"

namespace strictmpi::mpiexec {
namespace {

using reports::say;
using std::chrono::milliseconds;

// Other ranks are often about to make the same mistake, or to say why they fail, and the report should have that.
constexpr milliseconds kGrace{150};
// For a program that handles Ctrl-C itself, or has been asked to exit.
constexpr milliseconds kLongGrace{2000};
constexpr milliseconds kPollInterval{50};

constexpr int kUnknownFailure = 1;

Descriptor intercept_signals() {
  // Whoever started us may have ignored it, which would leave nothing to wait for.
  std::signal(SIGCHLD, SIG_DFL);
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGCONT, SIGPIPE, SIGXFSZ, SIGUSR1}) {
    // One that is ignored stays so, as under nohup.
    struct sigaction current {};
    sigaction(number, nullptr, &current);
    if (current.sa_handler != SIG_IGN) sigaddset(&signals, number);
  }
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  return Descriptor(or_throw(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK), "cannot watch for signals"));
}

std::string tag_of(Tagging tagging, int rank, const char* stream) {
  if (tagging == Tagging::kNone) return "";
  return tagging == Tagging::kAsMpich ? absl::StrCat("[", rank, "] ") : absl::StrCat("[1,", rank, "]<", stream, ">:");
}

bool is_readable(const Descriptor& descriptor) {
  pollfd readable{descriptor.get(), POLLIN, 0};
  return descriptor && poll(&readable, 1, 0) > 0;
}

}  // namespace

Supervisor::Supervisor(monitor::Monitor& monitor, JobMemory memory, Tagging tagging)
    : monitor_(monitor),
      tagging_(tagging),
      gdb_rank_(monitor.options().gdb_rank),
      signals_(intercept_signals()),
      memory_(std::move(memory)),
      watch_(monitor, memory_) {}

int Supervisor::run(const std::vector<Program>& programs) {
  Pipe typed;
  if (isatty(STDIN_FILENO) != 0 && !gdb_rank_) {
    typed = Pipe::open();
    input_ = InputForwarder(std::move(typed.writer));
  }
  start_ranks(programs, typed.reader ? typed.reader.get() : STDIN_FILENO);
  typed = {};
  supervise();
  int rank = 0;
  for (const Program& program : programs) {
    if (!has_initialized() && has_own_mpi(program)) stop_for_other_mpi(rank, phrase::linked_in(program.words[0]));
    rank += program.ranks;
  }
  return status_;
}

int Supervisor::adopt(Descriptor socket) {
  ranks_.push_back({0, std::move(socket), {}, {}});
  ++running_;
  return supervise();
}

int Supervisor::supervise() {
  while (running_ > 0) wait_for_events();
  watch_.finish();
  if (has_initialized()) monitor_.note_initialized();
  return status_;
}

bool Supervisor::has_initialized() const {
  for (int index = 0; index < std::ssize(ranks_); ++index) {
    if (memory_.slot(index).phase != Phase::kStarting) return true;
  }
  return false;
}

void Supervisor::stop_for_other_mpi(int index, const std::string& how) {
  if (!deadline_) say(phrase::other_mpi(index, how));
  end_job(kFindingStatus);
}

void Supervisor::start_ranks(const std::vector<Program>& programs, int first_input) {
  const Descriptor nothing(or_throw(open("/dev/null", O_RDONLY | O_CLOEXEC), "cannot open /dev/null"));
  for (int appnum = 0; appnum < std::ssize(programs); ++appnum) {
    for (int copy = 0; copy < programs[appnum].ranks; ++copy, ++running_) {
      const auto rank = static_cast<int>(ranks_.size());
      const int input = rank == 0 && !gdb_rank_ ? first_input : nothing.get();
      Child child = group_.spawn(programs[appnum], {rank, appnum, memory_.descriptor(), input, rank == gdb_rank_});
      ranks_.push_back({child.pid, std::move(child.control),
                        LineForwarder(std::move(child.output), STDOUT_FILENO, tag_of(tagging_, rank, "stdout")),
                        LineForwarder(std::move(child.errors), STDERR_FILENO, tag_of(tagging_, rank, "stderr"))});
    }
  }
}

notice::Spawned Supervisor::spawn(const notice::Spawn& request) {
  std::vector<Program> programs;
  Count size = 0;
  for (const auto& [ranks, words, directory] : request.programs) {
    programs.push_back({ranks, words, {}, directory});
    size += ranks;
  }
  if (memory_.size() + size > kMaxRanks) return {{}, absl::StrCat("a job can start at most ", kMaxRanks, " ranks")};
  if (deadline_) return {{}, "the job is ending"};
  RankRange world;
  try {
    world = memory_.add_world(static_cast<int>(size), {request.offset, request.bytes});
    start_ranks(programs, -1);
    return {world, ""};
  } catch (const std::exception& error) {
    recall(world);
    return {{}, error.what()};
  }
}

void Supervisor::recall(RankRange world) {
  for (int index = world.begin; index < world.end; ++index) {
    if (index < std::ssize(ranks_)) {
      kill(ranks_[index].pid, SIGKILL);
    } else {
      ranks_.push_back({-1, {}, {}, {}});
      ++running_;
      note_exit(index);
    }
    ranks_[index].is_recalled = true;
  }
}

// Returns when to call it again.
Clock::time_point Supervisor::attend_to_timers() {
  Clock::time_point due = watch_.attend();
  if (watch_.has_ended_job()) end_job(kFindingStatus);
  if (held_signal_ && !watch_.is_about_to_show()) group_.signal(*std::exchange(held_signal_, std::nullopt));
  due = std::min(due, monitor_.attend());

  bool must_poll = left_before_init_.has_value();
  for (Rank& rank : ranks_) {
    for (LineForwarder* stream : {&rank.output, &rank.errors}) must_poll |= stream->flush_stale_prompt();
  }
  if (must_poll) due = std::min(due, Clock::now() + kPollInterval);
  return std::min(due, time_to_kill());
}

Clock::time_point Supervisor::time_to_kill() const {
  return has_killed_ || monitor_.is_holding() ? monitor::kNever : deadline_.value_or(monitor::kNever);
}

bool Supervisor::is_gdb_running() const {
  return gdb_rank_ && *gdb_rank_ < std::ssize(ranks_) && !is_adopted(*gdb_rank_) && !ranks_[*gdb_rank_].has_exited;
}

void Supervisor::wait_for_events() {
  std::vector<pollfd> interests{{signals_.get(), POLLIN, 0}, input_.interest()};
  for (const Rank& rank : ranks_) {
    interests.insert(interests.end(),
                     {rank.output.interest(), rank.errors.interest(), {rank.control.get(), POLLIN, 0}});
  }
  poll(interests.data(), interests.size(), monitor::milliseconds_until(attend_to_timers()));

  auto has_happened = [next = interests.begin()]() mutable { return next++->revents != 0; };
  const bool has_signals = has_happened();
  if (has_happened()) input_.forward();
  // A notice can add ranks.
  for (int index = 0, polled = static_cast<int>(ranks_.size()); index < polled; ++index) {
    if (has_happened()) ranks_[index].output.forward();
    if (has_happened()) ranks_[index].errors.forward();
    if (has_happened()) take_notice(index);
  }
  if (has_signals) take_signals();
  end_job_if_a_rank_is_missing();
  if (Clock::now() >= time_to_kill()) kill_ranks();
}

void Supervisor::take_signals() {
  signalfd_siginfo received{};
  while (read(signals_.get(), &received, sizeof received) > 0) {
    const auto number = static_cast<int>(received.ssi_signo);
    if (number == SIGCHLD) {
      reap();
    } else if (number == SIGTSTP) {
      group_.signal(SIGTSTP);
      raise(SIGSTOP);
    } else if (number == SIGCONT) {
      group_.signal(SIGCONT);
    } else if (number == SIGUSR1) {
      watch_.show_standings(phrase::asked());
    } else if (number != SIGPIPE && number != SIGXFSZ && !(number == SIGINT && is_gdb_running())) {
      pass_on(number);
    }
  }
}

void Supervisor::pass_on(int signal) {
  const bool is_first = !deadline_;
  // A second one is not waited out.
  deadline_ = is_first ? Clock::now() + kLongGrace : Clock::now();
  if (status_ == 0) status_ = kSignalStatusBase + signal;
  watch_.stop();
  monitor_.note_ended();
  monitor_.resume();
  if (is_gdb_running()) kill(ranks_[*gdb_rank_].pid, signal);
  if (is_first && (signal == SIGINT || signal == SIGTERM)) watch_.show_standings(phrase::interrupted());
  held_signal_ = signal;
}

void Supervisor::reap() {
  int wait_status = 0;
  for (pid_t pid = 0; (pid = waitpid(-1, &wait_status, WNOHANG)) > 0;) {
    const auto rank =
        std::ranges::find_if(ranks_, [pid](const Rank& each) { return each.pid == pid && !each.has_exited; });
    if (rank != ranks_.end()) rank_exited(static_cast<int>(rank - ranks_.begin()), wait_status);
  }
}

void Supervisor::note_exit(int index) {
  ranks_[index].has_exited = true;
  memory_.slot(index).has_exited = true;
  --running_;
  watch_.note_exit(index);
  monitor_.note_exit(index);
}

// With no status, it has vanished. Its real one is then for its parent to see.
void Supervisor::adopted_rank_left(std::optional<int> status) {
  note_exit(0);
  if (status) {
    if (status_ == 0) status_ = *status;
    return;
  }
  Remains& remains = memory_.slot(0).remains;
  if (remains.signal == 0) return end_job(kUnknownFailure);
  monitor::report_signal(monitor_, 0, remains.signal, remains);
  end_job(kSignalStatusBase + remains.signal);
}

void Supervisor::rank_exited(int index, int wait_status) {
  drain(index);
  note_exit(index);
  if (ranks_[index].is_recalled) return;

  RankSlot& slot = memory_.slot(index);
  const Phase phase = slot.phase;
  // The remains tell of a crash even if a script stands between us and the rank. Other signals may be our own.
  int signal = slot.remains.signal;
  if (signal == 0 && !deadline_ && WIFSIGNALED(wait_status)) signal = WTERMSIG(wait_status);
  if (signal != 0) {
    monitor::report_signal(monitor_, index, signal, slot.remains);
    return end_job(kSignalStatusBase + signal);
  }
  if (deadline_) return;

  const int status = WEXITSTATUS(wait_status);
  if (phase == Phase::kRunning) {
    // The user has quit gdb.
    if (index == gdb_rank_) return end_job(kFindingStatus);
    monitor::report_silent_exit(monitor_, index, status);
    return end_job(status != 0 ? status : kFindingStatus);
  }
  if (status_ == 0) status_ = status;
  // After MPI_Finalize nobody waits for this rank, so the others can finish.
  if (slot.uses_world) return;
  if (status != 0 && phase == Phase::kStarting) end_job(status);
  if (slot.parents.bytes == 0) {
    left_before_init_ = index;
    return;
  }
  say(absl::StrCat("rank ", index, ", which was spawned, exited without calling MPI_Init"));
  end_job(kFindingStatus);
}

// That is no fault in a job that does not call it. In one that does, the others would wait for it for ever.
void Supervisor::end_job_if_a_rank_is_missing() {
  if (!left_before_init_ || deadline_) return;
  for (int index = 0; index < memory_.world_of(0).end; ++index) {
    if (!memory_.slot(index).uses_world) continue;
    say(absl::StrCat("rank ", *left_before_init_, " exited without calling MPI_Init, which rank ", index,
                     " has called"));
    return end_job(kFindingStatus);
  }
}

void Supervisor::drain(int index) {
  Rank& rank = ranks_[index];
  for (LineForwarder* stream : {&rank.output, &rank.errors}) {
    // A pipe holds 1 MiB at most, and a process that the rank left behind may write for ever.
    for (int reads = 0; reads < 16 && stream->forward(); ++reads) {
    }
    stream->flush();
  }
  while (is_readable(rank.control)) take_notice(index);
}

void Supervisor::take_notice(int index) {
  Descriptor& control = ranks_[index].control;
  if (is_greeted_by_pmi(control.get())) {
    stop_for_other_mpi(index, phrase::starts_by_pmi());
    // It waits for an answer, and would complain of a closed socket.
    kill(ranks_[index].pid, SIGKILL);
  }
  const std::optional<Notice> received = receive_notice(control.get());
  const auto* exit = received ? std::get_if<notice::Exit>(&*received) : nullptr;
  if (!received || exit != nullptr) {
    control = {};
    if (is_adopted(index)) adopted_rank_left(exit != nullptr ? std::optional(exit->status) : std::nullopt);
  } else if (const auto* end = std::get_if<notice::EndJob>(&*received)) {
    ranks_[index].is_leaving = true;
    end_job(end->status);
  } else if (const auto* request = std::get_if<notice::Spawn>(&*received)) {
    send_notice(control.get(), spawn(*request));
  } else {
    watch_.handle(index, *received);
    monitor_.handle(index, control.get(), *received);
  }
}

void Supervisor::end_job(int status) {
  if (status_ == 0) status_ = status;
  const bool must_persuade = is_adopted(0) && !ranks_[0].has_exited && !ranks_[0].is_leaving;
  if (!deadline_) deadline_ = Clock::now() + (is_adopted(0) && !ranks_[0].has_exited ? kLongGrace : kGrace);
  // Only a rank that exits by itself can have the job's status.
  if (must_persuade) {
    memory_.slot(0).orders.must_end = true;
    ring_service_bell(memory_.slot(0));
  }
  watch_.stop();
  monitor_.note_ended();
}

void Supervisor::kill_ranks() {
  has_killed_ = true;
  group_.signal(SIGKILL);
  for (int index = 0; index < std::ssize(ranks_); ++index) {
    // It is for the user to leave gdb.
    if (ranks_[index].has_exited || (index == gdb_rank_ && !is_adopted(index))) continue;
    const pid_t process = is_adopted(index) ? memory_.slot(index).pid.load() : ranks_[index].pid;
    if (process > 0) kill(process, SIGKILL);
  }
}

}  // namespace strictmpi::mpiexec
