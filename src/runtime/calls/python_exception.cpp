#include "runtime/calls/python_exception.h"

#include <execinfo.h>

#include <array>
#include <atomic>
#include <cstring>

#include "runtime/base/no_destructor.h"
#include "runtime/calls/python_api.h"

namespace strictmpi {
namespace {

constexpr std::size_t kLongestExceptionText = 200;

constinit std::atomic<const UncaughtException*> saved_exception = nullptr;

// A program that embeds Python can print an exception and go on.
bool is_under_pythons_main() {
  auto is_main = [](void* address) {
    Dl_info symbol{};
    if (dladdr(address, &symbol) == 0 || symbol.dli_sname == nullptr) return false;
    const std::string_view name = symbol.dli_sname;
    return name == "Py_RunMain" || name == "Py_BytesMain" || name == "Py_Main";
  };
  std::array<void*, 64> addresses{};
  const int depth = backtrace(addresses.data(), addresses.size());
  return std::any_of(addresses.begin(), addresses.begin() + depth, is_main);
}

// So can an extension module, while Python's frames wait for it, and the interactive interpreter.
bool ends_the_program(const Python& python) {
  PyObject* const frame = python.innermost_frame(python.thread_state());
  python.release(frame);
  PyObject* const flags = python.sys_attribute("flags");
  const bool is_interactive = python.sys_attribute("ps1") != nullptr || flags == nullptr ||
                              python.take_number(python.attribute(flags, "inspect")) != 0;
  return frame == nullptr && !is_interactive && is_under_pythons_main();
}

// The event's arguments are the program's hook, and the exception's type, value and traceback.
void save_exception(const Python& python, PyObject* arguments) {
  const InterpreterScope scope(python);
  std::string text = python.take_text(python.attribute(python.tuple_item(arguments, 1), "__name__"));
  if (text == "KeyboardInterrupt" || !ends_the_program(python)) return;
  const std::string message = python.take_text(python.to_string(python.tuple_item(arguments, 2)));
  if (!message.empty()) text += ": " + message.substr(0, std::min(message.find('\n'), kLongestExceptionText));
  saved_exception = new UncaughtException{text, read_traceback(python.tuple_item(arguments, 3))};
}

int on_audit_event(const char* event, PyObject* arguments, void* expect) {
  const auto& python = singleton<Python>();
  if (std::strcmp(event, "sys.excepthook") == 0) save_exception(python, arguments);
  if (std::strcmp(event, "strictmpi.expect") != 0) return 0;
  PyObject* const first = python.tuple_item(arguments, 0);
  const char* id = first != nullptr ? python.as_text(first) : nullptr;
  // Python then raises the error that says what is wrong with the arguments.
  if (id == nullptr) return -1;
  reinterpret_cast<void (*)(const char*)>(expect)(id);
  return 0;
}

}  // namespace

void watch_python_events(void (*expect)(const char* id)) {
  if (!is_in_python) return;
  const auto& python = singleton<Python>();
  if (python.is_initialized() == 0 || python.thread_state() == nullptr) return;
  const InterpreterScope scope(python);
  python.add_audit_hook(on_audit_event, reinterpret_cast<void*>(expect));
}

const UncaughtException* uncaught_exception() {
  return saved_exception;
}

}  // namespace strictmpi
