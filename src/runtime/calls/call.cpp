#include "runtime/calls/call.h"

#include <absl/strings/str_cat.h>

namespace strictmpi {
namespace {

std::string describe_call(const Call& call, bool with_results) {
  const Function& function = *call.site.function;
  if (!call.has_arguments) return function.name;

  std::string text = absl::StrCat(function.name, "(");
  for (std::size_t index = 0; index < function.parameters.size(); ++index) {
    const Parameter& parameter = function.parameters[index];
    const Word argument = call.arguments[index];
    if (index > 0) text += ", ";
    if (with_results && parameter.print_result != nullptr && argument != 0) {
      absl::StrAppend(&text, "*", parameter.name, "=", parameter.print_result(argument));
    } else {
      absl::StrAppend(&text, parameter.name, "=", parameter.print(argument));
    }
  }
  return text + ")";
}

}  // namespace

[[gnu::noinline]] STRICTMPI_HOT void ActiveCall::capture() {
  path_ = capture_path(frame_);
  call_.site.stack = path_->stack;
  if (has_python_) add_python_frames();
}

[[gnu::noinline]] void ActiveCall::add_python_frames() {
  if (python_ == nullptr && holds_interpreter_lock()) python_ = read_python_stack();
  if (python_ != nullptr) call_.site.stack = joined_stack(*python_, path_->stack);
}

std::string Call::describe() const {
  return describe_call(*this, false);
}

std::string Call::describe_results() const {
  return describe_call(*this, true);
}

}  // namespace strictmpi
