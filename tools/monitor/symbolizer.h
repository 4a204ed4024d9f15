// Turns the module offsets that ranks send into functions, source lines and variables, by reading the modules' files
// (debug_info/). Ranks read no debug information themselves. The symbolizer is not thread-safe, and is used through
// background_symbolizer.h.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "monitor/source_files.h"
#include "reports/finding.h"

namespace strictmpi::monitor {

using reports::SourceLocation;

class ArgumentTracer;
class Module;
class VariableFinder;

class Symbolizer {
 public:
  Symbolizer();
  ~Symbolizer();

  // Inlined calls get frames of their own. The C library's frames at either end are left out.
  SourceStack symbolize(const CodeStack& stack);
  SourceLocation symbolize(const Location& location);
  std::vector<SourceLocation> symbolize(const std::vector<Location>& locations);
  // Symbolizes a history of calls, with each call's own source line but not the surrounding lines.
  std::vector<SourceLocation> symbolize_history(const std::vector<Location>& calls);
  reports::Finding symbolize(const protocol::Finding& reported);
  // Whether the message is a request for debug information, which answer() requires.
  static bool can_answer(const MonitorMessage& message);
  MonitorMessage answer(const MonitorMessage& message);
  const protocol::Variables& find_variables(const protocol::FindVariables& question);

 private:
  Module& module_of(const CodeAddress& code);
  SourceLocation symbolize(const Location& location, bool with_surroundings);
  bool has_ended(const protocol::ScopeEnd& question);

  // The key is the path and the version.
  std::map<std::pair<std::string, std::string>, std::unique_ptr<Module>> modules_;
  // The variable finder keeps pointers to modules and their DIEs, so no module is ever destroyed.
  std::vector<std::unique_ptr<Module>> overwritten_modules_;
  std::unique_ptr<VariableFinder> variables_;
  std::unique_ptr<ArgumentTracer> arguments_;
  SourceFiles sources_;
};

}  // namespace strictmpi::monitor
