#include "mpiexec/supervisor.h"

#include <absl/strings/str_cat.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstring>

#include "generated/catalogue.h"
#include "mpiexec/other_mpis.h"
#include "mpiexec/pipe.h"
#include "runtime/job/exit_status.h"

namespace strictmpi::mpiexec {
namespace {

using std::chrono::milliseconds;

// Other ranks are often about to make the same mistake, or to say why they fail, and the report should have that.
constexpr milliseconds kGrace{150};
// For a program that handles Ctrl-C itself, or has been asked to exit.
constexpr milliseconds kLongGrace{2000};
constexpr milliseconds kPollInterval{50};

constexpr int kUnknownFailure = 1;

// In the order in which they are read, so that a finding follows what its rank has printed.
enum RankLine { kOutput, kErrors, kControl, kLinesOfRank };

int label_of(int rank, RankLine line) {
  return rank * kLinesOfRank + line;
}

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

bool is_readable(const Switchboard::Line& line) {
  pollfd readable{line.descriptor(), POLLIN, 0};
  return line && poll(&readable, 1, 0) > 0;
}

}  // namespace

Supervisor::Supervisor(monitor::Monitor& monitor, const JobMemory& memory, Tagging tagging)
    : Roster(memory),
      monitor_(monitor),
      tagging_(tagging),
      gdb_rank_(monitor.options().gdb_rank),
      signals_(intercept_signals()),
      referee_(monitor, *this) {}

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
    if (!referee_.has_initialized() && has_own_mpi(program))
      referee_.stop_for_other_mpi(rank, phrase::linked_in(program.words[0]));
    rank += program.ranks;
  }
  return referee_.status();
}

int Supervisor::adopt(Descriptor socket) {
  ranks_.push_back({0, switchboard_.add(std::move(socket), label_of(0, kControl)), {}, {}});
  ++running_;
  return supervise();
}

int Supervisor::supervise() {
  while (running_ > 0) wait_for_events();
  referee_.finish();
  return referee_.status();
}

void Supervisor::start_ranks(const std::vector<Program>& programs, int first_input) {
  const Descriptor nothing(or_throw(open("/dev/null", O_RDONLY | O_CLOEXEC), "cannot open /dev/null"));
  for (int appnum = 0; appnum < std::ssize(programs); ++appnum) {
    for (int copy = 0; copy < programs[appnum].ranks; ++copy, ++running_) {
      const auto rank = static_cast<int>(ranks_.size());
      const int input = rank == 0 && !gdb_rank_ ? first_input : nothing.get();
      add_rank(group_.spawn(programs[appnum], {rank, appnum, memory().descriptor(), input, rank == gdb_rank_}));
    }
  }
}

void Supervisor::add_rank(Child child) {
  const auto rank = static_cast<int>(ranks_.size());
  auto connect = [&](Descriptor& end, RankLine line) { return switchboard_.add(std::move(end), label_of(rank, line)); };
  ranks_.push_back({child.pid, connect(child.control, kControl),
                    LineForwarder(connect(child.output, kOutput), STDOUT_FILENO, tag_of(tagging_, rank, "stdout")),
                    LineForwarder(connect(child.errors, kErrors), STDERR_FILENO, tag_of(tagging_, rank, "stderr"))});
}

notice::Spawned Supervisor::spawn(const notice::Spawn& request) {
  std::vector<Program> programs;
  Count size = 0;
  for (const auto& [ranks, words, directory] : request.programs) {
    programs.push_back({ranks, words, {}, directory});
    size += ranks;
  }
  if (memory().size() + size > kMaxRanks) return {{}, absl::StrCat("a job can start at most ", kMaxRanks, " ranks")};
  if (referee_.is_ending()) return {{}, "the job is ending"};
  RankRange world;
  try {
    world = memory().add_world(static_cast<int>(size), {request.offset, request.bytes});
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
      ::kill(ranks_[index].pid, SIGKILL);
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
  Clock::time_point due = referee_.attend();
  if (referee_.is_ending() && !deadline_) begin_to_end();
  if (held_signal_ && !referee_.watch().is_about_to_show()) group_.signal(*std::exchange(held_signal_, std::nullopt));

  bool must_poll = false;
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
  const int timeout = monitor::milliseconds_until(attend_to_timers());
  std::array interests{pollfd{signals_.get(), POLLIN, 0}, input_.interest(), switchboard_.interest()};
  poll(interests.data(), interests.size(), timeout);

  const auto& [signals, input, lines] = interests;
  if (input.revents != 0) input_.forward();
  if (lines.revents != 0) read_lines();
  if (signals.revents != 0) take_signals();
  if (Clock::now() >= time_to_kill()) kill_ranks();
}

void Supervisor::read_lines() {
  std::vector<int> labels = switchboard_.ready_labels();
  std::ranges::sort(labels);
  for (const int label : labels) {
    const int index = label / kLinesOfRank;
    if (index >= std::ssize(ranks_)) continue;
    if (label == label_of(index, kOutput)) ranks_[index].output.forward();
    if (label == label_of(index, kErrors)) ranks_[index].errors.forward();
    if (label == label_of(index, kControl) && ranks_[index].control) take_notice(index);
  }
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
      referee_.watch().show_standings(phrase::asked());
    } else if (number != SIGPIPE && number != SIGXFSZ && !(number == SIGINT && is_gdb_running())) {
      pass_on(number);
    }
  }
}

void Supervisor::pass_on(int signal) {
  const bool is_first = !referee_.is_ending();
  // A second one is not waited out.
  deadline_ = is_first ? Clock::now() + kLongGrace : Clock::now();
  referee_.end_job(kSignalStatusBase + signal);
  monitor_.resume();
  if (is_gdb_running()) ::kill(ranks_[*gdb_rank_].pid, signal);
  if (is_first && (signal == SIGINT || signal == SIGTERM)) referee_.watch().show_standings(phrase::interrupted());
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
  --running_;
  referee_.note_exit(index);
}

// With no status, it has vanished. Its real one is then for its parent to see.
void Supervisor::adopted_rank_left(std::optional<int> status) {
  note_exit(0);
  if (!status && slot(0).remains.signal == 0) return referee_.end_job(kUnknownFailure);
  referee_.judge_exit(0, status.value_or(0), 0);
}

void Supervisor::rank_exited(int index, int wait_status) {
  drain(index);
  note_exit(index);
  if (ranks_[index].is_recalled) return;
  referee_.judge_exit(index, WEXITSTATUS(wait_status), WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0);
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
  Switchboard::Line& control = ranks_[index].control;
  if (is_greeted_by_pmi(control.descriptor())) {
    referee_.stop_for_other_mpi(index, phrase::starts_by_pmi());
    // It waits for an answer, and would complain of a closed socket.
    ::kill(ranks_[index].pid, SIGKILL);
  }
  const std::optional<Notice> received = receive_notice(control.descriptor());
  const auto* exit = received ? std::get_if<notice::Exit>(&*received) : nullptr;
  if (!received || exit != nullptr) {
    control.close();
    if (is_adopted(index)) adopted_rank_left(exit != nullptr ? std::optional(exit->status) : std::nullopt);
  } else if (const auto* request = std::get_if<notice::Spawn>(&*received)) {
    answer(index, spawn(*request));
  } else {
    ranks_[index].is_leaving |= std::holds_alternative<notice::EndJob>(*received);
    referee_.take(index, *received);
  }
}

void Supervisor::begin_to_end() {
  const bool awaits_adopted = is_adopted(0) && !ranks_[0].has_exited;
  deadline_ = Clock::now() + (awaits_adopted ? kLongGrace : kGrace);
  // Only a rank that exits by itself can have the job's status.
  if (awaits_adopted && !ranks_[0].is_leaving) {
    slot(0).orders.must_end = true;
    deliver_orders(0);
  }
}

void Supervisor::kill_ranks() {
  has_killed_ = true;
  group_.signal(SIGKILL);
  for (int index = 0; index < std::ssize(ranks_); ++index) {
    // It is for the user to leave gdb.
    if (ranks_[index].has_exited || (index == gdb_rank_ && !is_adopted(index))) continue;
    const pid_t process = is_adopted(index) ? slot(index).pid.load() : ranks_[index].pid;
    if (process > 0) ::kill(process, SIGKILL);
  }
}

}  // namespace strictmpi::mpiexec
