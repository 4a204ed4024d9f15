#include "mpiexec/hosts.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>

#include "reports/files.h"
#include "runtime/base/host.h"
#include "runtime/config/options.h"
#include "runtime/transport/job_memory.h"

namespace strictmpi::mpiexec {
namespace {

constexpr std::size_t kLargestHostFileMebibytes = 16;
constexpr const char* kByteOrderMark = "\xEF\xBB\xBF";

int parse_slots(absl::string_view text) {
  int slots = 0;
  if (absl::SimpleAtoi(text, &slots) && slots >= 1) return std::min(slots, kMaxRanks);
  throw UsageError(absl::StrCat("'", text, "' is not a number of slots"));
}

// A launcher passes the name on to a shell.
bool is_host_name(const std::string& name) {
  auto is_allowed = [](char letter) { return absl::ascii_isalnum(letter) || absl::StrContains("._-", letter); };
  return !name.empty() && name.front() != '-' && std::ranges::all_of(name, is_allowed);
}

HostEntry parse_entry(absl::string_view entry) {
  const std::size_t colon = entry.find(':');
  const std::string name(entry.substr(0, colon));
  if (!is_host_name(name)) throw UsageError(absl::StrCat("'", name, "' is not a host's name"));
  return {name, colon == absl::string_view::npos ? 0 : parse_slots(entry.substr(colon + 1))};
}

HostEntry parse_line(const std::vector<std::string>& words) {
  HostEntry host = parse_entry(words.front());
  for (const std::string& word : std::span(words).subspan(1)) {
    const auto [key, value] = std::pair<std::string, std::string>(absl::StrSplit(absl::AsciiStrToLower(word), '='));
    if (key == "slots") {
      host.slots = parse_slots(value);
    } else if (key != "max_slots" && key != "max-slots") {
      throw UsageError(absl::StrCat("'", word, "' is not understood; a line is HOST, HOST:N or HOST slots=N"));
    }
  }
  return host;
}

}  // namespace

Hosts parse_host_list(const std::string& list) {
  Hosts hosts;
  for (const absl::string_view entry : absl::StrSplit(list, ','))
    hosts.push_back(parse_entry(absl::StripAsciiWhitespace(entry)));
  return hosts;
}

Hosts read_host_file(const std::string& path) {
  std::string text = reports::read_file(path, "the host file", kLargestHostFileMebibytes);
  absl::StrReplaceAll({{"\r\n", "\n"}, {"\r", "\n"}}, &text);
  if (absl::StrContains(text, '\0')) throw UsageError(path + " is not UTF-8 text");
  Hosts hosts;
  int number = 0;
  for (const absl::string_view line : absl::StrSplit(absl::StripPrefix(text, kByteOrderMark), '\n')) {
    ++number;
    try {
      const std::vector<std::string> words =
          absl::StrSplit(line.substr(0, line.find('#')), absl::ByAnyChar(" \t"), absl::SkipEmpty());
      if (!words.empty()) hosts.push_back(parse_line(words));
    } catch (const UsageError& error) {
      throw UsageError(absl::StrCat(path, ":", number, ": ", error.what()));
    }
  }
  if (hosts.empty()) throw UsageError(path + " names no host");
  return hosts;
}

bool is_this_host(const HostEntry& host) {
  return absl::EqualsIgnoreCase(host.name, "localhost") || host.name == "127.0.0.1" ||
         absl::EqualsIgnoreCase(host.name, host_name());
}

Hosts place_ranks(const Hosts& hosts, int ranks, int per_host) {
  Hosts placed;
  for (std::size_t turn = 0; ranks > 0; ++turn) {
    const HostEntry& host = hosts[turn % hosts.size()];
    const int taken = std::min(ranks, per_host > 0 ? per_host : std::max(host.slots, 1));
    auto known =
        std::ranges::find_if(placed, [&](const auto& each) { return absl::EqualsIgnoreCase(each.name, host.name); });
    if (known == placed.end()) known = placed.insert(known, {host.name, 0});
    known->slots += taken;
    ranks -= taken;
  }
  return placed;
}

}  // namespace strictmpi::mpiexec
