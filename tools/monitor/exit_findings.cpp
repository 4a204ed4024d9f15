#include "monitor/exit_findings.h"

#include <absl/strings/str_cat.h>

#include <cstring>
#include <filesystem>

#include "generated/catalogue.h"

namespace strictmpi::monitor {
namespace {

// The program could have overwritten its crash record, so no length or index in it is trusted.
template <std::size_t kSize>
std::string text_of(const char (&text)[kSize]) {
  return {text, strnlen(text, kSize)};
}

template <class T, std::size_t kSize>
std::span<const T> first_of(const T (&items)[kSize], int count) {
  return {items, std::clamp<std::size_t>(count, 0, kSize)};
}

CodeAddress code_of(const CrashRecord& crash_record, CrashRecord::Frame frame) {
  const bool is_known = frame.module >= 0 && frame.module < CrashRecord::kMaxModules;
  return {is_known ? text_of(crash_record.modules[frame.module]) : "", frame.offset};
}

CodeStack stack_of(const CrashRecord& crash_record, const CrashRecord::Stack& recorded) {
  CodeStack stack;
  for (const CrashRecord::Frame frame : first_of(recorded.frames, recorded.count))
    stack.push_back(code_of(crash_record, frame));
  return stack;
}

// Python's frames come first, as in the stack of a call, and stand for the interpreter's own.
CodeStack stack_of_crash(const CrashRecord& crash_record) {
  CodeStack stack = stack_of(crash_record, crash_record.python);
  const bool has_python = !stack.empty();
  for (const CodeAddress& code : stack_of(crash_record, crash_record.native)) {
    if (has_python && std::filesystem::path(code.module).filename().string().find("python") < sizeof "lib") break;
    stack.push_back(code);
  }
  return stack;
}

std::string name_of_signal(int number) {
  // Linux numbers them from 1 in this order. glibc has the names only from 2.32 on.
  constexpr const char* kNames[] = {"HUP",  "INT",    "QUIT", "ILL",   "TRAP", "ABRT", "BUS",  "FPE",
                                    "KILL", "USR1",   "SEGV", "USR2",  "PIPE", "ALRM", "TERM", "STKFLT",
                                    "CHLD", "CONT",   "STOP", "TSTP",  "TTIN", "TTOU", "URG",  "XCPU",
                                    "XFSZ", "VTALRM", "PROF", "WINCH", "POLL", "PWR",  "SYS"};
  static_assert(SIGBUS == 7 && SIGSYS == std::size(kNames));
  return number >= 1 && number <= SIGSYS ? absl::StrCat("SIG", kNames[number - 1]) : absl::StrCat(number);
}

Problem problem_of(int signal, const CrashRecord& crash_record) {
  const std::string function = text_of(crash_record.function);
  std::string circumstances = function.empty() ? "" : phrase::inside(function);
  if (crash_record.is_stack_overflow) return problem::ExitStackOverflow{circumstances};
  if (crash_record.has_address) circumstances += phrase::at_address(hexadecimal(crash_record.address));
  return problem::ExitSignal{signal, strsignal(signal), circumstances};
}

}  // namespace

void report_signal(Monitor& monitor, int rank, int signal, CrashRecord& crash_record, DispositionHandler then) {
  monitor.note_ended();
  if (std::exchange(crash_record.is_reported, true)) return;
  std::vector<Location> places{{role::kReceived, {rank}, name_of_signal(signal), stack_of_crash(crash_record)}};
  if (crash_record.receiving.count > 0) {
    places.emplace_back(role::kReceived, RankSet{rank}, text_of(crash_record.receiving_function),
                        stack_of(crash_record, crash_record.receiving));
    places.back().notes = {phrase::brought_address()};
  }
  std::vector<Location> history;
  for (const CrashRecord::EarlierCall& call : first_of(crash_record.calls, crash_record.call_count)) {
    history.push_back({role::kDefault, {rank}, text_of(call.function), {code_of(crash_record, call.frame)}});
  }
  const protocol::Finding finding{wording_of(problem_of(signal, crash_record)), places, {rank}, 1, history};
  monitor.add([finding](Symbolizer& symbolizer) { return symbolizer.symbolize(finding); }, std::move(then));
}

void report_silent_exit(Monitor& monitor, int rank, int status) {
  monitor.add(make_finding(problem::ExitWithoutFinalize{status, {}}, {rank}, {{role::kLeftSilently, {rank}}}));
}

void report_exit_without_init(Monitor& monitor, int rank, const std::optional<Location>& spawning_call) {
  std::vector<Location> places{{role::kGone, {rank}}};
  if (spawning_call) places.insert(places.begin(), *spawning_call)->role = role::kStarted;
  const protocol::Finding finding{wording_of(problem::ExitWithoutInit{rank}), places, {rank}, 1};
  monitor.add([finding](Symbolizer& symbolizer) { return symbolizer.symbolize(finding); });
}

}  // namespace strictmpi::monitor
