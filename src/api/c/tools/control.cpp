#include "api/c/tools/control.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include "api/c/entry.h"
#include "runtime/datatypes/numbers.h"

namespace strictmpi::api {
namespace {

using WrittenValues = std::map<const Option*, std::string>;

std::string value_of(const Option& option) {
  const auto& written = singleton<WrittenValues>();
  if (written.contains(&option)) return written.at(&option);
  return option.initial_value() != nullptr ? option.initial_value() : "";
}

}  // namespace

ControlVariable::ControlVariable(const Option& option) : option(option) {
  const std::string placeholder = option.placeholder != nullptr ? option.placeholder : "yes|no";
  if (absl::StrContains(placeholder, '|')) choices_ = absl::StrSplit(placeholder, '|');
  // The order is reversed so that "yes" has the value 1.
  if (placeholder == "yes|no") std::ranges::reverse(choices_);
}

void ControlVariable::read(void* to) const {
  const std::string value = value_of(option);
  if (choices_.empty()) {
    StringOut(static_cast<char*>(to), kTextCapacity, "buf").write(value);
    return;
  }
  checks::refuse_if_shorter(to, 1, sizeof(int), "buf");
  auto index = static_cast<int>(std::ranges::find(choices_, absl::AsciiStrToLower(value)) - choices_.begin());
  if (bool yes = false; absl::SimpleAtob(value, &yes)) index = yes ? 1 : 0;
  store(static_cast<std::byte*>(to), index);
}

void ControlVariable::write(const void* from) const {
  if (!option.is_changeable) throw ToolError{MPI_T_ERR_CVAR_SET_NEVER};
  checks::refuse_if_shorter(from, 1, sizeof(int), "buf");
  const int index = load<int>(static_cast<const std::byte*>(from));
  const std::string& value = choices_[checks::in_range(index, 0, std::ssize(choices_) - 1, "buf", ErrorClass::kArg)];
  option.apply(process_options(), value);
  Entry::may_trace = true;
  singleton<WrittenValues>()[&option] = value;
}

}  // namespace strictmpi::api
