#pragma once

#include <cstdint>
#include <string>

#include "runtime/base/immortal.h"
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
  // Any of the handles of MPI_T.
  kTool,
};
inline constexpr int kKindCount = static_cast<int>(Kind::kTool) + 1;

// "MPI_Comm"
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

// Anything the program can hold a handle to. It outlives that handle while operations or other objects use it.
class Object : public RefCounted {
 public:
  explicit Object(Kind kind) : session(belongs_to_session(kind) ? current_session() : kNoSession), handle_{kind, 0} {}
  ~Object() override;

  Kind kind() const { return handle_.kind; }
  Handle handle() const { return handle_; }

  // The program gains a handle, which it must free. Some getters give out the same handle again.
  void publish();
  // The program gives up a handle. This may destroy the object.
  void release();
  // Makes this one of an ABI's constants.
  void predefine(std::int32_t constant, const char* name);
  // The program may keep the handle for good, as with the types that MPI_Type_create_f90_real returns.
  void make_permanent();

  bool is_usable() const { return held_ > 0 || lent_ > 0; }
  bool is_held() const { return held_ > 0; }
  bool is_predefined() const { return is_predefined_; }
  std::int32_t constant() const { return constant_; }
  const Call& made() const { return made_; }

  // For an object that a report can show before the program has a handle to it, or without one.
  void note_maker() { made_ = current_call(); }

  // How reports show it: its name, or "MPI_Comm#3".
  virtual std::string label() const;

  // That of the objects which the call that made it was given.
  SessionId session;

 private:
  friend class LentHandle;
  void take_serial();

  Handle handle_;
  int held_ = 0;
  int lent_ = 0;
  bool is_predefined_ = false;
  std::int32_t constant_ = 0;
  const char* constant_name_ = nullptr;
  Call made_;
};

std::string label_of(Handle handle);

// The predefined object of a type that has only one.
template <class T>
T& the_predefined() {
  struct Holder {
    Ref<T> object = make_ref<T>();
  };
  return *immortal<Holder>().object;
}

// Keeps a handle usable for a callback that is given it, even if the program has freed it or never had it.
class LentHandle {
 public:
  explicit LentHandle(Object& object) : object_(object) {
    object.take_serial();
    ++object.lent_;
  }
  LentHandle(const LentHandle&) = delete;
  ~LentHandle() { --object_->lent_; }

 private:
  Ref<Object> object_;
};

}  // namespace strictmpi
