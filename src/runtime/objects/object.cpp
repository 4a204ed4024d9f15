#include "runtime/objects/object.h"

#include <absl/strings/str_cat.h>

#include "runtime/base/invariant.h"
#include "runtime/objects/handle_table.h"
#include "runtime/objects/observer.h"

namespace strictmpi {

const char* type_name(Kind kind) {
  static constexpr std::array<const char*, kKindCount> kNames = {
      "MPI_Comm", "MPI_Datatype", "MPI_Errhandler", "MPI_Group", "MPI_Info",    "keyval",      "MPI_Message",
      "MPI_Op",   "MPI_Request",  "MPI_Win",        "MPI_File",  "MPI_Session", "MPI_T handle"};
  return kNames[static_cast<std::size_t>(kind)];
}

std::string label_of(Handle handle) {
  return absl::StrCat(type_name(handle.kind), "#",
                      handle.serial == 0 ? 0 : handle_table(handle.kind).number_of(handle.serial));
}

Object::~Object() {
  withdraw_serial();
}

void Object::withdraw_serial() {
  if (handle_.serial != 0) handle_table(kind()).remove(std::exchange(handle_.serial, 0));
}

void Object::take_serial() {
  if (handle_.serial == 0 && !is_predefined_) handle_.serial = handle_table(kind()).add(*this);
}

STRICTMPI_HOT void Object::publish() {
  if (is_predefined_) return;
  take_serial();
  hold(handle_.serial);
  record_creating_call();
}

void Object::release() {
  if (is_predefined_) return;
  STRICTMPI_CHECK(held_ > 0);
  if (unlikely(--held_ > 0)) return;
  observer().object_freed(*this);
  drop_reference();
}

void Object::predefine(Word constant, const char* name) {
  is_predefined_ = true;
  held_ = 1;
  constant_ = constant;
  constant_name_ = name;
}

void Object::make_permanent() {
  publish();
  is_predefined_ = true;
}

std::string Object::label() const {
  return constant_name_ != nullptr ? constant_name_ : label_of(handle_);
}

}  // namespace strictmpi
