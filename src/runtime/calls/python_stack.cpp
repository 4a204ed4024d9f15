#include "runtime/calls/python_stack.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>
#include <absl/container/node_hash_set.h>
#include <absl/strings/str_cat.h>
#include <dlfcn.h>

#include <filesystem>
#include <mutex>

#include "runtime/base/excusing_leaks.h"
#include "runtime/base/immortal.h"

namespace strictmpi {
namespace {

constexpr std::size_t kMostPythonFrames = 32;

struct PyObject;

// Only public functions of the interpreter are used, since the layout of its frames changes with each version.
template <class Signature>
class PythonFunction {
 public:
  explicit PythonFunction(const char* name) : address(reinterpret_cast<Signature*>(dlsym(RTLD_DEFAULT, name))) {}

  auto operator()(auto... arguments) const { return address(arguments...); }

  Signature* const address;
};

struct Python {
  PythonFunction<int()> is_initialized{"Py_IsInitialized"};
  PythonFunction<void*()> thread_state{"PyGILState_GetThisThreadState"};
  PythonFunction<int()> lock{"PyGILState_Ensure"};
  PythonFunction<void(int)> unlock{"PyGILState_Release"};
  PythonFunction<int()> stop_collecting{"PyGC_Disable"};
  PythonFunction<int()> resume_collecting{"PyGC_Enable"};
  PythonFunction<void(PyObject**, PyObject**, PyObject**)> take_exception{"PyErr_Fetch"};
  PythonFunction<void(PyObject*, PyObject*, PyObject*)> restore_exception{"PyErr_Restore"};
  PythonFunction<PyObject*(void*)> innermost_frame{"PyThreadState_GetFrame"};
  PythonFunction<PyObject*(PyObject*)> caller_of{"PyFrame_GetBack"};
  PythonFunction<PyObject*(PyObject*)> code_of{"PyFrame_GetCode"};
  PythonFunction<int(PyObject*)> line_of{"PyFrame_GetLineNumber"};
  PythonFunction<PyObject*(PyObject*, const char*)> attribute{"PyObject_GetAttrString"};
  PythonFunction<const char*(PyObject*)> as_text{"PyUnicode_AsUTF8"};
  PythonFunction<void(PyObject*)> release{"Py_DecRef"};
};

// While it lasts, frames can be read without the program noticing.
class InterpreterVisit {
 public:
  explicit InterpreterVisit(const Python& python) : python_(python), lock_(python.lock()) {
    // Frame objects are made on demand, and a collection would run finalizers in the middle of an MPI call.
    was_collecting_ = python.stop_collecting.address != nullptr && python.stop_collecting() != 0;
    python.take_exception(&exception_[0], &exception_[1], &exception_[2]);
  }
  InterpreterVisit(const InterpreterVisit&) = delete;
  ~InterpreterVisit() {
    python_.restore_exception(exception_[0], exception_[1], exception_[2]);
    if (was_collecting_) python_.resume_collecting();
    python_.unlock(lock_);
  }

 private:
  const Python& python_;
  int lock_;
  bool was_collecting_;
  PyObject* exception_[3] = {};
};

class PythonStacks {
 public:
  const PythonStack* read() {
    if (python.is_initialized() == 0 || python.thread_state() == nullptr) return nullptr;
    const InterpreterVisit visit(python);
    // An interpreter can be built without its lock.
    const std::lock_guard lock(mutex_);
    latest_.clear();
    PyObject* frame = python.innermost_frame(python.thread_state());
    while (frame != nullptr && latest_.size() < kMostPythonFrames) {
      latest_.push_back({module_of(frame), std::max(python.line_of(frame), 0)});
      python.release(std::exchange(frame, python.caller_of(frame)));
    }
    python.release(frame);
    return latest_.empty() ? nullptr : &*stacks_.insert(latest_).first;
  }

  const Python python{};

 private:
  std::string text_of(PyObject* code, const char* attribute) const {
    PyObject* value = python.attribute(code, attribute);
    const char* characters = value != nullptr ? python.as_text(value) : nullptr;
    std::string text = characters != nullptr ? characters : "";
    python.release(value);
    return text;
  }

  const std::string* module_of(PyObject* frame) {
    PyObject* code = python.code_of(frame);
    auto [known, is_new] = modules_.try_emplace(code);
    if (!is_new) {
      python.release(code);
      return &known->second;
    }
    // The reference is kept, so that no other code gets this address. Frozen modules have names like "<frozen os>".
    const std::string file = text_of(code, "co_filename");
    std::error_code error;
    const std::string path =
        file.starts_with('<') ? file : std::filesystem::absolute(file, error).lexically_normal().string();
    known->second = absl::StrCat(std::string(kPythonModule), text_of(code, "co_name"), "\n", path);
    return &known->second;
  }

  std::mutex mutex_;
  PythonStack latest_;
  absl::node_hash_map<PyObject*, std::string> modules_;
  absl::node_hash_set<PythonStack> stacks_;
};

[[gnu::constructor]] void look_for_python() {
  const ExcusingLeaks of_the_loaders_error;
  is_in_python = dlsym(RTLD_DEFAULT, "PyFrame_GetBack") != nullptr;
}

}  // namespace

const PythonStack* read_python_stack() {
  return immortal<PythonStacks>().read();
}

[[gnu::noinline]] StackId joined_stack(const PythonStack& python, StackId native) {
  auto& joined = immortal<absl::flat_hash_map<std::pair<const PythonStack*, StackId>, StackId>>();
  auto [known, is_new] = joined.try_emplace({&python, native});
  if (!is_new) return known->second;

  const auto in_interpreter = reinterpret_cast<Address>(immortal<PythonStacks>().python.caller_of.address);
  const std::span<const PinnedAddress> frames = pinned_addresses(native);
  std::vector<PinnedAddress> all = python;
  all.insert(all.end(), frames.begin(), std::ranges::find(frames, pin(in_interpreter).module, &PinnedAddress::module));
  return known->second = intern_stack(std::move(all));
}

}  // namespace strictmpi
