#include "api/c/attributes.h"

#include <map>

#include "api/c/constants.h"
#include "api/c/error_codes.h"
#include "runtime/lifecycle/environment.h"

namespace strictmpi::api {
namespace {

std::optional<int> environment_value(int keyval) {
  switch (keyval) {
    case MPI_TAG_UB:
      return kTagUpperBound;
    case MPI_HOST:
      return MPI_PROC_NULL;
    case MPI_IO:
      return MPI_ANY_SOURCE;
    case MPI_WTIME_IS_GLOBAL:
      return job_memory().spans_hosts() ? 0 : 1;
    case MPI_LASTUSEDCODE:
      return user_errors().last_used();
    case MPI_APPNUM:
      return job().appnum;
    default:
      // The remaining keyval is MPI_UNIVERSE_SIZE. Where spawning is possible, the value allows at least one more
      // process.
      if (job_memory().is_under_launcher()) return world_members().size();
      return std::max(usable_cores(), world_members().size() + 1);
  }
}

// C gets a pointer to a copy, which is refreshed each time so that writing through the pointer changes nothing. Fortran
// gets the value itself.
template <class T>
AttributeValue refreshed(T& copy, T value) {
  if (copy != value) copy = value;
  return {&copy, std::make_shared<Word>(value)};
}

std::optional<AttributeValue> environment_attribute(int keyval) {
  const std::optional<int> value = environment_value(keyval);
  if (!value) return std::nullopt;
  return refreshed(singleton<std::map<int, int>>()[keyval], *value);
}

AttributeValue window_attribute(Window& window, int keyval) {
  auto& copies = window.attribute_copies;
  switch (keyval) {
    case MPI_WIN_BASE:
      return {pointer_to(window.base)};
    case MPI_WIN_SIZE:
      return refreshed(copies.size, window.own().size);
    case MPI_WIN_DISP_UNIT:
      return refreshed(copies.unit, static_cast<int>(window.own().unit));
    case MPI_WIN_CREATE_FLAVOR:
      return refreshed(copies.flavor, constant_for(window.flavor, kFlavors));
    default:
      return refreshed(copies.model, int{MPI_WIN_UNIFIED});
  }
}

std::optional<AttributeValue> find_attribute(Attributed& object, const Keyval& keyval) {
  if (!keyval.is_predefined()) return object.attribute(keyval);
  const auto constant = static_cast<int>(keyval.constant());
  if (object.kind() == Kind::kWindow) return window_attribute(static_cast<Window&>(object), constant);
  return environment_attribute(constant);
}

}  // namespace

Keyval& keyval_to_delete(int raw, const Attributed& owner, Name name) {
  auto* known = dynamic_cast<Keyval*>(find_object(raw, Kind::kKeyval));
  if (known != nullptr && owner.attribute(*known)) return *known;
  return checks::keyval_for(checks::changeable(object<Keyval>(raw, name), name), owner.kind(), name);
}

KeyvalToFree::KeyvalToFree(int* slot, Kind owner, Name name)
    : slot_(checks::pointer(slot, name)), keyval_(dynamic_cast<Keyval*>(find_object(*slot, Kind::kKeyval))) {
  if (keyval_ != nullptr && !keyval_->is_held()) {
    checks::freed_again(*keyval_, name);
    return;
  }
  checks::keyval_for(*handle_to_free<Keyval>(slot, Predefined::kForbidden, name), owner, name);
}

void KeyvalToFree::release() const {
  if (keyval_->is_held()) keyval_->release();
  *slot_ = MPI_KEYVAL_INVALID;
}

bool get_attribute(Attributed& object, const Keyval& keyval, PointerOut value) {
  const std::optional<AttributeValue> found = find_attribute(object, keyval);
  const bool is_address_of_number = keyval.is_predefined() && keyval.constant() != MPI_WIN_BASE;
  if (is_address_of_number && fortran_call() == nullptr) checks::not_an_integer(value.address(), keyval.label());
  if (found) value = as_seen_by(fortran_call() != nullptr, *found);
  return found.has_value();
}

}  // namespace strictmpi::api
