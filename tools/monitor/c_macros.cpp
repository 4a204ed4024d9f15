#include "monitor/c_macros.h"

#include <algorithm>

#include "monitor/brackets.h"

namespace strictmpi::monitor {

CMacros::CMacros(const std::vector<std::string>& lines) {
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::size_t first = lines[index].find_first_not_of(" \t");
    if (first == std::string::npos || lines[index][first] != '#') continue;
    std::vector<std::string> directive{lines[index].substr(first + 1)};
    while (directive.back().ends_with('\\') && index + 1 < lines.size()) directive.push_back(lines[++index]);
    const std::vector<CToken> tokens = tokenize_c(directive);
    if (tokens.size() >= 2 && tokens[0].text == "define")
      bodies_[std::string(tokens[1].text)].merge(monitor::words_of(CTokens(tokens).subspan(2)));
  }
}

std::set<std::string> CMacros::words_of(std::string_view name) const {
  std::set<std::string> words;
  for (std::vector<std::string_view> pending{name}; !pending.empty();) {
    const auto macro = bodies_.find(pending.back());
    pending.pop_back();
    if (macro == bodies_.end()) continue;
    for (const std::string& word : macro->second) {
      if (words.insert(word).second) pending.push_back(word);
    }
  }
  return words;
}

bool CMacros::any_mentions(std::string_view word) const {
  return std::ranges::any_of(bodies_, [&](const auto& macro) { return macro.second.contains(std::string(word)); });
}

}  // namespace strictmpi::monitor
