// Renders a report as SARIF 2.1.0, within the limits of what GitHub's code scanning reads.

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <nlohmann/json.hpp>

#include "reports/explanations.h"
#include "reports/formats.h"
#include "reports/paths.h"
#include "reports/shown_frames.h"
#include "reports/text_report.h"
#include "runtime/base/printable.h"

namespace strictmpi::reports {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kSchema =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
constexpr const char* kRootId = "SRCROOT";

std::string as_uri(const std::string& path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const unsigned char byte : path) {
    const bool is_plain =
        absl::ascii_isalnum(byte) || std::string_view("/-._~").find(static_cast<char>(byte)) != std::string_view::npos;
    uri += is_plain ? std::string(1, static_cast<char>(byte))
                    : "%" + absl::AsciiStrToUpper(absl::StrCat(absl::Hex(byte, absl::kZeroPad2)));
  }
  return uri;
}

// In a message, braces mark placeholders, and "[...](...)" is a link.
std::string as_message(const std::string& text) {
  return absl::StrReplaceAll(printable(text), {{"{", "{{"}, {"}", "}}"}, {"](", "] ("}});
}

Json message_json(const std::string& text) {
  return {{"text", as_message(text)}};
}

Json rule_json(const Finding& finding) {
  const Explanation* explanation = find_explanation(finding.id);
  const std::string summary = explanation != nullptr ? explanation->message : finding.id;
  Json help = message_json(finding.fix);
  if (explanation != nullptr)
    help["markdown"] = absl::StrReplaceAll(explanation->markdown(), {{"{", "{{"}, {"}", "}}"}});
  return {{"id", finding.id},
          {"shortDescription", message_json(summary)},
          {"fullDescription", message_json(absl::StrCat(summary, "; ", finding.fix))},
          {"help", help},
          {"defaultConfiguration", {{"level", explanation != nullptr ? explanation->severity : finding.severity}}},
          {"properties", {{"tags", {"correctness", "mpi"}}, {"precision", "very-high"}}}};
}

class Writer {
 public:
  Writer(const Report& report, const FormatSettings& settings) : report_(report), root_(settings.source_root) {}

  Json run() {
    Json results = Json::array();
    const std::vector<std::string> fingerprints = fingerprints_of(report_.findings);
    for (std::size_t index = 0; index < fingerprints.size(); ++index)
      results.push_back(result(report_.findings[index], fingerprints[index]));

    const Json driver = {{"name", "StrictMPI"}, {"semanticVersion", STRICTMPI_VERSION}, {"rules", rules_}};
    return {{"tool", {{"driver", driver}}},
            {"originalUriBaseIds", {{kRootId, {{"uri", as_uri((root_ / "").string())}}}}},
            {"invocations", Json::array({invocation()})},
            {"results", results},
            // GitHub would raise alerts for suppressed results too, so they are only counted.
            {"properties", {{"suppressed", report_.tally().suppressed}, {"dropped", report_.dropped.total()}}}};
  }

 private:
  Json invocation() const {
    Json notifications = Json::array();
    for (const std::string& caveat : caveats(report_))
      notifications.push_back({{"level", "warning"}, {"message", message_json(caveat)}});
    for (const LeftUnchecked& each : report_.unchecked())
      notifications.push_back(
          {{"level", each.is_limit ? "warning" : "note"}, {"message", message_json(describe(each))}});
    return {{"executionSuccessful", std::ranges::all_of(report_.runs, &Run::is_finished)},
            {"toolExecutionNotifications", notifications}};
  }

  Json physical(const std::string& file, int line) const {
    const std::optional<std::string> relative = path_within(root_, file);
    Json artifact = {{"uri", as_uri(relative.value_or(file.empty() ? "unknown" : file))}};
    if (relative) artifact["uriBaseId"] = kRootId;
    // GitHub wants a line even in a binary.
    return {{"artifactLocation", artifact}, {"region", {{"startLine", std::max(line, 1)}}}};
  }

  Json frame_location(const SourceFrame& frame) const {
    Json location = {{"physicalLocation", physical(frame.line != 0 ? frame.file : frame.module, frame.line)}};
    if (!frame.function.empty())
      location["logicalLocations"] =
          Json::array({{{"name", printable(shortened_function(frame.function))}, {"kind", "function"}}});
    return location;
  }

  Json primary_location(const Finding& finding) const {
    for (const SourceLocation& location : finding.locations) {
      if (const SourceFrame* frame = own_frame(location, root_)) return frame_location(*frame);
    }
    const std::vector<std::string>& command = report_.runs[finding.runs.empty() ? 0 : *finding.runs.begin()].command;
    return {{"physicalLocation", physical(command.empty() ? "" : command.front(), 0)}};
  }

  void add_location(const SourceLocation& location, Json& result, std::string& message) const {
    const SourceFrame* frame = own_frame(location, root_);
    if (frame == nullptr) return;
    const std::string description = absl::StrCat(location.title(), location.call.empty() ? "" : ": ", location.call);
    Json related = frame_location(*frame);
    related["id"] = result["relatedLocations"].size() + 1;
    related["message"] = message_json(description);
    result["relatedLocations"].push_back(related);
    // GitHub shows a related location only if the message links to it.
    absl::StrAppend(&message, "\n[", as_message(location.title()), "](", result["relatedLocations"].size(), ")");
    for (const std::string& note : location.notes) absl::StrAppend(&message, "; ", as_message(note));

    Json frames = Json::array();
    for (const SourceFrame& each : location.stack)
      frames.push_back({{"location", frame_location(each)}, {"module", printable(each.module)}});
    const Json stack = {{"message", message_json(description)}, {"frames", frames}};
    if (std::ranges::count(result["stacks"], stack) == 0) result["stacks"].push_back(stack);
  }

  Json result(const Finding& finding, const std::string& fingerprint) {
    const auto [rule, is_new] = rule_index_.try_emplace(finding.id, rules_.size());
    if (is_new) rules_.push_back(rule_json(finding));
    Json result = {{"ruleId", finding.id},
                   {"ruleIndex", rule->second},
                   {"level", finding.severity},
                   {"message", Json::object()},
                   {"locations", Json::array({primary_location(finding)})},
                   // GitHub reads no other kind of fingerprint.
                   {"partialFingerprints", {{"primaryLocationLineHash", fingerprint}}},
                   {"occurrenceCount", finding.count},
                   {"relatedLocations", Json::array()},
                   {"stacks", Json::array()},
                   {"properties", {{"ranks", finding.ranks.text()}, {"mpiClass", finding.mpi_class}}}};
    std::string message = as_message(finding.message);
    for (const SourceLocation& location : finding.locations) add_location(location, result, message);
    if (const std::string tests = tests_of(finding, report_); !tests.empty()) message += "\n" + as_message(tests);
    result["message"]["text"] = message;
    return result;
  }

  const Report& report_;
  const std::filesystem::path root_;
  Json rules_ = Json::array();
  std::map<std::string, std::size_t> rule_index_;
};

}  // namespace

std::string sarif_report(const Report& report, const FormatSettings& settings) {
  const Json log = {
      {"$schema", kSchema}, {"version", "2.1.0"}, {"runs", Json::array({Writer(report, settings).run()})}};
  return log.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace strictmpi::reports
