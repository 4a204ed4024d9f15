#include "monitor/symbolizer.h"

#include <absl/strings/str_split.h>
#include <algorithm>

#include <filesystem>

#include "generated/catalogue.h"
#include "monitor/debug_info/argument_tracer.h"
#include "monitor/debug_info/instrumentation.h"
#include "monitor/debug_info/variable_finder.h"
#include "monitor/fortran_statements.h"
#include "reports/source_text.h"

namespace strictmpi::monitor {
namespace {

constexpr std::string_view kMemoryRoles[] = {role::kAllocated, role::kFreed, role::kRead, role::kWritten};

bool is_c_library_file(const std::string& path) {
  const std::string module = std::filesystem::path(path).filename();
  return module.starts_with("libc.so") || module == "libstrictmpi_heap.so";
}

bool is_c_library(const SourceFrame& frame) {
  return is_c_library_file(frame.module) || frame.function == "_start";
}

// Drops the outermost frames: the C library's, and the start-up code that calls the C library to run main. They are
// never shown, and the C library's debug information, where installed, takes long to unpack.
std::span<const CodeAddress> without_start(std::span<const CodeAddress> stack) {
  auto ends_in_c_library = [&stack](std::size_t from_end) {
    return stack.size() > from_end && is_c_library_file(stack[stack.size() - 1 - from_end].module);
  };
  if (stack.size() > 3 && ends_in_c_library(1) && ends_in_c_library(2)) stack = stack.first(stack.size() - 1);
  while (ends_in_c_library(0)) stack = stack.first(stack.size() - 1);
  return stack;
}

bool is_cxx_library(const SourceFrame& frame) {
  const std::string module = std::filesystem::path(frame.module).filename();
  return module.starts_with("libstdc++.so") || module.starts_with("libc++") ||
         frame.file.find("/include/c++/") != std::string::npos;
}

// A container's allocations and accesses are reported at the line that uses the container.
void skip_containers(SourceLocation& location) {
  const bool is_about_memory =
      std::ranges::count(kMemoryRoles, location.role) > 0 && !location.call.starts_with("MPI_");
  const auto programs = std::ranges::find_if_not(location.stack, is_cxx_library);
  if (is_about_memory && programs != location.stack.end()) location.stack.erase(location.stack.begin(), programs);
}

bool is_own_library(const SourceFrame& frame) {
  const std::string module = std::filesystem::path(frame.module).filename();
  return module.starts_with("libmpi_abi.so") || module == "libstrictmpi_mpich.so" ||
         module == "libstrictmpi_openmpi.so";
}

bool is_own_fortran_library(const SourceFrame& frame) {
  const std::string module = std::filesystem::path(frame.module).filename();
  return module.starts_with("libmpifort_abi.so") || module == "libstrictmpi_mpichfort.so" ||
         module == "libstrictmpi_openmpifort.so";
}

SourceFrame python_frame(const CodeAddress& code) {
  const std::size_t newline = code.module.find('\n');
  const std::string file = code.module.substr(newline + 1);
  return {.function = code.module.substr(kPythonModule.size(), newline - kPythonModule.size()),
          .file = file,
          .line = static_cast<int>(code.offset),
          .module = file};
}

SourceFrame declaration_frame(const CodeAddress& code) {
  const std::string text = code.module.substr(protocol::kDeclarationPrefix.size());
  const std::vector<std::string> parts = absl::StrSplit(text, absl::MaxSplits('\n', 3));
  return {.function = parts.at(0), .file = parts.at(2), .line = static_cast<int>(code.offset), .module = parts.at(3)};
}

// gfortran writes a main() that calls the main program.
bool is_fortran_start(const SourceStack& frames) {
  return frames.size() > 1 && frames.back().function == "main" && reports::is_fortran_source(frames.back().file);
}

// Keeps only the entry point of our library's own frames, which appear around a callback or in a stack that was read
// from outside.
SourceStack without_internals(SourceStack frames) {
  SourceStack kept;
  for (SourceFrame& frame : frames) {
    if (frame.file.find("/src/interposers/hooks/") != std::string::npos) continue;
    const bool is_forwarder =
        frame.function.starts_with("forward_") || frame.function.find("::forward_") != std::string::npos;
    if (is_own_library(frame) && is_forwarder) continue;
    if (is_own_fortran_library(frame) && !kept.empty()) continue;
    const bool is_entry_point = is_own_library(frame) && frame.function.starts_with("PMPI_");
    if (is_entry_point) {
      while (!kept.empty() && is_own_library(kept.back())) kept.pop_back();
      frame = {.function = frame.function.substr(1), .file = "", .module = frame.module, .offset = frame.offset};
    }
    kept.push_back(std::move(frame));
  }
  return kept;
}

}  // namespace

Symbolizer::Symbolizer()
    : variables_(std::make_unique<VariableFinder>()), arguments_(std::make_unique<ArgumentTracer>()) {}
Symbolizer::~Symbolizer() = default;

Module& Symbolizer::module_of(const CodeAddress& code) {
  std::unique_ptr<Module>& module = modules_[{code.module, code.version}];
  if (module && module->is_overwritten()) overwritten_modules_.push_back(std::exchange(module, nullptr));
  if (!module) module = std::make_unique<Module>(code.module, code.version);
  return *module;
}

const protocol::Variables& Symbolizer::find_variables(const protocol::FindVariables& question) {
  return variables_->find(module_of(question.address), question, sources_);
}

SourceStack Symbolizer::symbolize(const CodeStack& stack) {
  SourceStack frames;
  for (const CodeAddress& code : without_start(stack)) {
    if (code.module.starts_with(protocol::kDeclarationPrefix)) return {declaration_frame(code)};
    if (code.module.starts_with(kPythonModule)) {
      frames.push_back(python_frame(code));
      continue;
    }
    const SourceStack& found = module_of(code).frames_at(code.offset);
    // A stripped program has no symbol for main, so its stack is cut at the C library's start-up code.
    if (found.back().function.starts_with("__libc_start_")) break;
    frames.insert(frames.end(), found.begin(), found.end());
    if (frames.back().function == "main") break;
  }
  if (is_fortran_start(frames)) frames.pop_back();
  for (SourceFrame& frame : frames) {
    if (reports::is_fortran_source(frame.file)) frame.line = first_line_of_statement(sources_, frame);
  }
  frames.erase(frames.begin(), std::ranges::find_if_not(frames, is_c_library));
  while (!frames.empty() && is_c_library(frames.back())) frames.pop_back();
  return without_internals(std::move(frames));
}

SourceLocation Symbolizer::symbolize(const Location& location, bool with_surroundings) {
  SourceLocation symbolized(location.role, location.ranks, location.call, symbolize(location.stack));
  skip_containers(symbolized);
  symbolized.notes = location.notes;
  symbolized.messages = location.messages;
  sources_.add_text(symbolized.stack, with_surroundings);
  return symbolized;
}

SourceLocation Symbolizer::symbolize(const Location& location) {
  return symbolize(location, true);
}

std::vector<SourceLocation> Symbolizer::symbolize_history(const std::vector<Location>& calls) {
  std::vector<SourceLocation> symbolized;
  symbolized.reserve(calls.size());
  for (const Location& call : calls) symbolized.push_back(symbolize(call, false));
  return symbolized;
}

std::vector<SourceLocation> Symbolizer::symbolize(const std::vector<Location>& locations) {
  std::vector<SourceLocation> symbolized;
  symbolized.reserve(locations.size());
  for (const Location& location : locations) symbolized.push_back(symbolize(location));
  return symbolized;
}

reports::Finding Symbolizer::symbolize(const protocol::Finding& reported) {
  return {reported, symbolize(reported.locations), reported.ranks, reported.count, symbolize_history(reported.history)};
}

bool Symbolizer::has_ended(const protocol::ScopeEnd& question) {
  const Scope* scope = arguments_->scope(question.scope);
  if (scope == nullptr || question.stack.empty()) return false;
  const CodeAddress& own = question.stack.back();
  const std::optional<Module::CallSite> site = module_of(own).call_site(own.offset);
  std::vector<std::string> callees{question.function};
  for (const CodeAddress& code : question.stack) {
    for (const SourceFrame& frame : module_of(code).frames_at(code.offset)) callees.push_back(frame.function);
  }
  callees.pop_back();
  return site && scope->has_ended(site->address, module_of(own).frames_at(own.offset), callees);
}

bool Symbolizer::can_answer(const MonitorMessage& message) {
  return std::holds_alternative<protocol::Symbolize>(message) ||
         std::holds_alternative<protocol::FindVariables>(message) ||
         std::holds_alternative<protocol::TraceArgument>(message) ||
         std::holds_alternative<protocol::ScopeEnd>(message) ||
         std::holds_alternative<protocol::Instrumentation>(message);
}

MonitorMessage Symbolizer::answer(const MonitorMessage& message) {
  if (const auto* question = std::get_if<protocol::Symbolize>(&message))
    return protocol::Symbolized{symbolize(question->stack)};
  if (const auto* question = std::get_if<protocol::Instrumentation>(&message))
    return protocol::Instrumentation{{}, is_wholly_instrumented(module_of(question->module))};
  if (const auto* question = std::get_if<protocol::TraceArgument>(&message))
    return arguments_->trace(module_of(question->address), *question, sources_);
  if (const auto* question = std::get_if<protocol::ScopeEnd>(&message))
    return protocol::ScopeEnd{0, "", {}, has_ended(*question)};
  return find_variables(std::get<protocol::FindVariables>(message));
}

}  // namespace strictmpi::monitor
