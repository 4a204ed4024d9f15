// Attribute caching: keyvals, and the base class of the objects that have attributes. Copy and delete callbacks run the
// program's code, which may call MPI, change the attributes or free the keyval.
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

// An attribute key. Its callbacks are closures made by the ABI that registered them, and throw if the program's
// function fails.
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

  // If a copy callback fails, the attributes that were already copied are deleted again.
  void copy_attributes_from(Attributed& original);
  // Deletes all attributes, newest first. Stops at a callback that fails, whose attribute stays.
  void delete_attributes();
  // Deletes the attributes as part of freeing the object.
  void prepare_to_free();
  bool is_being_freed() const override { return is_being_freed_; }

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

// Frees a communicator or a datatype. If a delete callback fails, the object is not freed.
void free_attributed(Attributed& object);

}  // namespace strictmpi
