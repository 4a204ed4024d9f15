// The base class of MPI objects, and their handles. An object has two counts: references, which keep it alive, and the
// handles that the program holds, which keep it usable. All the program's handles together own one reference.
#pragma once

#include <cstdint>
#include <string>

#include "runtime/base/no_destructor.h"
#include "runtime/base/ref.h"
#include "runtime/calls/call.h"

namespace strictmpi {

enum class Kind : std::uint8_t {
  kComm,
  kDatatype,
  kErrhandler,
  kGroup,
  kInfo,
  kKeyval,
  kMessage,
  kOp,
  kRequest,
  kWindow,
  kFile,
  kSession,
  // Any of the handle types of MPI_T.
  kTool,
};
inline constexpr int kKindCount = static_cast<int>(Kind::kTool) + 1;

// Returns the name of the handle's type, such as "MPI_Comm".
const char* type_name(Kind kind);

constexpr bool belongs_to_session(Kind kind) {
  using enum Kind;
  return kind == kRequest || kind == kComm || kind == kGroup || kind == kMessage || kind == kWindow || kind == kFile;
}

// A kind and a serial number fit in an int together. Serial 0 is never issued.
struct Handle {
  static constexpr int kSerialBits = 27;

  Kind kind;
  std::uint32_t serial;

  friend bool operator==(Handle, Handle) = default;
};

// Anything that the program can hold a handle to. An object outlives its handle while operations or other objects use
// it.
class Object : public RefCounted {
 public:
  explicit Object(Kind kind) : session(belongs_to_session(kind) ? current_session() : kNoSession), handle_{kind, 0} {}
  ~Object() override;

  Kind kind() const { return handle_.kind; }
  Handle handle() const { return handle_; }

  // Gives the program a handle, which it must free. Some getters give out the same handle again.
  void publish();
  // Takes a handle back from the program, which may destroy the object.
  void release();
  // Takes a released object out of the handle table, so that publishing it again gives another handle.
  void withdraw_serial();
  // Makes the object one of an ABI's predefined constants.
  void predefine(Word constant, const char* name);
  // Gives the program a handle that it never frees, as with the types that MPI_Type_create_f90_real returns.
  void make_permanent();

  bool is_usable() const { return held_ > 0 || temporary_holds_ > 0; }
  bool is_held() const { return held_ > 0; }
  bool is_predefined() const { return is_predefined_; }
  Word constant() const { return constant_; }
  const Call& made() const { return made_; }

  // Records the current call as made(). publish() does so too, but a report can show some objects before the program
  // has a handle to them, or without one.
  void record_creating_call(const Call& call = current_call()) { made_ = call; }

  // Whether a call is freeing the object, and has yet to return from the callbacks of its attributes.
  virtual bool is_being_freed() const { return false; }
  // Returns the text by which reports refer to the object: its name, or a label such as "MPI_Comm#3".
  virtual std::string label() const;

  // The object's session, which it inherits from the arguments of the call that made it.
  SessionId session;

 protected:
  // Counts a handle with a serial from the handle table as the program's.
  void hold(std::uint32_t serial) {
    handle_.serial = serial;
    if (held_++ == 0) add_reference();
  }

 private:
  friend class TemporaryHandle;
  void take_serial();

  Handle handle_;
  int held_ = 0;
  int temporary_holds_ = 0;
  bool is_predefined_ = false;
  Word constant_ = 0;
  const char* constant_name_ = nullptr;
  Call made_;
};

std::string label_of(Handle handle);

// Returns the predefined object of a type that has only one.
template <class T>
T& the_predefined() {
  struct Holder {
    Ref<T> object = make_ref<T>();
  };
  return *singleton<Holder>().object;
}

// Keeps a handle usable for a callback that is given it, even if the program has freed it or never had it.
class TemporaryHandle {
 public:
  explicit TemporaryHandle(Object& object) : object_(object) {
    object.take_serial();
    ++object.temporary_holds_;
  }
  TemporaryHandle(const TemporaryHandle&) = delete;
  ~TemporaryHandle() { --object_->temporary_holds_; }

 private:
  Ref<Object> object_;
};

}  // namespace strictmpi
