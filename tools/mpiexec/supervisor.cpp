#include "mpiexec/supervisor.h"

#include <absl/strings/str_cat.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstring>

#include "generated/catalogue.h"
#include "mpiexec/other_mpis.h"
#include "mpiexec/pipe.h"
#include "reports/output_queue.h"
#include "runtime/config/exit_status.h"
#include "runtime/config/timeouts.h"
#include "runtime/transport/reconnection.h"

namespace strictmpi::mpiexec {
namespace {

constexpr int kUnknownFailure = 1;

// A rank's connections, in the order in which they are read, so that a finding follows what its rank has printed.
enum RankConnection { kOutput, kErrors, kControl, kConnectionsPerRank };

int label_of(int rank, RankConnection connection) {
  return rank * kConnectionsPerRank + connection;
}

Descriptor intercept_signals() {
  // Our parent may have left SIGCHLD ignored, in which case there would be no exit statuses to wait for.
  std::signal(SIGCHLD, SIG_DFL);
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGCONT, SIGPIPE, SIGXFSZ, SIGUSR1}) {
    // A signal that is ignored stays ignored, as under nohup.
    struct sigaction current {};
    sigaction(number, nullptr, &current);
    if (current.sa_handler != SIG_IGN) sigaddset(&signals, number);
  }
  sigaddset(&signals, kReconnectionSignal);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  return Descriptor(or_throw(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK), "cannot watch for signals"));
}

std::string tag_of(Tagging tagging, int rank, const char* stream) {
  if (tagging == Tagging::kNone) return "";
  return tagging == Tagging::kAsMpich ? absl::StrCat("[", rank, "] ") : absl::StrCat("[1,", rank, "]<", stream, ">:");
}

bool is_readable(const Multiplexer::Connection& connection) {
  pollfd readable{connection.descriptor(), POLLIN, 0};
  return connection && poll(&readable, 1, 0) > 0;
}

}  // namespace

Supervisor::Supervisor(monitor::Monitor& monitor, const JobMemory& memory, Streams streams)
    : RankAccess(memory),
      monitor_(monitor),
      streams_(streams),
      gdb_rank_(monitor.options().gdb_rank),
      group_(memory.descriptor()),
      signals_(intercept_signals()),
      controller_(monitor, *this),
      choices_(memory) {
  memory.set_scheduled(monitor.schedule().is_active());
}

int Supervisor::run(const std::vector<Program>& programs) {
  Pipe typed;
  if ((isatty(STDIN_FILENO) != 0 || streams_.saved_input != nullptr) && !gdb_rank_) {
    typed = Pipe::open();
    input_ = InputForwarder(std::move(typed.writer), streams_.saved_input);
  }
  start_ranks(programs, typed.reader ? typed.reader.get() : STDIN_FILENO);
  typed = {};
  supervise();
  int rank = 0;
  for (const Program& program : programs) {
    if (!controller_.has_initialized() && has_own_mpi(program))
      controller_.stop_for_other_mpi(rank, phrase::linked_in(program.words[0]));
    rank += program.ranks;
  }
  return controller_.status();
}

int Supervisor::adopt(AdoptedRank& rank) {
  adopted_ = &rank;
  ranks_.push_back({0, {}, {}, {}});
  connect_control(0, std::move(rank.socket));
  ++running_;
  return supervise();
}

void Supervisor::connect_control(int index, Descriptor socket) {
  if (is_adopted(index)) adopted_->socket = Descriptor(fcntl(socket.get(), F_DUPFD_CLOEXEC, 0));
  ranks_[index].control = multiplexer_.add(std::move(socket), Multiplexer::Kind::kControl, label_of(index, kControl));
}

void Supervisor::reconnect_ranks() {
  for (int index = 0; index < std::ssize(ranks_); ++index) {
    if (slot(index).reconnection == 0) continue;
    while (is_readable(ranks_[index].control)) read_monitor_message(index);
    if (Descriptor socket = grant_reconnection(slot(index))) connect_control(index, std::move(socket));
  }
}

// An adopted rank whose socket has closed may still run, and then it can reconnect.
pollfd Supervisor::interest_in_adopted() const {
  const bool is_disconnected = adopted_ != nullptr && !ranks_[0].control && !ranks_[0].has_exited;
  return {is_disconnected ? adopted_->process.get() : -1, POLLIN, 0};
}

int Supervisor::supervise() {
  while (running_ > 0) wait_for_events();
  // A wrapper script can exit before the rank that it has started.
  if (controller_.has_to_end() && !has_killed_ && adopted_ == nullptr) group_.signal(SIGKILL);
  controller_.finish();
  return controller_.status();
}

void Supervisor::start_ranks(const std::vector<Program>& programs, int first_input) {
  const Descriptor nothing(or_throw(open("/dev/null", O_RDONLY | O_CLOEXEC), "cannot open /dev/null"));
  const auto first_rank = static_cast<int>(ranks_.size());
  int size = 0;
  for (const Program& program : programs) size += program.ranks;
  for (int appnum = 0; appnum < std::ssize(programs); ++appnum) {
    for (int copy = 0; copy < programs[appnum].ranks; ++copy, ++running_) {
      const auto rank = static_cast<int>(ranks_.size());
      const int input = rank == 0 && !gdb_rank_ ? first_input : nothing.get();
      add_rank(group_.spawn(programs[appnum], {rank, appnum, rank - first_rank, size, input, rank == gdb_rank_}));
    }
  }
}

void Supervisor::add_rank(Child child) {
  const auto rank = static_cast<int>(ranks_.size());
  auto connect = [&](Descriptor& end, RankConnection connection) {
    const auto kind = connection == kControl ? Multiplexer::Kind::kControl : Multiplexer::Kind::kOutput;
    return multiplexer_.add(std::move(end), kind, label_of(rank, connection));
  };
  auto forward = [&](Descriptor& end, RankConnection connection, int stream, const char* name) {
    return LineForwarder(connect(end, connection), stream, tag_of(streams_.tagging, rank, name), streams_.saved_output);
  };
  ranks_.push_back({child.pid, connect(child.control, kControl),
                    forward(child.output, kOutput, STDOUT_FILENO, "stdout"),
                    forward(child.errors, kErrors, STDERR_FILENO, "stderr")});
}

protocol::Spawned Supervisor::spawn(const protocol::Spawn& request) {
  std::vector<Program> programs;
  Count size = 0;
  for (const auto& [ranks, words, directory] : request.programs) {
    programs.push_back({ranks, words, {}, directory});
    size += ranks;
  }
  if (memory().size() + size > kMaxRanks) return {{}, absl::StrCat("a job can start at most ", kMaxRanks, " ranks")};
  if (controller_.is_ending()) return {{}, "the job is ending"};
  RankRange world;
  try {
    world = memory().add_world(static_cast<int>(size), {request.offset, request.bytes});
    controller_.note_spawn(world, request.call);
    start_ranks(programs, -1);
    return {world, ""};
  } catch (const std::exception& error) {
    abort_spawn(world);
    return {{}, error.what()};
  }
}

void Supervisor::abort_spawn(RankRange world) {
  for (int index = world.begin; index < world.end; ++index) {
    if (index < std::ssize(ranks_)) {
      ::kill(ranks_[index].pid, SIGKILL);
    } else {
      ranks_.push_back({-1, {}, {}, {}});
      ++running_;
      note_exit(index);
    }
    ranks_[index].is_from_failed_spawn = true;
  }
}

// Returns the time at which the next call is due.
Clock::time_point Supervisor::run_timers() {
  Clock::time_point due = controller_.run_due_work();
  // Ranks that wait for debug information may be about to make a finding, so their grace period begins after that.
  if (controller_.is_ending() && !std::exchange(has_begun_to_end_, true))
    monitor::background_symbolizer().after_pending_work([this] { begin_to_end(); });
  if (held_signal_ && !controller_.hang_detector().is_about_to_show())
    group_.signal(*std::exchange(held_signal_, std::nullopt));

  if (memory().is_scheduled() && Clock::now() >= next_choices_) {
    for (int index = 0; index < std::ssize(ranks_); ++index) take_choices(index);
    next_choices_ = Clock::now() + timeout::kChoiceInterval;
  }
  if (memory().is_scheduled()) due = std::min(due, next_choices_);

  bool must_poll = false;
  for (Rank& rank : ranks_) {
    for (LineForwarder* stream : {&rank.output, &rank.errors}) must_poll |= stream->flush_stale_prompt();
  }
  if (must_poll) due = std::min(due, Clock::now() + timeout::kPromptInterval);
  return std::min(due, time_to_kill());
}

Clock::time_point Supervisor::time_to_kill() const {
  return has_killed_ || monitor_.is_holding() ? kNever : deadline_.value_or(kNever);
}

bool Supervisor::is_gdb_running() const {
  return gdb_rank_ && *gdb_rank_ < std::ssize(ranks_) && !is_adopted(*gdb_rank_) && !ranks_[*gdb_rank_].has_exited;
}

void Supervisor::wait_for_events() {
  const int timeout = milliseconds_until(run_timers());
  reports::OutputQueue& queue = reports::output_queue();
  std::array interests{pollfd{signals_.get(), POLLIN, 0},
                       input_.interest(),
                       multiplexer_.interest(Multiplexer::Kind::kControl),
                       queue.is_full() ? pollfd{-1, 0, 0} : multiplexer_.interest(Multiplexer::Kind::kOutput),
                       interest_in_adopted(),
                       monitor::background_symbolizer().interest(),
                       queue.interests()[0],
                       queue.interests()[1]};
  poll(interests.data(), interests.size(), timeout);

  const auto& [signals, input, control_messages, printed, adopted, symbolized, own_output, own_errors] = interests;
  if (own_output.revents != 0 || own_errors.revents != 0) queue.write_what_fits();
  if (symbolized.revents != 0) monitor::background_symbolizer().deliver_results();
  if (input.revents != 0) input_.forward();
  if (control_messages.revents != 0 || printed.revents != 0) read_connections();
  if (adopted.revents != 0) adopted_rank_exited(std::nullopt);
  if (signals.revents != 0) handle_signals();
  if (Clock::now() >= time_to_kill()) kill_ranks();
}

void Supervisor::read_connections() {
  std::vector<int> labels = multiplexer_.ready_labels(Multiplexer::Kind::kControl);
  if (!reports::output_queue().is_full())
    std::ranges::copy(multiplexer_.ready_labels(Multiplexer::Kind::kOutput), std::back_inserter(labels));
  std::ranges::sort(labels);
  for (const int label : labels) {
    const int index = label / kConnectionsPerRank;
    if (index >= std::ssize(ranks_)) continue;
    if (label == label_of(index, kOutput)) ranks_[index].output.forward();
    if (label == label_of(index, kErrors)) ranks_[index].errors.forward();
    if (label == label_of(index, kControl) && ranks_[index].control) read_monitor_message(index);
  }
}

void Supervisor::handle_signals() {
  signalfd_siginfo received{};
  while (read(signals_.get(), &received, sizeof received) > 0) {
    const auto number = static_cast<int>(received.ssi_signo);
    if (number == SIGCHLD) {
      reap();
    } else if (number == kReconnectionSignal) {
      reconnect_ranks();
    } else if (number == SIGTSTP) {
      group_.signal(SIGTSTP);
      raise(SIGSTOP);
    } else if (number == SIGCONT) {
      group_.signal(SIGCONT);
    } else if (number == SIGUSR1) {
      controller_.hang_detector().show_wait_states(phrase::asked());
    } else if (number != SIGPIPE && number != SIGXFSZ && !(number == SIGINT && is_gdb_running())) {
      forward_signal(number);
    }
  }
}

void Supervisor::forward_signal(int signal) {
  was_interrupted_ = true;
  const bool is_first = !controller_.is_ending();
  // A second signal gets no grace period.
  deadline_ = is_first ? Clock::now() + timeout::kLongGrace : Clock::now();
  reports::output_queue().limit_flush_to(Clock::now());
  controller_.end_job(kSignalStatusBase + signal);
  monitor_.resume();
  if (is_gdb_running()) ::kill(ranks_[*gdb_rank_].pid, signal);
  if (is_first && (signal == SIGINT || signal == SIGTERM))
    controller_.hang_detector().show_wait_states(phrase::interrupted());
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
  take_choices(index);
  ranks_[index].has_exited = true;
  --running_;
  controller_.note_exit(index);
}

// With no status, the rank has vanished, and only its parent can see its real status.
void Supervisor::adopted_rank_exited(std::optional<int> status) {
  note_exit(0);
  if (!status && slot(0).crash_record.signal == 0) return controller_.end_job(kUnknownFailure);
  controller_.handle_exit(0, status.value_or(0), 0);
}

void Supervisor::rank_exited(int index, int wait_status) {
  drain(index);
  note_exit(index);
  if (ranks_[index].is_from_failed_spawn) return;
  controller_.handle_exit(index, WEXITSTATUS(wait_status), WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0);
}

void Supervisor::take_choices(int index) {
  protocol::ChoiceLog log = choices_.take(index);
  if (!log.choices.empty()) controller_.handle(index, std::move(log));
}

void Supervisor::drain(int index) {
  Rank& rank = ranks_[index];
  for (LineForwarder* stream : {&rank.output, &rank.errors}) {
    // A pipe holds 1 MiB at most, and a process that the rank left behind may write for ever.
    for (int reads = 0; reads < 16 && stream->forward(); ++reads) {
    }
    stream->flush();
  }
  while (is_readable(rank.control)) read_monitor_message(index);
}

void Supervisor::read_monitor_message(int index) {
  Multiplexer::Connection& control = ranks_[index].control;
  if (has_pmi_greeting(control.descriptor())) {
    controller_.stop_for_other_mpi(index, phrase::starts_by_pmi());
    // The rank waits for a PMI answer, and would complain of a closed socket.
    ::kill(ranks_[index].pid, SIGKILL);
  }
  const std::optional<MonitorMessage> received = receive_monitor_message(control.descriptor());
  const auto* exit = received ? std::get_if<protocol::Exit>(&*received) : nullptr;
  if (exit != nullptr) {
    control.close();
    if (is_adopted(index)) adopted_rank_exited(exit->status);
  } else if (!received) {
    control.close();
    // A rank that has crashed shuts its socket down, and waits for the report.
    if (is_adopted(index) && (!adopted_->process || slot(0).crash_record.signal != 0))
      adopted_rank_exited(std::nullopt);
  } else if (const auto* request = std::get_if<protocol::Spawn>(&*received)) {
    answer(index, spawn(*request));
  } else if (std::holds_alternative<protocol::ChoiceLog>(*received)) {
    take_choices(index);
  } else {
    ranks_[index].has_asked_to_end_job |= std::holds_alternative<protocol::EndJob>(*received);
    controller_.handle(index, *received);
  }
}

void Supervisor::begin_to_end() {
  if (deadline_) return;
  const bool awaits_adopted = is_adopted(0) && !ranks_[0].has_exited;
  deadline_ = Clock::now() + (awaits_adopted ? timeout::kLongGrace : timeout::kGrace);
  // An adopted rank is commanded to exit, since only a rank that exits by itself can return the job's status.
  if (awaits_adopted && !ranks_[0].has_asked_to_end_job) {
    slot(0).commands.must_end = true;
    deliver_commands(0);
  }
}

void Supervisor::kill_ranks() {
  has_killed_ = true;
  group_.signal(SIGKILL);
  for (int index = 0; index < std::ssize(ranks_); ++index) {
    // A rank under gdb is left for the user to end.
    if (ranks_[index].has_exited || (index == gdb_rank_ && !is_adopted(index))) continue;
    const pid_t process = is_adopted(index) ? slot(index).pid.load() : ranks_[index].pid;
    if (process > 0) ::kill(process, SIGKILL);
  }
}

}  // namespace strictmpi::mpiexec
