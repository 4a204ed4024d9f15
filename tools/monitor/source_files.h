// Reads and caches the program's source files. Their text is copied into the frames of findings, so that a report can
// be read where the sources are not, and is searched for the variables that a call uses.
#pragma once

#include <map>

#include "monitor/c_macros.h"
#include "runtime/protocol/monitor_protocol.h"

namespace strictmpi::monitor {

class SourceFiles {
 public:
  // Returns no lines if the file cannot be read.
  const std::vector<std::string>& lines_of(const std::string& path);
  // Gives each frame the text of its line. `with_surroundings` adds the neighbouring lines to the first frame with
  // source.
  void add_text(SourceStack& stack, bool with_surroundings);
  CTokens c_tokens_of(const std::string& path);
  const CMacros& macros_of(const std::string& path);

 private:
  std::map<std::string, std::vector<std::string>> lines_;
  std::map<std::string, std::vector<CToken>> c_tokens_;
  std::map<std::string, CMacros> macros_;
};

}  // namespace strictmpi::monitor
