#include "checks/variables/argument_sources.h"

#include <deque>

#include "runtime/base/hash_tables.h"
#include "runtime/base/no_destructor.h"
#include "runtime/state/job.h"
#include "runtime/state/monitor_link.h"

namespace strictmpi::checks {
namespace {

constexpr std::size_t kMostTracedSources = 64;

struct KnownSources {
  const Function* function;
  const char* parameter;
  const ArgumentSources* sources;
};

struct Traces {
  HashMap<std::tuple<PinnedAddress, std::string, int>, protocol::ArgumentTrace> by_frame;
  // The index is the stack's id.
  std::vector<absl::InlinedVector<KnownSources, 2>> by_stack;
  std::deque<ArgumentSources> sources;
};

const protocol::ArgumentTrace& trace_in_frame(std::size_t frame, protocol::TraceArgument question) {
  const PinnedAddress code = pin_return_address(ActiveCall::current->path().frames[frame].return_address);
  const auto [known, is_new] = singleton<Traces>().by_frame.try_emplace({code, question.function, question.index});
  question.address = CodeAddress::of(code);
  if (is_new && !is_known_to_be_stripped(code)) known->second = ask_for_trace(question);
  return known->second;
}

// Appends the ways that continue `inner` in the frame.
void follow_source(const TracedSource& inner, std::size_t frame, const protocol::ArgumentTrace& trace,
                   std::vector<TracedSource>& all) {
  for (const protocol::Source& source : trace.sources) {
    TracedSource joined{inner.views, inner.is_reinterpreted || source.is_reinterpreted, &source, &trace.table, frame};
    for (const protocol::View& view : source.views) joined.views.push_back({&trace.table, &view});
    const bool goes_on =
        source.parameter && frame + 1 < ActiveCall::current->path().frames.size() && all.size() <= kMostTracedSources;
    const protocol::ArgumentTrace* outer = goes_on ? &trace_in_frame(frame + 1, *source.parameter) : nullptr;
    if (outer != nullptr && !outer->sources.empty()) {
      follow_source(joined, frame + 1, *outer, all);
    } else {
      all.push_back(std::move(joined));
    }
  }
}

STRICTMPI_RARE ArgumentSources find_sources(std::string_view name) {
  const Function& function = ActiveCall::current->function();
  const auto parameter = std::ranges::find(function.parameters, name, &Parameter::name);
  if (parameter == function.parameters.end()) return {};
  const protocol::TraceArgument question{{},
                                         function.name,
                                         static_cast<int>(function.parameters.size()),
                                         static_cast<int>(parameter - function.parameters.begin()),
                                         parameter->name};
  const protocol::ArgumentTrace& trace = trace_in_frame(0, question);
  ArgumentSources sources{{}, trace.is_default_integer};
  follow_source({}, 0, trace, sources.list);
  if (sources.list.size() > kMostTracedSources) sources.list.clear();
  return sources;
}

}  // namespace

[[gnu::noinline]] const ArgumentSources& sources_of(Name parameter) {
  static const auto& none = *new ArgumentSources();
  // While MPI is not active, there may be no monitor to ask.
  if (!job().is_active()) return none;
  ActiveCall& call = *ActiveCall::current;
  auto& traces = singleton<Traces>();
  const StackId stack = call.path().stack;
  if (traces.by_stack.size() <= stack) traces.by_stack.resize(stack + 1);
  for (const KnownSources& known : traces.by_stack[stack]) {
    if (known.function == &call.function() && known.parameter == parameter.parameter()) return *known.sources;
  }
  const ArgumentSources& sources = traces.sources.emplace_back(find_sources(parameter.parameter()));
  traces.by_stack[stack].push_back({&call.function(), parameter.parameter(), &sources});
  return sources;
}

std::optional<TypedMemory> traced_local_at(Address address, Name parameter) {
  const TracedSource* source = sources_of(parameter).only();
  const std::vector<Frame>& frames = ActiveCall::current->path().frames;
  if (source == nullptr || !source->origin->local || source->frame + 1 >= frames.size()) return std::nullopt;
  const protocol::Variable& local = *source->origin->local;
  const Address start = address_in_frame(local.slot, std::span(frames).subspan(source->frame));
  const Interval memory{start, start + source->table->types[local.type].bytes};
  if (address < memory.begin || address >= memory.end) return std::nullopt;
  return TypedMemory{memory, source->table, &local, local.type, false, true};
}

}  // namespace strictmpi::checks
