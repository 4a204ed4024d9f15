// Version 1 of the PMI wire protocol, which Hydra and Slurm's pmi2 plugin both speak: a line of NAME=VALUE words is
// answered by another.

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <netdb.h>
#include <sys/socket.h>

#include <algorithm>
#include <map>

#include "runtime/base/descriptor.h"
#include "runtime/launchers/launcher.h"

namespace strictmpi {
namespace {

using PmiFields = std::map<std::string, std::string>;

// Only the command's name is shown, since its arguments could contain the secret.
std::string failure_of(const std::string& command) {
  return "the launcher fails the PMI command " + command.substr(0, command.find(' '));
}

void send_pmi_command(int socket, const std::string& command) {
  const std::string request = absl::StrCat("cmd=", command, "\n");
  or_throw(TEMP_FAILURE_RETRY(send(socket, request.data(), request.size(), MSG_NOSIGNAL)), failure_of(command));
}

// Whatever follows the line stays in the socket, which may be passed to another process.
std::string receive_line(int socket, const std::string& doing) {
  std::string line;
  for (char part[1024]; !line.ends_with('\n');) {
    const ssize_t available = or_throw(TEMP_FAILURE_RETRY(recv(socket, part, sizeof part, MSG_PEEK)), doing);
    if (available == 0) throw std::runtime_error(doing + ": it has closed the connection");
    const ssize_t wanted = std::min(std::find(part, part + available, '\n') - part + 1, available);
    line.append(part, or_throw(TEMP_FAILURE_RETRY(recv(socket, part, wanted, 0)), doing));
  }
  return line;
}

PmiFields receive_answer(int socket, const std::string& command) {
  const std::string doing = failure_of(command);
  const std::string line = receive_line(socket, doing);
  PmiFields fields;
  for (const absl::string_view word : absl::StrSplit(line, absl::ByAnyChar(" \n"))) {
    fields.insert(std::pair<std::string, std::string>(absl::StrSplit(word, absl::MaxSplits('=', 1))));
  }
  if (fields.contains("rc") && fields["rc"] != "0") throw std::runtime_error(absl::StrCat(doing, ": ", fields["msg"]));
  return fields;
}

PmiFields run_pmi_command(int socket, const std::string& command) {
  send_pmi_command(socket, command);
  return receive_answer(socket, command);
}

Descriptor connect_to_port(const std::string& address) {
  const std::string doing = "cannot reach the launcher at PMI_PORT=" + address;
  const std::size_t colon = address.rfind(':');
  if (colon == std::string::npos) throw std::runtime_error(doing + ": that is not HOST:PORT");
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  const int failure = getaddrinfo(address.substr(0, colon).c_str(), address.c_str() + colon + 1, &hints, &found);
  if (failure != 0) throw std::runtime_error(absl::StrCat(doing, ": ", gai_strerror(failure)));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> candidates(found, freeaddrinfo);

  int error = 0;
  for (const addrinfo* each = found; each != nullptr; each = each->ai_next) {
    Descriptor connection(socket(each->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (connection && connect(connection.get(), each->ai_addr, each->ai_addrlen) == 0) return connection;
    error = errno;
  }
  throw std::system_error(error, std::generic_category(), doing);
}

class PmiLauncher : public Launcher {
 public:
  PmiLauncher(int socket, int rank, int size) : socket_(socket), rank_(rank), size_(size) {
    request("init pmi_version=1 pmi_subversion=1");
    store_ = request("get_my_kvsname")["kvsname"];
  }

  int size() override { return size_; }

  int appnum() override {
    int number = 0;
    return absl::SimpleAtoi(request("get_appnum")["appnum"], &number) ? std::max(number, 0) : 0;
  }

  void put(const std::string& key, const std::string& value) override {
    request(absl::StrCat("put ", entry(rank_, key), " value=", value));
  }

  void fence() override { request("barrier_in"); }
  std::string get(int rank, const std::string& key) override { return request("get " + entry(rank, key))["value"]; }
  void finalize() override { request("finalize"); }
  std::optional<int> socket() const override { return socket_.get(); }

 private:
  std::string entry(int rank, const std::string& key) const {
    return absl::StrCat("kvsname=", store_, " key=", key, "-", rank);
  }

  PmiFields request(const std::string& command) { return run_pmi_command(socket_.get(), command); }

  const Descriptor socket_;
  const int rank_;
  const int size_;
  std::string store_;
};

}  // namespace

std::unique_ptr<Launcher> connect_by_pmi(int socket, int rank, int size) {
  return std::make_unique<PmiLauncher>(socket, rank, size);
}

// The acknowledgement is followed by three lines, which set the size, the rank and a flag for debugging.
std::unique_ptr<Launcher> connect_by_pmi_port(const std::string& address, int rank) {
  Descriptor connection = connect_to_port(address);
  PmiFields settings = run_pmi_command(connection.get(), absl::StrCat("initack pmiid=", rank));
  for (int line = 0; line < 3; ++line) settings.merge(receive_answer(connection.get(), "initack"));
  int size = 0;
  if (!absl::SimpleAtoi(settings["size"], &size) || settings["rank"] != std::to_string(rank)) {
    throw std::runtime_error(absl::StrCat("the launcher makes PMI_ID=", rank, " rank '", settings["rank"], "' of '",
                                          settings["size"], "', and only an id that is the rank is supported"));
  }
  return connect_by_pmi(connection.release(), rank, size);
}

void disconnect_by_pmi(int socket, std::optional<int> abort_status) {
  if (abort_status) return send_pmi_command(socket, absl::StrCat("abort exitcode=", *abort_status));
  run_pmi_command(socket, "finalize");
}

}  // namespace strictmpi
