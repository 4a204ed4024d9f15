#include "checks/placement/python_arrays.h"

#include <absl/strings/str_cat.h>

#include <map>
#include <mutex>

#include "checks/memory/imports.h"
#include "runtime/base/no_destructor.h"
#include "runtime/calls/python_api.h"

namespace strictmpi::checks {
namespace {

struct ExportedArray {
  // The view is null once it has been released.
  const PyBuffer* view;
  Address start;
  PythonArray array;
};

// A call has at most three buffers, and mpi4py gets each only once.
[[gnu::tls_model("initial-exec")]] thread_local std::array<ExportedArray, 3> latest_exports{};

struct ElementTables {
  std::mutex mutex;
  std::map<std::pair<protocol::Type::Form, Count>, protocol::Variables> by_number;
};

// The formats are those of Python's struct module. Bytes can hold anything, and so can the integers that stand in for
// 16-bit floats.
const protocol::Variables* table_for(std::string_view format, Count bytes) {
  using enum protocol::Type::Form;
  if (format.starts_with('@') || format.starts_with('=') || format.starts_with('<')) format.remove_prefix(1);
  const bool is_complex = format.starts_with('Z');
  if (format.size() != (is_complex ? 2 : 1)) return nullptr;
  auto is_one_of = [&](std::string_view codes) { return codes.find(format.back()) != codes.npos; };
  if (!is_one_of("hilqnHILQNfdg")) return nullptr;
  const protocol::Type::Form form = is_one_of("fdg") ? kFloat : is_one_of("hilqn") ? kSigned : kUnsigned;
  if (is_complex) bytes /= 2;

  auto& tables = singleton<ElementTables>();
  const std::lock_guard lock(tables.mutex);
  const auto [table, is_new] = tables.by_number.try_emplace({form, bytes});
  const char* kind = form == kFloat ? "float" : form == kSigned ? "int" : "uint";
  if (is_new) table->second.types = {{form, absl::StrCat(kind, 8 * bytes), bytes}};
  return &table->second;
}

// A NumPy array names the one that it is a slice of as its base.
Interval memory_of_owner(const Python& python, PyObject* object, Interval own) {
  const std::string_view type = python.type_name_of(object);
  if (type == "builtins.bytearray" || type == "array.array") return own;
  PyObject* const base = type == "numpy.ndarray" ? python.attribute(object, "base") : nullptr;
  // The array keeps its base alive.
  python.release(base);
  if (base == nullptr || python.type_name_of(base) == "builtins.NoneType") return base != nullptr ? own : Interval();
  PyBuffer view{};
  if (python.get_buffer(base, &view, PyBuffer::kAnyContiguous) != 0) return {};
  const Interval whole{address_of(view.data), address_of(view.data) + view.bytes};
  python.release_buffer(&view);
  return memory_of_owner(python, base, whole);
}

PythonArray describe_array(const Python& python, PyObject* object, const PyBuffer& given) {
  PythonArray array{nullptr,
                    memory_of_owner(python, object, {address_of(given.data), address_of(given.data) + given.bytes})};
  PyBuffer view{};
  const bool is_array = python.type_name_of(object) == "numpy.ndarray" || python.type_name_of(object) == "array.array";
  if (is_array && python.get_buffer(object, &view, PyBuffer::kAnyContiguous | PyBuffer::kFormat) == 0) {
    array.table = table_for(view.format, view.item_bytes);
    python.release_buffer(&view);
  }
  python.clear_exception();
  return array;
}

int forward_get_buffer(PyObject* object, PyBuffer* view, int flags) {
  const auto& python = singleton<Python>();
  if (python.get_buffer(object, view, flags) != 0) return -1;
  std::shift_right(latest_exports.begin(), latest_exports.end(), 1);
  latest_exports[0] = {view, address_of(view->data), describe_array(python, object, *view)};
  return 0;
}

void forward_release_buffer(PyBuffer* view) {
  for (ExportedArray& exported : latest_exports) {
    if (exported.view == view) exported.view = nullptr;
  }
  singleton<Python>().release_buffer(view);
}

}  // namespace

void watch_python_arrays() {
  for (const auto& [module, address] : is_in_python ? loaded_modules() : std::vector<LoadedName>()) {
    if (module.find("/mpi4py/MPI.") == std::string::npos) continue;
    replace_imports(module, [](std::string_view name, Address /*bound*/) {
      if (name == "PyObject_GetBuffer") return reinterpret_cast<Address>(forward_get_buffer);
      return name == "PyBuffer_Release" ? reinterpret_cast<Address>(forward_release_buffer) : 0;
    });
  }
}

std::optional<PythonArray> python_array_at(Address pointer) {
  for (const ExportedArray& exported : latest_exports) {
    if (exported.view != nullptr && exported.start == pointer) return exported.array;
  }
  return std::nullopt;
}

}  // namespace strictmpi::checks
