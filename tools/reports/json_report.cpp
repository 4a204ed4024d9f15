#include "reports/json_report.h"

#include <nlohmann/json.hpp>

namespace strictmpi::reports {
namespace {

using Json = nlohmann::ordered_json;

Json or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

Json list_of(const auto& items, auto convert) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

Json frame_json(const SourceFrame& frame) {
  Json json = {{"function", or_null(frame.function)},
               {"file", or_null(frame.file)},
               {"line", frame.line == 0 ? Json() : Json(frame.line)},
               {"module", frame.module},
               {"offset", frame.offset}};
  if (frame.may_hide_frames) json["may_hide_frames"] = true;
  if (!frame.source.empty()) json["source"] = frame.source;
  if (!frame.before.empty()) json["before"] = frame.before;
  if (!frame.after.empty()) json["after"] = frame.after;
  return json;
}

Json message_json(const MessageEnd& message) {
  return {{message.is_sent ? "to" : "from", message.peer}, {"number", message.number}};
}

Json location_json(const SourceLocation& location) {
  Json json = {{"role", location.role},
               {"rank", location.ranks.lowest()},
               {"ranks", location.ranks.list()},
               {"call", location.call},
               {"stack", list_of(location.stack, frame_json)},
               {"notes", location.notes}};
  if (!location.messages.empty()) json["messages"] = list_of(location.messages, message_json);
  return json;
}

Json suppression_json(const Suppression& rule) {
  return {{"file", rule.file}, {"line", rule.line}, {"reason", rule.reason}};
}

Json edges_json(const std::pair<const int, RankSet>& edges) {
  return {{"rank", edges.first}, {"ranks", edges.second.list()}};
}

Json findings_json(const std::vector<Finding>& findings) {
  const std::vector<std::string> fingerprints = fingerprints_of(findings);
  return list_of(findings, [&](const Finding& finding) {
    Json json = {{"id", finding.id},
                 {"severity", finding.severity},
                 {"mpi_class", finding.mpi_class},
                 {"message", finding.message},
                 {"help", finding.fix},
                 {"fingerprint", fingerprints[&finding - findings.data()]},
                 {"ranks", finding.ranks.list()},
                 {"count", finding.count},
                 {"runs", finding.runs},
                 {"locations", list_of(finding.locations, location_json)},
                 {"history", list_of(finding.history, location_json)}};
    if (!finding.waits_for.empty()) json["waits_for"] = list_of(finding.waits_for, edges_json);
    if (const std::optional<Orders>& orders = finding.orders)
      json["orders"] = {{"failing", orders->failing}, {"passing", orders->passing}, {"replay", orders->replay_command}};
    if (finding.suppression) json["suppression"] = suppression_json(*finding.suppression);
    return json;
  });
}

Json host_json(const Host& host) {
  return {{"name", host.name}, {"ranks", host.ranks.list()}};
}

Json unchecked_json(const LeftUnchecked& unchecked) {
  return {{"id", unchecked.id},
          {"text", unchecked.text},
          {"limit", unchecked.is_limit},
          {"ranks", unchecked.ranks.list()},
          {"count", unchecked.count}};
}

Json exploration_json(const Exploration& exploration) {
  return {{"runs", exploration.runs},
          {"complete", exploration.is_complete},
          {"confirmations", exploration.confirmations},
          {"repeatable", exploration.is_repeatable},
          {"outcome", exploration.outcome},
          {"kinds", exploration.kinds},
          {"untried", list_of(exploration.untried, location_json)}};
}

Json run_json(const Run& run) {
  Json json = {
      {"command", run.command}, {"size", run.size}, {"exit_status", run.exit_status}, {"finished", run.is_finished}};
  if (!run.has_initialized) json["initialized"] = false;
  if (!run.hosts.empty()) json["hosts"] = list_of(run.hosts, host_json);
  if (!run.id.empty()) json["id"] = run.id;
  if (!run.label.empty()) json["label"] = run.label;
  if (!run.unchecked.empty()) json["unchecked"] = list_of(run.unchecked, unchecked_json);
  if (!run.positions.empty()) json["positions"] = list_of(run.positions, location_json);
  if (run.exploration) json["exploration"] = exploration_json(*run.exploration);
  return json;
}

const Run& first_failed_or_first(const std::vector<Run>& runs) {
  const auto failed = std::ranges::find_if(runs, [](const Run& run) { return run.exit_status != 0; });
  return failed != runs.end() ? *failed : runs.front();
}

}  // namespace

std::string json_report(const Report& report) {
  const auto [errors, warnings, suppressed] = report.dropped;
  Json json = {{"format", kJsonFormat},
               {"version", kJsonFormatVersion},
               {"run", run_json(first_failed_or_first(report.runs))},
               {"runs", list_of(report.runs, run_json)},
               {"findings", findings_json(report.findings)},
               {"suppressed", findings_json(report.suppressed)},
               {"dropped", {{"errors", errors}, {"warnings", warnings}, {"suppressed", suppressed}}},
               {"unused_suppressions", list_of(report.unused_rules, suppression_json)}};
  if (report.is_merged) json["merged"] = true;
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace strictmpi::reports
