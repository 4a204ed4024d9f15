#pragma once

#include <abi.h>

#include "api/c/handle_cells.h"
#include "checks/arguments/handles.h"
#include "checks/arguments/values.h"
#include "runtime/datatypes/constructors.h"
#include "runtime/objects/handle_table.h"

namespace strictmpi::api {

struct NullHandle {
  Word value;
  const char* name;
};

const NullHandle& null_handle(Kind kind);

// By the slots of their constants. Filled as the library is loaded.
inline Object* predefined_objects[kConstantSlots];
// Keyvals are plain ints, whose constants can equal those of handles.
Object* find_predefined_keyval(Word word);

inline Object* find_predefined(Word word, Kind expected) {
  if (expected == Kind::kKeyval) return find_predefined_keyval(word);
  Object* predefined = predefined_objects[slot_of_constant(word)];
  return predefined != nullptr && predefined->constant() == word ? predefined : nullptr;
}

// Whatever object the value stands for, even one of another kind or one that the program has freed.
inline Object* find_object(Word word, Kind expected) {
  const std::optional<Handle> handle = decode(word);
  return handle ? handle_table(handle->kind).find(handle->serial) : find_predefined(word, expected);
}

[[noreturn]] STRICTMPI_RARE void refuse_handle(Word word, Kind expected, Name name);

// Null unless the value stands for a T that the program may use.
template <class T>
T* usable_object(Word word) {
  const auto serial = static_cast<std::uint32_t>(word) % (1U << Handle::kSerialBits);
  const bool is_programs = word == encode({T::kKind, serial});
  Object* found = is_programs ? handle_table(T::kKind).find(serial) : find_predefined(word, T::kKind);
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

template <class Raw>
Raw handle_of(const Object& object) {
  return from_word<Raw>(object.handle().serial == 0 ? object.constant() : encode(object.handle()));
}

template <class Raw, class T>
Raw handle_or_null_of(const T* object) {
  return object != nullptr ? handle_of<Raw>(*object) : from_word<Raw>(null_handle(T::kKind).value);
}

// What the errors of a call are raised on that is given the handler of the object which it is to make.
Ref<ErrorTarget> null_object(Kind kind, Errhandler& errhandler);

// Gives the program a handle, which it must free.
template <class Raw>
Raw publish(Object& object) {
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

  // The program gains no handle that it would have to free.
  void refer_to(const T* object) const { slot_.set(0, handle_or_null_of<Word>(object)); }

 private:
  HandleCells<Raw> slot_;
};

template <class T, class Raw>
HandleOut<T, Raw> handle_out(Raw* slot, Name name) {
  return HandleOut<T, Raw>({slot, 1, name});
}

// One for a handle to an object that the call makes. If no handle is left, the call is refused before it acts.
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
  HandleSlot(Raw* slot, Name name) : slot_(slot, 1, name), object_(object<T>(slot_[0], name)) {}

  T& operator*() const { return *object_; }
  T* operator->() const { return object_.get(); }

  void clear() const { slot_.set(0, null_handle(T::kKind).value); }
  // Frees an object that needs nothing more than that.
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

// None for MPI_INFO_NULL.
const Hints& hints(Word raw, Name name);

// The name of an object, or of the null handle that stands in its place.
template <class T>
std::string name_of(const T* object) {
  return object != nullptr ? object->name : null_handle(T::kKind).name;
}

}  // namespace strictmpi::api
