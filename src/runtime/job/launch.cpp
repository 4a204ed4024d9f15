#include "runtime/job/launch.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fcntl.h>

#include <cstdio>
#include <fstream>

#include "runtime/job/launch_variable.h"
#include "runtime/launchers/gathering.h"
#include "runtime/launchers/launcher.h"

namespace strictmpi {
namespace {

std::optional<Launch> read_launch() {
  const char* text = std::getenv(kLaunchVariable);
  if (text == nullptr) return std::nullopt;
  std::vector<int> numbers;
  for (const absl::string_view field : absl::StrSplit(text, ',')) {
    if (!absl::SimpleAtoi(field, &numbers.emplace_back())) return std::nullopt;
  }
  if (numbers.size() != 4) return std::nullopt;
  return Launch{numbers[0], numbers[1], numbers[2], numbers[3]};
}

std::optional<int> given_rank() {
  static const std::optional<int> rank = launch() ? launch()->rank : rank_by_launcher();
  return rank;
}

std::optional<Launch> find_membership() {
  if (launch()) return launch();
  if (given_rank()) return gather_under_launcher(*given_rank(), command_line());
  note_if_started_apart();
  return std::nullopt;
}

}  // namespace

const std::optional<Launch>& launch() {
  static const std::optional<Launch> found = read_launch();
  return found;
}

const std::optional<Launch>& membership() {
  static const std::optional<Launch> found = find_membership();
  return found;
}

int job_rank() {
  return given_rank().value_or(0);
}

void prepare_launch() {
  // Output goes to a pipe, where it would wait in the buffer and be lost if the job is ended.
  if (given_rank()) std::setvbuf(stdout, nullptr, _IOLBF, 0);
}

void claim_launch() {
  if (!launch()) return;
  unsetenv(kLaunchVariable);
  hide_launcher();
  fcntl(launch()->memory_descriptor, F_SETFD, FD_CLOEXEC);
  fcntl(launch()->monitor_descriptor, F_SETFD, FD_CLOEXEC);
}

std::vector<std::string> command_line() {
  std::ifstream file("/proc/self/cmdline");
  std::vector<std::string> words;
  for (std::string word; std::getline(file, word, '\0');) words.push_back(word);
  return words;
}

}  // namespace strictmpi
