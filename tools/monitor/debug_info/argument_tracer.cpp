#include "monitor/debug_info/argument_tracer.h"

#include "monitor/debug_info/c_arguments.h"
#include "monitor/debug_info/fortran_arguments.h"

namespace strictmpi::monitor {
namespace {

constexpr std::size_t kMostSources = 64;

// Returns the way of `inner`, continued in the caller by `outer`.
protocol::Source continued(protocol::Source inner, protocol::Source outer) {
  outer.views.insert(outer.views.begin(), inner.views.begin(), inner.views.end());
  outer.is_reinterpreted |= inner.is_reinterpreted;
  return outer;
}

// `functions` are the frame's, innermost first.
std::vector<protocol::Source> trace_through(std::span<const CallingFunction> functions,
                                            const protocol::TraceArgument& question) {
  const CallingFunction& function = functions.front();
  const bool is_fortran = is_in_fortran(origin_of(function.die));
  std::vector<protocol::Source> sources =
      is_fortran ? trace_fortran_argument(function, question) : trace_c_argument(function, question);
  if (functions.size() == 1) return sources;
  std::vector<protocol::Source> all;
  for (protocol::Source& inner : sources) {
    const std::optional<protocol::TraceArgument> further = std::exchange(inner.parameter, std::nullopt);
    const std::vector<protocol::Source> outer =
        further ? trace_through(functions.subspan(1), *further) : std::vector<protocol::Source>();
    if (outer.empty()) all.push_back(inner);
    for (const protocol::Source& each : outer) all.push_back(continued(inner, each));
    if (all.size() > kMostSources) return {};
  }
  return all;
}

}  // namespace

const protocol::ArgumentTrace& ArgumentTracer::trace(Module& module, const protocol::TraceArgument& question,
                                                     SourceFiles& sources) {
  const auto [answer, is_new] = answers_.try_emplace({question.address, question.function, question.index});
  if (is_new && module.is_as_loaded()) answer->second = trace_anew(module, question, sources);
  return answer->second;
}

const Scope* ArgumentTracer::scope(int number) const {
  return number >= 1 && number <= std::ssize(scopes_) ? &scopes_[number - 1] : nullptr;
}

protocol::ArgumentTrace ArgumentTracer::trace_anew(Module& module, const protocol::TraceArgument& question,
                                                   SourceFiles& sources) {
  const Address offset = question.address.offset;
  const std::optional<Module::CallSite> site = module.call_site(offset);
  if (!site || site->functions.empty() || may_be_folded(module, offset, *site)) return {};
  const SourceStack& frames = module.frames_at(offset);
  if (merged_calls_.may_be_merged(module, offset, *site, question.function, sources)) return {};
  const FrameSlots slots(module, offset, *site);
  protocol::ArgumentTrace trace;
  TypeTable types(trace.table.types);

  std::vector<CallingFunction> functions;
  for (std::size_t index = 0; index < frames.size(); ++index) {
    const Dwarf_Die die = site->functions[frames.size() - 1 - index];
    if (!is_in_known_language(origin_of(die))) return {};
    functions.push_back({module, *site, slots, die, frames[index], index + 1 < frames.size(),
                         is_optimized(site->functions.front()), variables_of(die), sources, globals_, fortran_names_,
                         scopes_, types});
  }
  trace.sources = trace_through(functions, question);
  trace.is_default_integer =
      is_in_fortran(origin_of(functions[0].die)) && is_default_integer_value(functions[0], question);
  return trace;
}

}  // namespace strictmpi::monitor
