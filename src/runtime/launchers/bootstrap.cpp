#include "runtime/launchers/bootstrap.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>

#include <filesystem>
#include <fstream>

#include "runtime/base/host.h"
#include "runtime/base/standard_streams.h"
#include "runtime/config/exit_status.h"
#include "runtime/config/options.h"
#include "runtime/launchers/bootstrap_socket.h"
#include "runtime/launchers/launcher.h"
#include "runtime/launchers/own_monitor.h"
#include "runtime/protocol/monitor_protocol.h"
#include "runtime/protocol/wire.h"
#include "runtime/transport/job_memory.h"

namespace strictmpi {
namespace {

using Variables = std::map<std::string, std::string>;

// Rank 0 publishes the settings for all ranks.
struct JobSettings {
  Secret secret;
  Variables variables;
};

// Each rank publishes its host's identity, for the ranks that start a monitor.
struct HostIdentity {
  std::string host;
  // The boot id and namespaces, since containers can have the same host name and yet no way to share memory.
  std::string kernel;

  // Ranks with the same key share memory and a monitor.
  std::string key() const { return absl::StrCat(host, " ", kernel); }
};

// The outcome of starting a host's monitor, published for the ranks that have started the others.
struct MonitorStartup {
  bool has_failed = false;
  std::string address;
};

void serialize(auto& archive, JobSettings& value) {
  archive(value.secret, value.variables);
}

void serialize(auto& archive, HostIdentity& value) {
  archive(value.host, value.kernel);
}

void serialize(auto& archive, MonitorStartup& value) {
  archive(value.has_failed, value.address);
}

HostIdentity own_host_identity() {
  std::string kernel;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> kernel;
  std::error_code error;
  for (const char* space : {"/proc/self/ns/net", "/proc/self/ns/pid"})
    kernel += std::filesystem::read_symlink(space, error);
  return {host_name(), kernel};
}

// The options are published because not every launcher forwards the environment to other hosts.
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

class Bootstrap {
 public:
  Bootstrap(int rank, const std::vector<std::string>& command) : rank_(rank), command_(command) {}

  Launch join() {
    if (size_ > kMaxRanks) throw UsageError(absl::StrCat("a job can have at most ", kMaxRanks, " ranks"));
    if (rank_ == 0) publish("settings", JobSettings{make_secret(), option_variables()});
    publish("host", host_identity_);
    launcher_->fence();

    const auto settings = look_up<JobSettings>(0, "settings");
    adopt_options(settings.variables);
    cluster_.secret = settings.secret;
    publish("monitor", start_monitor_if_first());
    launcher_->fence();

    const bool has_running_monitor = monitor_ && connect_other_monitors();
    monitor_ = {};
    listener_ = {};
    const int appnum = launcher_->appnum();
    if (!has_running_monitor || !launcher_->socket()) launcher_->finalize();
    std::optional<MonitorConnection> connection =
        connect_to_bootstrap_socket(cluster_.secret, host_identity_.key(), rank_);
    // Another process has printed the reason.
    if (!connection) throw MonitorRefused{kUsageStatus};
    return {.rank = rank_,
            .appnum = appnum,
            .monitor = CheckedDescriptor::of(connection->socket.release()),
            .memory = CheckedDescriptor::of(connection->memory.release()),
            .memory_holder = getpid()};
  }

 private:
  // Publishes the value in hexadecimal, in as many parts as the launcher needs. An 'x' marks the end of the last part.
  void publish(const char* key, const auto& value) {
    const std::string text = absl::BytesToHexString(to_wire(value)) + "x";
    for (std::size_t start = 0; start < text.size(); start += Launcher::kLongestValue) {
      launcher_->put(absl::StrCat("strictmpi-", key, start), text.substr(start, Launcher::kLongestValue));
    }
  }

  template <class T>
  T look_up(int rank, const char* key) {
    std::string text;
    while (!text.ends_with('x')) text += launcher_->get(rank, absl::StrCat("strictmpi-", key, text.size()));
    text.pop_back();
    // The form that replaces this one is missing from older releases of Abseil.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    return from_wire<T>(absl::HexStringToBytes(text));
#pragma GCC diagnostic pop
  }

  void list_hosts() {
    std::map<std::string, int> indices;
    for (int rank = 0; rank < size_; ++rank) {
      const auto identity = look_up<HostIdentity>(rank, "host");
      const auto [position, is_new] = indices.try_emplace(identity.key(), indices.size());
      if (is_new) cluster_.hosts.push_back({identity.host, {}});
      cluster_.hosts[position->second].ranks.add(rank);
      if (rank == rank_) cluster_.own_host = position->second;
    }
  }

  // A failure is returned rather than thrown, since exiting here would leave the other ranks waiting in the launcher's
  // fence.
  MonitorStartup start_monitor_if_first() {
    try {
      listener_ = open_bootstrap_socket(cluster_.secret, host_identity_.key());
      if (!listener_) return {};
      list_hosts();
      std::vector<int> handed = {listener_.get()};
      if (const std::optional<int> socket = launcher_->socket()) handed.push_back(*socket);
      Descriptor monitor = start_own_monitor("host-monitor", command_, handed);
      send_monitor_message(monitor.get(), cluster_);
      const std::optional<MonitorMessage> answer = receive_monitor_message(monitor.get());
      if (!answer) return {.has_failed = true, .address = {}};
      monitor_ = std::move(monitor);
      return {.address = std::get<protocol::Reachable>(*answer).address};
    } catch (const std::system_error& error) {
      std::fprintf(stderr, "strictmpi: %s\n", error.what());
    } catch (const MonitorRefused&) {
    }
    return {.has_failed = true, .address = {}};
  }

  // Sends this host's monitor the addresses of all monitors. Returns false if any of them has failed to start.
  bool connect_other_monitors() {
    for (Host& host : cluster_.hosts) {
      for (const int rank : host.ranks.list()) {
        const auto startup = look_up<MonitorStartup>(rank, "monitor");
        if (startup.has_failed) return false;
        host.address += startup.address;
      }
    }
    send_monitor_message(monitor_.get(), cluster_);
    return true;
  }

  const int rank_;
  const std::vector<std::string>& command_;
  const std::unique_ptr<Launcher> launcher_ = connect_to_launcher();
  const int size_ = launcher_->size();
  const HostIdentity host_identity_ = own_host_identity();
  Cluster cluster_{};
  Descriptor listener_;
  Descriptor monitor_;
};

}  // namespace

Launch bootstrap_under_launcher(int rank, const std::vector<std::string>& command) {
  const StandardStreamsReserved reserved;
  try {
    const Launch joined = Bootstrap(rank, command).join();
    hide_launcher();
    unset_variables_of_one_job();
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
