#include "suppressions/rule_file.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <fnmatch.h>
#include <toml++/toml.h>

#include <absl/strings/str_join.h>
#include <sstream>

#include "generated/catalogue.h"
#include "reports/files.h"
#include "runtime/base/nearest.h"
#include "runtime/config/options.h"

namespace strictmpi::suppressions {
namespace {

constexpr int kFormatVersion = 1;
constexpr std::size_t kMostMebibytes = 16;
// toml++ recurses once for each part of a dotted key, with no limit of its own. No rule needs such a key.
constexpr int kMostKeyDots = 1000;

struct TextKey {
  const char* name;
  std::string Rule::*field;
};

constexpr TextKey kTextKeys[] = {
    {"id", &Rule::id},           {"call", &Rule::call},     {"function", &Rule::function}, {"file", &Rule::file},
    {"library", &Rule::library}, {"source", &Rule::source}, {"severity", &Rule::severity}};

struct ListKey {
  const char* name;
  std::vector<std::string> Rule::*field;
};

constexpr ListKey kListKeys[] = {{"stack", &Rule::stack}, {"stack_files", &Rule::stack_files}};

// Returns where the string that begins at `start` ends.
std::size_t skip_string(std::string_view text, std::size_t start) {
  const char quote = text[start];
  const bool is_multiline = text.substr(start, 3) == std::string(3, quote);
  const std::string delimiter(is_multiline ? 3 : 1, quote);
  std::size_t position = start + delimiter.size();
  while (position < text.size() && !text.substr(position).starts_with(delimiter)) {
    position += quote == '"' && text[position] == '\\' ? 2 : 1;
  }
  // A multiline string can end in quotes of its own.
  return is_multiline ? text.find_first_not_of(quote, position) : position + 1;
}

// Returns the offset of the first dot beyond kMostKeyDots, counting only dots outside strings and comments.
std::optional<std::size_t> find_excess_dot(std::string_view text) {
  int dots = 0;
  for (std::size_t position = 0; (position = text.find_first_of(".#\"'", position)) != std::string_view::npos;) {
    if (text[position] == '#') {
      position = text.find('\n', position);
    } else if (text[position] != '.') {
      position = skip_string(text, position);
    } else if (++dots > kMostKeyDots) {
      return position;
    } else {
      ++position;
    }
  }
  return std::nullopt;
}

class Reader {
 public:
  explicit Reader(std::string path) : path_(std::move(path)) {}

  std::vector<Rule> read() const {
    const toml::table document = parse();
    std::vector<Rule> rules;
    for (const auto& [key, value] : document) {
      if (key == "version") {
        if (value.value<int>() != kFormatVersion)
          fail(value.source(), "the version is not 1, so it needs a later StrictMPI");
        continue;
      }
      if (key != "suppress")
        fail(key.source(),
             unknown_name("key", key.str(), {"suppress", "version"}) + " A rule begins with [[suppress]]");
      if (!value.is_array()) fail(key.source(), "each rule begins with [[suppress]], in double brackets");
      for (const toml::node& rule : *value.as_array()) rules.push_back(read_rule(rule));
    }
    return rules;
  }

 private:
  [[noreturn]] void fail(const toml::source_region& where, const std::string& complaint) const {
    throw UsageError(absl::StrCat(path_, ":", where.begin.line, ": ", complaint));
  }

  toml::table parse() const {
    const std::string text = reports::read_file(path_, "the suppression file", kMostMebibytes);
    if (const std::optional<std::size_t> dot = find_excess_dot(text)) {
      const auto line = std::ranges::count(std::string_view(text).substr(0, *dot), '\n') + 1;
      throw UsageError(
          absl::StrCat(path_, ":", line, ": keys have more than ", kMostKeyDots, " dots; rules need none"));
    }
    try {
      return toml::parse(text);
    } catch (const toml::parse_error& error) {
      fail(error.source(), "this is not TOML in UTF-8: " + std::string(error.description()));
    }
  }

  std::string text_of(const toml::node& value, std::string_view key) const {
    std::string text = value.value_exact<std::string>().value_or("");
    if (text.empty()) fail(value.source(), absl::StrCat(std::string(key), " must be text in quotes, and not empty"));
    return text;
  }

  void read_key(Rule& rule, const toml::key& key, const toml::node& value) const {
    if (const TextKey* known = std::ranges::find(kTextKeys, key.str(), &TextKey::name); known != std::end(kTextKeys)) {
      rule.*known->field = text_of(value, key);
    } else if (key == "reason") {
      rule.origin.reason = text_of(value, key);
    } else if (const ListKey* list = std::ranges::find(kListKeys, key.str(), &ListKey::name);
               list != std::end(kListKeys)) {
      if (!value.is_array())
        fail(value.source(), absl::StrCat(list->name, " must be a list, with an entry for each frame"));
      for (const toml::node& entry : *value.as_array()) (rule.*list->field).push_back(text_of(entry, "an entry"));
    } else if (key == "partial_stack") {
      if (!value.is_boolean()) fail(value.source(), "partial_stack must be true or false");
      rule.is_stack_partial = value.value_or(false);
    } else if (key == "at_most") {
      rule.at_most = value.value_exact<Count>();
      if (rule.at_most.value_or(0) < 1) fail(value.source(), "at_most must be a number from 1");
    } else {
      std::vector<std::string> keys = {"reason", "at_most", "partial_stack"};
      std::ranges::transform(kListKeys, std::back_inserter(keys), &ListKey::name);
      std::ranges::transform(kTextKeys, std::back_inserter(keys), &TextKey::name);
      fail(key.source(), unknown_name("key", key.str(), keys));
    }
  }

  Rule read_rule(const toml::node& node) const {
    const toml::table* table = node.as_table();
    if (table == nullptr) fail(node.source(), "each rule begins with [[suppress]]");
    Rule rule;
    rule.origin = {path_, static_cast<int>(node.source().begin.line), ""};
    for (const auto& [key, value] : *table) read_key(rule, key, value);

    absl::AsciiStrToLower(&rule.id);
    absl::AsciiStrToLower(&rule.severity);
    auto has_id = [&](const std::string& id) { return fnmatch(rule.id.c_str(), id.c_str(), 0) == 0; };
    if (!rule.id.empty() && std::ranges::none_of(finding_ids(), has_id)) {
      fail(table->at("id").source(), unknown_name("id", rule.id, finding_ids()));
    }
    if (!rule.severity.empty() && rule.severity != "error" && rule.severity != "warning") {
      fail(table->at("severity").source(), unknown_name("severity", rule.severity, {"error", "warning"}));
    }
    if (rule.origin.reason.empty()) fail(node.source(), "the rule has no reason");
    const bool names_something =
        !(rule.id + rule.call + rule.function + rule.file + rule.library + rule.source).empty();
    if (!names_something && rule.stack.empty() && rule.stack_files.empty())
      fail(node.source(), "the rule has no id, function, file or library to match");
    return rule;
  }

  std::string path_;
};

std::string as_string(const std::string& text) {
  std::ostringstream stream;
  stream << toml::toml_formatter(toml::value<std::string>(text), toml::format_flags::allow_unicode_strings);
  return stream.str();
}

}  // namespace

std::vector<Rule> read_rules(const std::string& path) {
  return Reader(path).read();
}

// The text is put together here, since toml++ would write a table's keys in alphabetical order.
std::string rules_as_toml(const std::vector<Rule>& rules) {
  std::string text = absl::StrCat("version = ", kFormatVersion, "\n");
  for (const Rule& rule : rules) {
    text += "\n[[suppress]]\n";
    for (const auto [name, field] : kTextKeys) {
      if (!(rule.*field).empty()) absl::StrAppend(&text, name, " = ", as_string(rule.*field), "\n");
    }
    auto append_quoted = [](std::string* to, const std::string& entry) { *to += as_string(entry); };
    for (const auto [name, field] : kListKeys) {
      if ((rule.*field).empty()) continue;
      absl::StrAppend(&text, name, " = [", absl::StrJoin(rule.*field, ", ", append_quoted), "]\n");
    }
    if (rule.is_stack_partial) text += "partial_stack = true\n";
    if (rule.at_most) absl::StrAppend(&text, "at_most = ", *rule.at_most, "\n");
    absl::StrAppend(&text, "reason = ", as_string(rule.origin.reason), "\n");
  }
  return text;
}

}  // namespace strictmpi::suppressions
