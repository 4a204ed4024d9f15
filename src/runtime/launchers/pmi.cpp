// Version 1 of the PMI wire protocol, which Hydra and Slurm's pmi2 plugin both speak: a line of NAME=VALUE words is
// answered by another.

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <sys/socket.h>

#include <map>

#include "runtime/base/descriptor.h"
#include "runtime/launchers/launcher.h"

namespace strictmpi {
namespace {

using Words = std::map<std::string, std::string>;

// The rest of the command could be the secret.
std::string failure_of(const std::string& command) {
  return "the launcher fails the PMI command " + command.substr(0, command.find(' '));
}

void tell(int socket, const std::string& command) {
  const std::string request = absl::StrCat("cmd=", command, "\n");
  or_throw(TEMP_FAILURE_RETRY(send(socket, request.data(), request.size(), MSG_NOSIGNAL)), failure_of(command));
}

Words ask(int socket, const std::string& command) {
  tell(socket, command);
  const std::string doing = failure_of(command);
  std::string line;
  for (char part[1024]; !line.ends_with('\n');) {
    const ssize_t bytes = or_throw(TEMP_FAILURE_RETRY(recv(socket, part, sizeof part, 0)), doing);
    if (bytes == 0) throw std::runtime_error(doing + ": it has closed the connection");
    line.append(part, bytes);
  }
  Words words;
  for (const absl::string_view word : absl::StrSplit(line, absl::ByAnyChar(" \n"))) {
    words.insert(std::pair<std::string, std::string>(absl::StrSplit(word, absl::MaxSplits('=', 1))));
  }
  if (words.contains("rc") && words["rc"] != "0") throw std::runtime_error(absl::StrCat(doing, ": ", words["msg"]));
  return words;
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

  Words request(const std::string& command) { return ask(socket_.get(), command); }

  const Descriptor socket_;
  const int rank_;
  const int size_;
  std::string store_;
};

}  // namespace

std::unique_ptr<Launcher> connect_by_pmi(int socket, int rank, int size) {
  return std::make_unique<PmiLauncher>(socket, rank, size);
}

void part_by_pmi(int socket, std::optional<int> abort_status) {
  if (abort_status) return tell(socket, absl::StrCat("abort exitcode=", *abort_status));
  ask(socket, "finalize");
}

}  // namespace strictmpi
