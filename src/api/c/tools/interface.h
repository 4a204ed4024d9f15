// What all parts of the tool information interface (MPI_T) share: initialization, handles, strings, enumerations and
// categories. A function of MPI_T fails by throwing ToolError, and invokes no error handler.
#pragma once

#include "api/c/arguments.h"
#include "api/c/entry.h"
#include "api/c/handles.h"
#include "checks/state/tools.h"

namespace strictmpi::api {

// Reports a finding and throws ToolError unless MPI_T is initialized.

void require_tools_initialized();
void initialize_tools(ThreadLevel level);
// The call that matches the first initialization frees all handles, and reports those that the program has not freed.
void finalize_tools();

class ToolObject : public Object {
 public:
  static constexpr Kind kKind = Kind::kTool;

  ToolObject() : Object(kKind) {}
};

[[noreturn]] void refuse_tool_handle(Word word, const char* type, int code, Name name);

template <class T>
T& tool_object(auto raw, Name name) {
  auto* found = dynamic_cast<T*>(find_object(to_word(raw), Kind::kTool));
  if (found == nullptr || !found->is_usable()) refuse_tool_handle(to_word(raw), T::kTypeName, T::kError, name);
  return *found;
}

// Tools try indices and names to see what exists, so an unknown one gives an error code but no finding.
Count tool_index(int raw, Count size, int code = MPI_T_ERR_INVALID_INDEX);

template <class Items>
Count index_of_name(const Items& items, std::string_view name, auto name_of_item) {
  const auto found = std::ranges::find(items, name, name_of_item);
  if (found == std::ranges::end(items)) throw ToolError{MPI_T_ERR_INVALID_NAME};
  return found - std::ranges::begin(items);
}

// An output argument for a string and its length. If the program gives no room, the length is set to the room that is
// needed.
class ToolText {
 public:
  ToolText(char* characters, int* length, Name name);

  void operator=(std::string_view text) const;

 private:
  char* characters_;
  int* length_;
};

class Enumeration : public ToolObject {
 public:
  static constexpr const char* kTypeName = "MPI_T_enum";
  static constexpr int kError = MPI_T_ERR_INVALID_HANDLE;

  Enumeration(std::string name, std::vector<std::string> items) : name(std::move(name)), items(std::move(items)) {}

  const std::string name;
  // An item's value is its index.
  const std::vector<std::string> items;
};

// Returns a permanent handle, which is always the same for the same name.
MPI_T_enum enumeration(const std::string& name, const std::vector<std::string>& items);

struct ToolCategory {
  enum Content { kControlVariables, kPerformanceVariables, kEvents, kCategories };

  // A category holds all the variables or events of its own Content, and nothing else.
  Count size_of(Content asked) const;
  Ranks indices_of(Content asked) const;

  const char* name;
  const char* description;
  Content content;
};

inline constexpr ToolCategory kToolCategories[] = {
    {"options", "The options of StrictMPI.", ToolCategory::kControlVariables},
    {"counters", "What this process has done so far.", ToolCategory::kPerformanceVariables},
    {"findings", "The mistakes that this process finds.", ToolCategory::kEvents}};

}  // namespace strictmpi::api
