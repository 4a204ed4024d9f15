#include "monitor/symbolizer.h"

#include <algorithm>
#include <filesystem>

#include "generated/catalogue.h"
#include "monitor/debug_info/variable_finder.h"
#include "monitor/fortran_statements.h"
#include "reports/source_text.h"

namespace strictmpi::monitor {
namespace {

constexpr std::string_view kMemoryRoles[] = {role::kAllocated, role::kFreed, role::kRead, role::kWritten};

bool is_in_c_library(const std::string& path) {
  const std::string module = std::filesystem::path(path).filename();
  return module.starts_with("libc.so") || module == "libstrictmpi_heap.so";
}

bool is_c_library(const SourceFrame& frame) {
  return is_in_c_library(frame.module) || frame.function == "_start";
}

// A stack ends in the C library, or in the code that calls that to run main. None of it is shown, and its debug
// information, where that is installed, takes long to unpack.
std::span<const CodeAddress> without_start(std::span<const CodeAddress> stack) {
  auto ends_in_c_library = [&stack](std::size_t from_end) {
    return stack.size() > from_end && is_in_c_library(stack[stack.size() - 1 - from_end].module);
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

// What a container does with memory is told at the line that uses the container.
void skip_containers(SourceLocation& location) {
  const bool is_about_memory =
      std::ranges::count(kMemoryRoles, location.role) > 0 && !location.call.starts_with("MPI_");
  const auto programs = std::ranges::find_if_not(location.stack, is_cxx_library);
  if (is_about_memory && programs != location.stack.end()) location.stack.erase(location.stack.begin(), programs);
}

bool is_own_library(const SourceFrame& frame) {
  const std::string module = std::filesystem::path(frame.module).filename();
  return module.starts_with("libmpi_abi.so") || module == "libstrictmpi_mpich.so";
}

bool is_own_fortran_library(const SourceFrame& frame) {
  const std::string module = std::filesystem::path(frame.module).filename();
  return module.starts_with("libmpifort_abi.so") || module == "libstrictmpi_mpichfort.so";
}

SourceFrame python_frame(const CodeAddress& code) {
  const std::size_t newline = code.module.find('\n');
  const std::string file = code.module.substr(newline + 1);
  return {.function = code.module.substr(kPythonModule.size(), newline - kPythonModule.size()),
          .file = file,
          .line = static_cast<int>(code.offset),
          .module = file};
}

// gfortran writes a main() that calls the main program.
bool is_fortran_start(const SourceStack& frames) {
  return frames.size() > 1 && frames.back().function == "main" && reports::is_fortran_source(frames.back().file);
}

// Of the library's frames round a callback, or in a rank that is looked at from outside, only the entry point matters.
SourceStack without_internals(SourceStack frames) {
  SourceStack kept;
  for (SourceFrame& frame : frames) {
    if (frame.file.find("/src/interposers/hooks/") != std::string::npos) continue;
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

Symbolizer::Symbolizer() : variables_(std::make_unique<VariableFinder>()) {}
Symbolizer::~Symbolizer() = default;

Module& Symbolizer::module_at(const std::string& path) {
  std::unique_ptr<Module>& module = modules_[path];
  if (!module) module = std::make_unique<Module>(path);
  return *module;
}

const notice::Variables& Symbolizer::find_variables(const notice::FindVariables& question) {
  return variables_->find(module_at(question.address.module), question, sources_);
}

SourceStack Symbolizer::symbolize(const CodeStack& stack) {
  SourceStack frames;
  for (const CodeAddress& code : without_start(stack)) {
    if (code.module == notice::kDeclarations) return {variables_->declaration(code.offset)};
    if (code.module.starts_with(kPythonModule)) {
      frames.push_back(python_frame(code));
      continue;
    }
    const SourceStack& found = module_at(code.module).frames_at(code.offset);
    // That is where a stripped program begins.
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

reports::Finding Symbolizer::symbolize(const notice::Finding& told) {
  return {told, symbolize(told.locations), told.ranks, told.count, symbolize_history(told.history)};
}

std::optional<Notice> Symbolizer::answer(const Notice& notice) {
  if (const auto* question = std::get_if<notice::Symbolize>(&notice))
    return notice::Symbolized{symbolize(question->stack)};
  if (const auto* question = std::get_if<notice::FindVariables>(&notice)) return find_variables(*question);
  return std::nullopt;
}

}  // namespace strictmpi::monitor
