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

class PmiLauncher : public Launcher {
 public:
  PmiLauncher(int socket, int rank, int size) : socket_(socket), rank_(rank), size_(size) {
    ask("init pmi_version=1 pmi_subversion=1");
    store_ = ask("get_my_kvsname")["kvsname"];
  }

  int size() override { return size_; }

  int appnum() override {
    int number = 0;
    return absl::SimpleAtoi(ask("get_appnum")["appnum"], &number) ? std::max(number, 0) : 0;
  }

  void put(const std::string& key, const std::string& value) override {
    ask(absl::StrCat("put ", entry(rank_, key), " value=", value));
  }

  void fence() override { ask("barrier_in"); }
  std::string get(int rank, const std::string& key) override { return ask("get " + entry(rank, key))["value"]; }
  void finalize() override { ask("finalize"); }

 private:
  using Words = std::map<std::string, std::string>;

  std::string entry(int rank, const std::string& key) const {
    return absl::StrCat("kvsname=", store_, " key=", key, "-", rank);
  }

  Words ask(const std::string& command) {
    // The rest could be the secret.
    const std::string doing = "the launcher fails the PMI command " + command.substr(0, command.find(' '));
    const std::string request = absl::StrCat("cmd=", command, "\n");
    or_throw(TEMP_FAILURE_RETRY(send(socket_.get(), request.data(), request.size(), MSG_NOSIGNAL)), doing);
    std::string line;
    for (char part[1024]; !line.ends_with('\n');) {
      const ssize_t bytes = or_throw(TEMP_FAILURE_RETRY(recv(socket_.get(), part, sizeof part, 0)), doing);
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

  const Descriptor socket_;
  const int rank_;
  const int size_;
  std::string store_;
};

}  // namespace

std::unique_ptr<Launcher> connect_by_pmi(int socket, int rank, int size) {
  return std::make_unique<PmiLauncher>(socket, rank, size);
}

}  // namespace strictmpi
