// Answers a rank's protocol::TraceArgument for one stack frame, by tracing the argument outwards through the functions
// that are inlined there. Each answer is computed once for all ranks.
#pragma once

#include "monitor/debug_info/calling_function.h"
#include "monitor/debug_info/merged_code.h"

namespace strictmpi::monitor {

class ArgumentTracer {
 public:
  const protocol::ArgumentTrace& trace(Module& module, const protocol::TraceArgument& question, SourceFiles& sources);
  // Returns null for a number that no answer has had.
  const Scope* scope(int number) const;

 private:
  protocol::ArgumentTrace trace_anew(Module& module, const protocol::TraceArgument& question, SourceFiles& sources);

  std::map<std::tuple<CodeAddress, std::string, int>, protocol::ArgumentTrace> answers_;
  MergedCalls merged_calls_;
  FortranNames fortran_names_;
  GlobalNames globals_;
  Scopes scopes_;
};

}  // namespace strictmpi::monitor
