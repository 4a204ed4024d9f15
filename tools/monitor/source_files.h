#pragma once

#include <map>

#include "runtime/job/monitor_protocol.h"

namespace strictmpi::monitor {

// Puts the text of their lines into frames, so that a report can be read where the sources are not.
class SourceFiles {
 public:
  // None if the file cannot be read.
  const std::vector<std::string>& lines_of(const std::string& path);
  void add_text(SourceStack& stack, bool with_surroundings);
  // From the frame's line to the next semicolon. Empty if the file is not there.
  std::string statement_at(const SourceFrame& frame);

 private:
  std::map<std::string, std::vector<std::string>> lines_;
};

}  // namespace strictmpi::monitor
