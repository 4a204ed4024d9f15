// The functions of CPython that the library uses. They are looked up at run time, so it does not link against Python.
#pragma once

#include <dlfcn.h>

#include <algorithm>
#include <map>
#include <string>

namespace strictmpi {

struct PyObject;

// Py_buffer, which is part of Python's stable ABI.
struct PyBuffer {
  static constexpr int kFormat = 0x4;
  static constexpr int kAnyContiguous = 0x98;

  void* data;
  PyObject* exporter;
  std::ptrdiff_t bytes;
  std::ptrdiff_t item_bytes;
  int is_read_only;
  int dimensions;
  const char* format;
  void* rest[4];
};

// Only public functions of the interpreter are used, since the layout of its frames changes with each version.
template <class Signature>
class PythonFunction {
 public:
  explicit PythonFunction(const char* name) : address(find(name)) {}
  PythonFunction(const char* name, const char* older_name) : address(find(name) ? find(name) : find(older_name)) {}

  auto operator()(auto... arguments) const { return address(arguments...); }

  Signature* const address;

 private:
  static Signature* find(const char* name) { return reinterpret_cast<Signature*>(dlsym(RTLD_DEFAULT, name)); }
};

struct Python {
  PythonFunction<int()> is_initialized{"Py_IsInitialized"};
  PythonFunction<void*()> thread_state{"PyGILState_GetThisThreadState"};
  // Python 3.13 made this function public, under the first name.
  PythonFunction<void*()> running_thread_state{"PyThreadState_GetUnchecked", "_PyThreadState_UncheckedGet"};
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
  // PyFrame_GetLasti exists from Python 3.11 on.
  PythonFunction<int(PyObject*)> instruction_of{"PyFrame_GetLasti"};
  PythonFunction<PyObject*(PyObject*, const char*)> attribute{"PyObject_GetAttrString"};
  PythonFunction<const char*(PyObject*)> as_text{"PyUnicode_AsUTF8"};
  PythonFunction<long(PyObject*)> as_number{"PyLong_AsLong"};
  PythonFunction<PyObject*(PyObject*)> to_string{"PyObject_Str"};
  PythonFunction<PyObject*(PyObject*, std::ptrdiff_t)> tuple_item{"PyTuple_GetItem"};
  PythonFunction<PyObject*(const char*)> sys_attribute{"PySys_GetObject"};
  PythonFunction<int(int (*)(const char*, PyObject*, void*), void*)> add_audit_hook{"PySys_AddAuditHook"};
  PythonFunction<int(PyObject*, PyBuffer*, int)> get_buffer{"PyObject_GetBuffer"};
  PythonFunction<void(PyBuffer*)> release_buffer{"PyBuffer_Release"};
  PythonFunction<PyObject*(PyObject*)> type_of{"PyObject_Type"};
  PythonFunction<void*()> main_interpreter{"PyInterpreterState_Main"};
  // The list of thread states ends with the oldest.
  PythonFunction<void*(void*)> first_thread_state{"PyInterpreterState_ThreadHead"};
  PythonFunction<void*(void*)> next_thread_state{"PyThreadState_Next"};
  PythonFunction<void()> clear_exception{"PyErr_Clear"};
  PythonFunction<void(PyObject*)> release{"Py_DecRef"};

  // Returns a name such as "numpy.ndarray". Types are kept alive, so that their names can be cached. The GIL guards
  // them.
  const std::string& type_name_of(PyObject* object) const {
    PyObject* const type = type_of(object);
    const auto [known, is_new] = type_names.try_emplace(type);
    if (!is_new) release(type);
    if (is_new) known->second = take_text(attribute(type, "__module__")) + "." + take_text(attribute(type, "__name__"));
    return known->second;
  }
  mutable std::map<PyObject*, std::string> type_names;

  // Both functions release the object, which can be null. What cannot be read is empty or zero.
  std::string take_text(PyObject* object) const {
    const char* characters = object != nullptr ? as_text(object) : nullptr;
    if (characters == nullptr) clear_exception();
    std::string text = characters != nullptr ? characters : "";
    release(object);
    return text;
  }

  long take_number(PyObject* object) const {
    const long number = object != nullptr ? std::max(as_number(object), 0L) : 0;
    clear_exception();
    release(object);
    return number;
  }
};

// Holds the GIL, and saves the interpreter's state so that frames can be read without the program noticing.
class InterpreterScope {
 public:
  explicit InterpreterScope(const Python& python) : python_(python), lock_(python.lock()) {
    // Frame objects are made on demand, and a collection would run finalizers in the middle of an MPI call.
    was_collecting_ = python.stop_collecting.address != nullptr && python.stop_collecting() != 0;
    python.take_exception(&exception_[0], &exception_[1], &exception_[2]);
  }
  InterpreterScope(const InterpreterScope&) = delete;
  ~InterpreterScope() {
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

}  // namespace strictmpi
