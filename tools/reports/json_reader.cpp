// Reads a JSON report back (see json_report.h). The file may come from anywhere, so its values are validated. Fields
// that version 1 of the format did not have from the start may be absent.

#include <absl/strings/str_cat.h>

#include <nlohmann/json.hpp>

#include "reports/files.h"
#include "reports/json_report.h"
#include "runtime/transport/job_memory.h"

namespace strictmpi::reports {
namespace {

using Parsed = nlohmann::json;

constexpr std::size_t kMostMebibytes = 256;

void require(bool holds, const char* complaint) {
  if (!holds) throw std::invalid_argument(complaint);
}

template <class T>
T value_or(const Parsed& json, const char* key, T absent) {
  return json.contains(key) && !json.at(key).is_null() ? json.at(key).get<T>() : absent;
}

template <class T>
std::vector<T> read_list(const Parsed& json, const char* key, T (*read)(const Parsed&)) {
  std::vector<T> items;
  if (!json.contains(key)) return items;
  for (const Parsed& item : json.at(key).get_ref<const Parsed::array_t&>()) items.push_back(read(item));
  return items;
}

int read_rank(const Parsed& json) {
  require(json.is_number_unsigned() && json < kMaxRanks, "a rank is out of range");
  return json;
}

RankSet read_ranks(const Parsed& json) {
  RankSet ranks;
  for (const int rank : read_list(json, "ranks", read_rank)) ranks.add(rank);
  if (ranks.empty()) ranks.add(read_rank(json.at("rank")));
  return ranks;
}

SourceFrame read_frame(const Parsed& json) {
  using Lines = std::vector<std::string>;
  SourceFrame frame{value_or<std::string>(json, "function", ""),
                    value_or<std::string>(json, "file", ""),
                    value_or(json, "line", 0),
                    value_or<std::string>(json, "module", ""),
                    value_or<Address>(json, "offset", 0),
                    value_or(json, "may_hide_frames", false),
                    value_or<std::string>(json, "source", ""),
                    value_or<Lines>(json, "before", {}),
                    value_or<Lines>(json, "after", {})};
  require(frame.line >= 0, "a line is negative");
  return frame;
}

MessageEnd read_message(const Parsed& json) {
  return {read_rank(json.at(json.contains("to") ? "to" : "from")), json.at("number"), json.contains("to")};
}

SourceLocation read_location(const Parsed& json) {
  SourceLocation location(json.at("role"), read_ranks(json), json.at("call"), read_list(json, "stack", read_frame));
  location.notes = value_or<std::vector<std::string>>(json, "notes", {});
  location.messages = read_list(json, "messages", read_message);
  return location;
}

Suppression read_suppression(const Parsed& json) {
  return {json.at("file"), json.at("line"), json.at("reason")};
}

std::pair<int, RankSet> read_edges(const Parsed& json) {
  RankSet awaited;
  for (const int rank : read_list(json, "ranks", read_rank)) awaited.add(rank);
  return {read_rank(json.at("rank")), awaited};
}

Orders read_orders(const Parsed& json, std::size_t locations) {
  using Texts = std::vector<std::string>;
  Orders orders{json.at("failing").get<Texts>(), json.at("passing").get<Texts>(), json.at("replay")};
  require(orders.failing.size() == orders.passing.size() && orders.failing.size() <= locations,
          "the orders of a finding do not fit its locations");
  return orders;
}

Finding read_finding(const Parsed& json) {
  const Wording wording{json.at("id"), json.at("severity"), json.at("mpi_class"), json.at("message"),
                        value_or<std::string>(json, "help", "")};
  Finding finding{wording, read_list(json, "locations", read_location), read_ranks(json), json.at("count"),
                  read_list(json, "history", read_location)};
  require(finding.severity == "error" || finding.severity == "warning", "a severity is neither error nor warning");
  require(finding.count > 0, "a count is not positive");
  for (auto& edges : read_list(json, "waits_for", read_edges)) finding.waits_for.insert(std::move(edges));
  finding.runs = value_or<std::set<int>>(json, "runs", {0});
  if (json.contains("suppression")) finding.suppression = read_suppression(json.at("suppression"));
  if (json.contains("orders")) finding.orders = read_orders(json.at("orders"), finding.locations.size());
  return finding;
}

Host read_host(const Parsed& json) {
  return {json.at("name"), read_ranks(json)};
}

LeftUnchecked read_unchecked(const Parsed& json) {
  LeftUnchecked unchecked{json.at("id"), json.at("text"), json.at("limit"), {}, json.at("count")};
  for (const int rank : read_list(json, "ranks", read_rank)) unchecked.ranks.add(rank);
  return unchecked;
}

Exploration read_exploration(const Parsed& json) {
  return {json.at("runs"),
          json.at("confirmations"),
          json.at("complete"),
          json.at("repeatable"),
          json.at("outcome"),
          json.at("kinds").get<std::vector<std::string>>(),
          read_list(json, "untried", read_location)};
}

Run read_run(const Parsed& json) {
  return {json.at("command").get<std::vector<std::string>>(),
          json.at("size"),
          json.at("exit_status"),
          value_or(json, "finished", true),
          value_or(json, "initialized", true),
          read_list(json, "hosts", read_host),
          value_or<std::string>(json, "id", ""),
          value_or<std::string>(json, "label", ""),
          read_list(json, "unchecked", read_unchecked),
          read_list(json, "positions", read_location),
          json.contains("exploration") ? std::optional(read_exploration(json.at("exploration"))) : std::nullopt};
}

Report read_report(const Parsed& json) {
  require(json.is_object() && json.value("format", Parsed()) == kJsonFormat,
          "its \"format\" is not \"strictmpi-report\"");
  require(json.at("version") == kJsonFormatVersion, "its version is not 1, so it needs a later StrictMPI");
  require(json.contains("findings"), "it has no \"findings\"");
  Report report{read_list(json, "runs", read_run), read_list(json, "findings", read_finding),
                read_list(json, "suppressed", read_finding)};
  if (report.runs.empty()) report.runs.push_back(read_run(json.at("run")));
  report.is_merged = value_or(json, "merged", false);
  const Parsed dropped = json.value("dropped", Parsed::object());
  report.dropped = {dropped.value("errors", Count{0}), dropped.value("warnings", Count{0}),
                    dropped.value("suppressed", Count{0})};

  auto is_listed = [&](int run) { return run >= 0 && run < std::ssize(report.runs); };
  for (const std::vector<Finding>* list : {&report.findings, &report.suppressed}) {
    for (const Finding& finding : *list) {
      require(std::ranges::all_of(finding.runs, is_listed), "a finding names a run that is not listed");
      require(finding.suppression.has_value() == (list == &report.suppressed), "a finding is in the wrong list");
    }
  }
  return report;
}

}  // namespace

Report read_json_report(const std::string& path) {
  return parse_json_report(read_file(path, "the report", kMostMebibytes), path);
}

Report parse_json_report(const std::string& text, const std::string& path) {
  // Copying and comparing recurse, and no report is nested half as deep.
  auto stays_shallow = [](int depth, Parsed::parse_event_t /*event*/, Parsed& /*parsed*/) {
    require(depth < 32, "it is nested too deeply");
    return true;
  };
  try {
    return read_report(Parsed::parse(text, stays_shallow));
  } catch (const Parsed::parse_error& error) {
    const bool is_cut_off = error.byte > text.size();
    throw UsageError(is_cut_off ? path + " is cut off" : absl::StrCat(path, " is not JSON, from byte ", error.byte));
  } catch (const Parsed::exception& error) {
    throw UsageError(absl::StrCat(path, " is no StrictMPI report: ", error.what()));
  } catch (const std::invalid_argument& error) {
    throw UsageError(absl::StrCat(path, " is no StrictMPI report: ", error.what()));
  }
}

}  // namespace strictmpi::reports
