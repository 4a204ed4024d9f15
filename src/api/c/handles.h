// Translates between the program's handles and the engine's objects. A handle is either a constant of the ABI, or an
// encoded kind and serial number. It is looked up and never dereferenced, so any value can be validated safely.
#pragma once

#include <abi.h>

#include "api/c/handle_cells.h"
#include "checks/arguments/handles.h"
#include "checks/arguments/values.h"
#include "checks/reports/reporter.h"
#include "runtime/datatypes/constructors.h"
#include "runtime/objects/handle_table.h"

namespace strictmpi::api {

struct NullHandle {
  Word value;
  const char* name;
};

const NullHandle& null_handle(Kind kind);

// The predefined objects, each at the first free slot from slot_of_constant() on. The array is filled as the library is
// loaded.
inline Object* predefined_objects[kConstantSlots];

// Returns the slot that has the constant's object, or else the free one where that belongs.
inline Object*& predefined_slot(Word word) {
  std::size_t slot = slot_of_constant(word);
  while (predefined_objects[slot] != nullptr && predefined_objects[slot]->constant() != word)
    slot = (slot + 1) % kConstantSlots;
  return predefined_objects[slot];
}

// Keyvals are plain ints, whose constants can equal those of handles.
Object* find_predefined_keyval(Word word);

inline Object* find_predefined(Word word, Kind expected) {
  if (expected == Kind::kKeyval) return find_predefined_keyval(word);
  return predefined_slot(word);
}

// Returns whatever object the value stands for, even one of another kind or one that the program has freed.
inline Object* find_object(Word word, Kind expected) {
  const std::optional<Handle> handle = decode(word);
  return handle ? handle_table(handle->kind).find(handle->serial) : find_predefined(word, expected);
}

[[noreturn]] STRICTMPI_RARE void refuse_handle(Word word, Kind expected, Name name);

// Returns null unless the value stands for a T that the program may use.
template <class T>
T* usable_object(Word word) {
  const auto serial = static_cast<std::uint32_t>(word) % (1U << Handle::kSerialBits);
  const bool is_programs = word == encode({T::kKind, serial});
  Object* found = likely(is_programs) ? handle_table(T::kKind).find(serial) : find_predefined(word, T::kKind);
  return found != nullptr && found->kind() == T::kKind && found->is_usable() ? static_cast<T*>(found) : nullptr;
}

template <class T>
T& object(auto raw, Name name) {
  T* found = usable_object<T>(to_word(raw));
  if (found == nullptr) refuse_handle(to_word(raw), T::kKind, name);
  return *found;
}

template <class T>
T* object_or_null(auto raw, Name name) {
  return to_word(raw) == null_handle(T::kKind).value ? nullptr : &object<T>(raw, name);
}

// Reports a value that is neither null nor usable, for MPI_Comm_toint, MPI_Comm_fromint and their relatives. The c2f
// and f2c functions, which share their code, accept any value.
template <class T, class Raw>
Raw convertible(Raw raw, Name name) {
  if (!std::string_view(ActiveCall::current->function().name).ends_with("int")) return raw;
  try {
    object_or_null<T>(raw, name);
  } catch (Problem& problem) {
    checks::report(std::move(problem));
  }
  return raw;
}

template <class Raw>
Raw handle_of(const Object& object) {
  return from_word<Raw>(unlikely(object.handle().serial == 0) ? object.constant() : encode(object.handle()));
}

// Returns a handle to pass by address to a callback. A Fortran callback reads its integer from the first bytes.
template <class Raw>
Raw handle_for_callback(const Object& object, bool is_fortran) {
  const Raw handle = handle_of<Raw>(object);
  return is_fortran ? from_word<Raw>(handle_to_int(handle)) : handle;
}

template <class Raw, class T>
Raw handle_or_null_of(const T* object) {
  return object != nullptr ? handle_of<Raw>(*object) : from_word<Raw>(null_handle(T::kKind).value);
}

// Returns a placeholder to raise errors on, for a call that is given the error handler of the object that it is to
// make.
Ref<ErrorTarget> null_object(Kind kind, Errhandler& errhandler);

// Gives the program a handle, which it must free.
template <class Raw>
Raw publish(std::derived_from<Object> auto& object) {
  object.publish();
  return handle_of<Raw>(object);
}

// An output argument for a handle.
template <class T, class Raw>
class HandleOut {
 public:
  explicit HandleOut(HandleCells<Raw> slot) : slot_(slot) {}

  void operator=(const Ref<T>& object) const {
    slot_.set(0, object ? publish<Word>(*object) : null_handle(T::kKind).value);
  }

  // Writes the object's handle without giving the program another reference to free.
  void refer_to(const T* object) const { slot_.set(0, handle_or_null_of<Word>(object)); }

 private:
  HandleCells<Raw> slot_;
};

template <class T, class Raw>
HandleOut<T, Raw> handle_out(Raw* slot, Name name) {
  return HandleOut<T, Raw>({slot, name});
}

// Returns the output argument for an object that the call makes. If no handle is left, the call is refused before it
// acts.
template <class T, class Raw>
HandleOut<T, Raw> new_handle(Raw* slot, Name name) {
  const HandleOut<T, Raw> out = handle_out<T>(slot, name);
  handle_table(T::kKind).make_room(T::kKind);
  return out;
}

// A handle that is passed by address, so that the call can make it null.
template <class T, class Raw>
class HandleSlot {
 public:
  HandleSlot(Raw* slot, Name name) : slot_(slot, name), object_(object<T>(slot_[0], name)) {}

  T& operator*() const { return *object_; }
  T* operator->() const { return object_.get(); }

  void clear() const { slot_.set(0, null_handle(T::kKind).value); }
  // Releases the object and clears the handle, for objects whose freeing takes no further work.
  void release() const {
    object_->release();
    clear();
  }

 private:
  HandleCells<Raw> slot_;
  Ref<T> object_;
};

enum class Predefined { kAllowed, kForbidden };

template <class T, class Raw>
HandleSlot<T, Raw> handle_to_free(Raw* slot, Predefined predefined, Name name) {
  HandleSlot<T, Raw> handle(slot, name);
  if (predefined == Predefined::kForbidden) checks::not_predefined(*handle, name);
  checks::can_be_freed(*handle, name);
  return handle;
}

enum class Commit { kNotNeeded, kNeeded };

Datatypes datatypes(const MPI_Datatype* raw, Count length, Commit commit, Name name);

inline Datatype& message_datatype(MPI_Datatype raw, Count count, const Comm& comm, Name name) {
  if (count == 0 && raw == MPI_DATATYPE_NULL) return checks::instead_of_null_datatype(comm, name);
  return checks::committed(object<Datatype>(raw, name), name);
}

// Returns empty hints for MPI_INFO_NULL.
const Hints& hints(Word raw, Name name);

// Returns the name of the object, or that of the null handle if `object` is null.
template <class T>
std::string name_of(const T* object) {
  return object != nullptr ? object->name : null_handle(T::kKind).name;
}

}  // namespace strictmpi::api
