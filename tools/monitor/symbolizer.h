#pragma once

#include <map>
#include <memory>
#include <string>

#include "monitor/source_files.h"
#include "reports/finding.h"

namespace strictmpi::monitor {

using reports::SourceLocation;

class Module;
class VariableFinder;

// Turns addresses into functions, lines and variables, from the modules' own files.
class Symbolizer {
 public:
  Symbolizer();
  ~Symbolizer();

  // Inlined calls get frames of their own. The C library's frames at either end are left out.
  SourceStack symbolize(const CodeStack& stack);
  SourceLocation symbolize(const Location& location);
  std::vector<SourceLocation> symbolize(const std::vector<Location>& locations);
  // With no more of the source than each call's own line.
  std::vector<SourceLocation> symbolize_history(const std::vector<Location>& calls);
  reports::Finding symbolize(const notice::Finding& told);
  // None unless the notice is a question about debug information.
  std::optional<Notice> answer(const Notice& notice);
  const notice::Variables& find_variables(const notice::FindVariables& question);

 private:
  Module& module_at(const std::string& path);
  SourceLocation symbolize(const Location& location, bool with_surroundings);

  std::map<std::string, std::unique_ptr<Module>> modules_;
  std::unique_ptr<VariableFinder> variables_;
  SourceFiles sources_;
};

}  // namespace strictmpi::monitor
