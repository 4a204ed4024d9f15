#include "runtime/objects/attributes.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "runtime/clocks/logical_thread.h"
#include "runtime/errors/problem.h"

namespace strictmpi {

Attributed::Attribute* Attributed::find(const Keyval& keyval) {
  auto position = std::ranges::find(attributes_, &keyval, [](const Attribute& each) { return each.keyval.get(); });
  return position == attributes_.end() ? nullptr : &*position;
}

void Attributed::forget(const Keyval& keyval) {
  std::erase_if(attributes_, [&](const Attribute& each) { return each.keyval.get() == &keyval; });
}

std::optional<AttributeValue> Attributed::attribute(const Keyval& keyval) const {
  for (const Attribute& each : attributes_) {
    if (each.keyval.get() == &keyval) return each.value;
  }
  return std::nullopt;
}

void Attributed::set_attribute(Keyval& keyval, AttributeValue value) {
  // The delete callback may free this object or the keyval.
  const Ref<Attributed> self = this;
  const Ref<Keyval> kept = keyval;
  delete_attribute(keyval);
  forget(keyval);
  attributes_.push_back({kept, std::move(value)});
  // Another thread may be polling for the attribute.
  if (LogicalThread::forked != nullptr) LogicalThread::has_unseen_synchronization = true;
}

void Attributed::delete_attribute(Keyval& keyval) {
  Attribute* attribute = find(keyval);
  if (attribute == nullptr || attribute->is_being_deleted) return;

  const TemporaryHandle own_handle(*this);
  const TemporaryHandle keyval_handle(keyval);
  if (keyval.on_delete) {
    attribute->is_being_deleted = true;
    // The callback may change the list, so the attribute is looked up afresh.
    const absl::Cleanup unmark = [&] {
      if (Attribute* survivor = find(keyval)) survivor->is_being_deleted = false;
    };
    keyval.on_delete(*this, keyval, attribute->value);
  }
  forget(keyval);
}

void Attributed::copy_attributes_from(Attributed& original) {
  const std::vector<Attribute> candidates = original.attributes_;
  try {
    for (const Attribute& candidate : candidates) {
      Keyval& keyval = *candidate.keyval;
      const std::optional<AttributeValue> value = original.attribute(keyval);
      if (!value || !keyval.on_copy) continue;
      const TemporaryHandle keyval_handle(keyval);
      if (auto copy = keyval.on_copy(original, keyval, *value)) attributes_.push_back({keyval, *copy});
    }
  } catch (const Problem&) {
    delete_attributes();
    throw;
  }
}

void Attributed::delete_attributes() {
  while (!attributes_.empty()) {
    const Ref<Keyval> newest = attributes_.back().keyval;
    delete_attribute(*newest);
    forget(*newest);
  }
}

void Attributed::prepare_to_free() {
  is_being_freed_ = true;
  const absl::Cleanup unmark = [this] { is_being_freed_ = false; };
  delete_attributes();
}

std::string Attributed::label() const {
  if (name.empty() || is_predefined()) return Object::label();
  return absl::StrCat(Object::label(), " \"", name, "\"");
}

void free_attributed(Attributed& object) {
  object.prepare_to_free();
  object.release();
}

}  // namespace strictmpi
