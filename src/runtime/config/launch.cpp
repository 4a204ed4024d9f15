#include "runtime/config/launch.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <fcntl.h>

#include <cstdio>
#include <fstream>

#include "runtime/config/launch_variable.h"
#include "runtime/config/launcher_variables.h"

namespace strictmpi {
namespace {

std::optional<Launch> read_launch() {
  const char* text = std::getenv(kLaunchVariable);
  if (text == nullptr) return std::nullopt;
  std::vector<std::uint64_t> numbers;
  for (const absl::string_view field : absl::StrSplit(text, ',')) {
    if (!absl::SimpleAtoi(field, &numbers.emplace_back())) return std::nullopt;
  }
  if (numbers.size() != 7) return std::nullopt;
  auto small = [&](int index) { return static_cast<int>(numbers[index]); };
  return Launch{.rank = small(0),
                .appnum = small(1),
                .monitor = {small(2), numbers[3]},
                .memory = {small(4), numbers[5]},
                .memory_holder = small(6)};
}

}  // namespace

std::string launch_text(const Launch& place) {
  return absl::StrCat(place.rank, ",", place.appnum, ",", place.monitor.number, ",", place.monitor.identity, ",",
                      place.memory.number, job_marker(place.memory, place.memory_holder));
}

std::string job_marker(const CheckedDescriptor& memory, pid_t memory_holder) {
  return absl::StrCat(",", memory.identity, ",", memory_holder);
}

const std::optional<Launch>& launch() {
  static const std::optional<Launch> found = read_launch();
  return found;
}

std::optional<int> given_rank() {
  static const std::optional<int> rank = launch() ? launch()->rank : rank_by_launcher();
  return rank;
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
  for (const CheckedDescriptor& inherited : {launch()->memory, launch()->monitor}) {
    if (inherited.is_intact()) fcntl(inherited.number, F_SETFD, FD_CLOEXEC);
  }
}

std::vector<std::string> command_line() {
  std::ifstream file("/proc/self/cmdline");
  std::vector<std::string> words;
  for (std::string word; std::getline(file, word, '\0');) words.push_back(word);
  return words;
}

}  // namespace strictmpi
