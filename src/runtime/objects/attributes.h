#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/objects/object.h"

namespace strictmpi {

class Attributed;

// C stores a pointer and Fortran an integer, and either can read what the other has stored.
struct AttributeValue {
  static AttributeValue of_integer(Word value) {
    auto integer = std::make_shared<Word>(value);
    return {integer.get(), integer};
  }

  Word as_integer() const { return integer ? *integer : address_of(pointer); }

  void* pointer = nullptr;
  std::shared_ptr<Word> integer = nullptr;
};

// The callbacks are closures of the ABI that registered them. They throw if the program's function fails.
class Keyval : public Object {
 public:
  static constexpr Kind kKind = Kind::kKeyval;
  using Copy = std::function<std::optional<AttributeValue>(Attributed& owner, Keyval& keyval, AttributeValue value)>;
  using Delete = std::function<void(Attributed& owner, Keyval& keyval, AttributeValue value)>;

  explicit Keyval(Kind made_for, Copy on_copy = {}, Delete on_delete = {})
      : Object(kKind), made_for(made_for), on_copy(std::move(on_copy)), on_delete(std::move(on_delete)) {}

  const Kind made_for;
  const Copy on_copy;
  const Delete on_delete;
};

// An object that has a name and caches attributes.
class Attributed : public Object {
 public:
  using Object::Object;

  std::optional<AttributeValue> attribute(const Keyval& keyval) const;
  void set_attribute(Keyval& keyval, AttributeValue value);
  void delete_attribute(Keyval& keyval);

  // If a copy callback fails, those already copied are deleted again.
  void copy_attributes_from(Attributed& original);
  // Newest first. It stops at a callback that fails, whose attribute stays.
  void delete_attributes();
  // Deletes the attributes as part of freeing the object.
  void prepare_to_free();
  bool is_being_freed() const { return is_being_freed_; }

  std::string label() const override;

  std::string name;

 private:
  struct Attribute {
    Ref<Keyval> keyval;
    AttributeValue value;
    bool is_being_deleted = false;
  };

  Attribute* find(const Keyval& keyval);
  void forget(const Keyval& keyval);

  std::vector<Attribute> attributes_;
  bool is_being_freed_ = false;
};

// Frees a communicator or a datatype. If a delete callback fails, it lives on.
void free_attributed(Attributed& object);

}  // namespace strictmpi
