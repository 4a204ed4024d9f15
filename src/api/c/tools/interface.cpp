#include "api/c/tools/interface.h"

#include <numeric>

#include "api/c/tools/performance.h"
#include "checks/lifetimes/leaks.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/config/options.h"

namespace strictmpi::api {

void require_tools_initialized() {
  if (!checks::tool_initializations().empty()) return checks::thread_may_call_tools();
  checks::report(problem::ToolNotInitialized{current_function()});
  throw ToolError{MPI_T_ERR_NOT_INITIALIZED};
}

void initialize_tools(ThreadLevel level) {
  checks::tool_initializations().push_back({level});
}

void finalize_tools() {
  checks::tool_initializations().pop_back();
  if (!checks::tool_initializations().empty()) return;
  const std::vector<Object*> listed = handle_table(Kind::kTool).objects();
  for (const Ref<Object>& object : std::vector<Ref<Object>>(listed.begin(), listed.end())) {
    if (!object->is_held() || object->is_predefined()) continue;
    // A performance variable's handle is not reported as a leak of its own, since it belongs to its session.
    if (dynamic_cast<PerformanceHandle*>(object.get()) == nullptr) checks::report_leak(*object);
    object->release();
  }
}

void refuse_tool_handle(Word word, const char* type, int code, Name name) {
  checks::report(problem::ToolHandle{name.text(), hexadecimal(word), type});
  throw ToolError{code};
}

Count tool_index(int raw, Count size, int code) {
  if (raw >= 0 && raw < size) return raw;
  if (process_options().is_pedantic) checks::report(problem::ToolIndex{size, raw});
  throw ToolError{code};
}

ToolText::ToolText(char* characters, int* length, Name name) : characters_(characters), length_(length) {
  if (length != nullptr) checks::pointer(length, name);
}

void ToolText::operator=(std::string_view text) const {
  if (length_ == nullptr) return;
  const bool has_room = characters_ != nullptr && *length_ > 0;
  *length_ =
      static_cast<int>(has_room ? StringOut(characters_, *length_, "name or desc").write(text) : text.size()) + 1;
}

MPI_T_enum enumeration(const std::string& name, const std::vector<std::string>& items) {
  Ref<Enumeration>& known = singleton<std::map<std::string, Ref<Enumeration>>>()[name];
  if (!known) {
    known = make_ref<Enumeration>(name, items);
    known->make_permanent();
  }
  return handle_of<MPI_T_enum>(*known);
}

Count ToolCategory::size_of(Content asked) const {
  if (asked != content) return 0;
  if (content == kControlVariables) return std::ssize(option_table());
  return content == kEvents ? std::ssize(catalogue()) : std::ssize(kCounters);
}

Ranks ToolCategory::indices_of(Content asked) const {
  Ranks indices(size_of(asked));
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

}  // namespace strictmpi::api
