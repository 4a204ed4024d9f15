#include "runtime/calls/python_stack.h"

#include <absl/strings/str_cat.h>
#include <dlfcn.h>

#include <filesystem>
#include <future>
#include <mutex>
#include <thread>

#include "runtime/base/hash_tables.h"
#include "runtime/base/leak_sanitizer.h"
#include "runtime/base/no_destructor.h"
#include "runtime/calls/python_api.h"
#include "runtime/config/timeouts.h"

namespace strictmpi {
namespace {

constexpr std::size_t kMostPythonFrames = 32;

class PythonStacks {
 public:
  const PythonStack* read() {
    if (python.is_initialized() == 0 || python.thread_state() == nullptr) return nullptr;
    const InterpreterScope scope(python);
    return read_thread(python.thread_state());
  }

  const PythonStack* read_main_thread() {
    const InterpreterScope scope(python);
    void* oldest = python.first_thread_state(python.main_interpreter());
    while (void* older = python.next_thread_state(oldest)) oldest = older;
    return read_thread(oldest);
  }

  // The GIL must be held.
  const PythonStack* read_thread(void* thread_state) {
    // An interpreter can be built without the GIL.
    const std::lock_guard lock(mutex_);
    latest_.clear();
    PyObject* frame = python.innermost_frame(thread_state);
    while (frame != nullptr && latest_.size() < kMostPythonFrames) {
      latest_.push_back(place_of_frame(frame));
      python.release(std::exchange(frame, python.caller_of(frame)));
    }
    python.release(frame);
    return latest_.empty() ? nullptr : &*stacks_.insert(latest_).first;
  }

  // A traceback leads from the outermost frame inwards, and ends in None, which has no frame.
  PythonStack read(PyObject* traceback) {
    const std::lock_guard lock(mutex_);
    PythonStack stack;
    for (PyObject* frame = nullptr; (frame = python.attribute(traceback, "tb_frame")) != nullptr;) {
      stack.push_back({module_of(frame), python.take_number(python.attribute(traceback, "tb_lineno"))});
      python.release(frame);
      // The entry before it keeps the next one alive.
      traceback = python.attribute(traceback, "tb_next");
      python.release(traceback);
    }
    python.clear_exception();
    std::ranges::reverse(stack);
    stack.resize(std::min(stack.size(), kMostPythonFrames));
    return stack;
  }

  const Python python{};

 private:
  std::string text_of(PyObject* code, const char* attribute) const {
    return python.take_text(python.attribute(code, attribute));
  }

  // Line numbers are cached, since the interpreter finds one by decoding its function's table from the start.
  PinnedAddress place_of_frame(PyObject* frame) {
    const ModuleFile* module = module_of(frame);
    if (python.instruction_of.address == nullptr) return {module, std::max(python.line_of(frame), 0)};
    const auto [line, is_new] = lines_.try_emplace({module, python.instruction_of(frame)});
    if (is_new) line->second = std::max(python.line_of(frame), 0);
    return {module, line->second};
  }

  const ModuleFile* module_of(PyObject* frame) {
    PyObject* code = python.code_of(frame);
    auto [known, is_new] = modules_.try_emplace(code);
    if (!is_new) {
      python.release(code);
      return &known->second;
    }
    // The reference is kept, so that no other code object gets this address. Frozen modules have names like "<frozen
    // os>".
    const std::string file = text_of(code, "co_filename");
    std::error_code error;
    const std::string path =
        file.starts_with('<') ? file : std::filesystem::absolute(file, error).lexically_normal().string();
    known->second.path = absl::StrCat(std::string(kPythonModule), text_of(code, "co_name"), "\n", path);
    return &known->second;
  }

  std::mutex mutex_;
  PythonStack latest_;
  HashMap<PyObject*, ModuleFile> modules_;
  HashMap<std::pair<const ModuleFile*, int>, int> lines_;
  HashSet<PythonStack> stacks_;
};

[[gnu::constructor]] void look_for_python() {
  // A dlsym that fails allocates an error message.
  const ScopedLeakCheckDisabler ignore_leaks;
  is_in_python = dlsym(RTLD_DEFAULT, "PyFrame_GetBack") != nullptr;
}

}  // namespace

[[gnu::noinline]] bool holds_interpreter_lock() {
  const Python& python = singleton<PythonStacks>().python;
  const void* const running = python.running_thread_state.address != nullptr ? python.running_thread_state() : nullptr;
  return running != nullptr && running == python.thread_state();
}

[[gnu::noinline]] const PythonStack* read_python_stack() {
  return singleton<PythonStacks>().read();
}

// A thread of its own waits for the GIL, perhaps for ever, so there is only one such thread at a time.
const PythonStack* read_main_python_stack() {
  static auto& reading = *new std::future<const PythonStack*>();
  const bool is_still_waiting = reading.valid() && reading.wait_for(Clock::duration()) != std::future_status::ready;
  if (!is_in_python || is_still_waiting || singleton<PythonStacks>().python.is_initialized() == 0) return nullptr;
  std::promise<const PythonStack*> result;
  reading = result.get_future();
  std::thread([promise = std::move(result)]() mutable {
    promise.set_value(singleton<PythonStacks>().read_main_thread());
  }).detach();
  return reading.wait_for(timeout::kInterpreterLock) == std::future_status::ready ? reading.get() : nullptr;
}

PythonStack read_traceback(PyObject* traceback) {
  return singleton<PythonStacks>().read(traceback);
}

[[gnu::noinline]] StackId joined_stack(const PythonStack& python, StackId native) {
  auto& joined = singleton<HashMap<std::pair<const PythonStack*, StackId>, StackId>>();
  auto [known, is_new] = joined.try_emplace({&python, native});
  if (!is_new) return known->second;

  static const ModuleFile* const interpreter =
      pin(reinterpret_cast<Address>(singleton<PythonStacks>().python.caller_of.address)).module;
  const std::span<const PinnedAddress> frames = pinned_addresses(native);
  std::vector<PinnedAddress> all = python;
  all.insert(all.end(), frames.begin(), std::ranges::find(frames, interpreter, &PinnedAddress::module));
  return known->second = intern_stack(all);
}

}  // namespace strictmpi
