#include "runtime/launchers/gathering.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>

#include <filesystem>
#include <fstream>

#include "runtime/job/environment.h"
#include "runtime/job/exit_status.h"
#include "runtime/job/monitor_protocol.h"
#include "runtime/job/options.h"
#include "runtime/job/own_monitor.h"
#include "runtime/job/wire.h"
#include "runtime/launchers/door.h"
#include "runtime/launchers/launcher.h"
#include "runtime/transport/job_memory.h"

namespace strictmpi {
namespace {

using Variables = std::map<std::string, std::string>;

// From rank 0 to all.
struct Charter {
  Secret secret;
  Variables variables;
};

// From each rank to those that start a monitor.
struct Whereabouts {
  std::string host;
  // Containers can have the same name and yet no way to share memory.
  std::string kernel;

  auto key() const { return std::pair(host, kernel); }
};

// From a rank that has started a monitor to the others that have.
struct Readiness {
  bool has_failed = false;
  std::string address;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Charter, secret, variables)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Whereabouts, host, kernel)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Readiness, has_failed, address)

Whereabouts own_whereabouts() {
  std::string kernel;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> kernel;
  std::error_code error;
  for (const char* space : {"/proc/self/ns/net", "/proc/self/ns/pid"})
    kernel += std::filesystem::read_symlink(space, error);
  return {host_name(), kernel};
}

// Not every launcher takes the environment to other hosts.
Variables option_variables() {
  Variables variables;
  for (const Option& option : option_table()) {
    if (const char* value = std::getenv(option.variable().c_str())) variables[option.variable()] = value;
  }
  return variables;
}

void adopt_options(const Variables& variables) {
  for (const Option& option : option_table()) unsetenv(option.variable().c_str());
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
  process_options() = options_from_environment();
}

class Gathering {
 public:
  Gathering(int rank, const std::vector<std::string>& command) : rank_(rank), command_(command) {}

  Launch join() {
    if (size_ > kMaxRanks) throw UsageError(absl::StrCat("a job can have at most ", kMaxRanks, " ranks"));
    if (rank_ == 0) publish("charter", Charter{make_secret(), option_variables()});
    publish("whereabouts", own_whereabouts());
    launcher_->fence();

    const Charter charter = look_up(0, "charter");
    adopt_options(charter.variables);
    cluster_.secret = charter.secret;
    publish("readiness", start_monitor_if_first());
    launcher_->fence();

    const bool has_running_monitor = monitor_ && introduce_other_monitors();
    monitor_ = {};
    door_ = {};
    const int appnum = launcher_->appnum();
    if (!has_running_monitor || !launcher_->socket()) launcher_->finalize();
    std::optional<Admission> admission = enter_by_door(cluster_.secret, rank_);
    // Another process has said why.
    if (!admission) throw MonitorRefused{kUsageStatus};
    return {rank_, appnum, admission->memory.release(), admission->socket.release()};
  }

 private:
  // In parts, the last of which ends in a letter that is no digit.
  void publish(const char* key, const nlohmann::json& value) {
    const std::string text = absl::BytesToHexString(to_wire(value)) + "x";
    for (std::size_t start = 0; start < text.size(); start += Launcher::kLongestValue) {
      launcher_->put(absl::StrCat("strictmpi-", key, start), text.substr(start, Launcher::kLongestValue));
    }
  }

  nlohmann::json look_up(int rank, const char* key) {
    std::string text;
    while (!text.ends_with('x')) text += launcher_->get(rank, absl::StrCat("strictmpi-", key, text.size()));
    text.pop_back();
    return from_wire(absl::HexStringToBytes(text));
  }

  void list_hosts() {
    std::map<std::pair<std::string, std::string>, int> indices;
    for (int rank = 0; rank < size_; ++rank) {
      const Whereabouts whereabouts = look_up(rank, "whereabouts");
      const auto [position, is_new] = indices.try_emplace(whereabouts.key(), indices.size());
      if (is_new) cluster_.hosts.push_back({whereabouts.host, {}});
      cluster_.hosts[position->second].ranks.add(rank);
      if (rank == rank_) cluster_.own_host = position->second;
    }
  }

  // Failing here would leave the others waiting in the launcher.
  Readiness start_monitor_if_first() {
    try {
      door_ = open_door(cluster_.secret);
      if (!door_) return {};
      list_hosts();
      std::vector<int> handed = {door_.get()};
      if (const std::optional<int> socket = launcher_->socket()) handed.push_back(*socket);
      Descriptor monitor = start_own_monitor("host-monitor", command_, handed);
      send_notice(monitor.get(), cluster_);
      const std::optional<Notice> answer = receive_notice(monitor.get());
      if (!answer) return {.has_failed = true, .address = {}};
      monitor_ = std::move(monitor);
      return {.address = std::get<notice::Reachable>(*answer).address};
    } catch (const std::system_error& error) {
      std::fprintf(stderr, "strictmpi: %s\n", error.what());
    } catch (const MonitorRefused&) {
    }
    return {.has_failed = true, .address = {}};
  }

  // False if one has failed.
  bool introduce_other_monitors() {
    for (Host& host : cluster_.hosts) {
      for (const int rank : host.ranks.list()) {
        const Readiness readiness = look_up(rank, "readiness");
        if (readiness.has_failed) return false;
        host.address += readiness.address;
      }
    }
    send_notice(monitor_.get(), cluster_);
    return true;
  }

  const int rank_;
  const std::vector<std::string>& command_;
  const std::unique_ptr<Launcher> launcher_ = connect_to_launcher();
  const int size_ = launcher_->size();
  Cluster cluster_{};
  Descriptor door_;
  Descriptor monitor_;
};

}  // namespace

Launch gather_under_launcher(int rank, const std::vector<std::string>& command) {
  try {
    const Launch joined = Gathering(rank, command).join();
    hide_launcher();
    // The reports are the monitor's: an MPI program that this one starts must not write over them.
    unsetenv("STRICTMPI_REPORT");
    return joined;
  } catch (const MonitorRefused& refusal) {
    _exit(refusal.status);
  } catch (const UsageError& error) {
    if (rank == 0) std::fprintf(stderr, "strictmpi: %s\n", error.what());
    _exit(kUsageStatus);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "strictmpi: rank %d cannot join its job: %s\n", rank, error.what());
    _exit(kCannotRunStatus);
  }
}

}  // namespace strictmpi
