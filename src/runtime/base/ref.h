// Intrusive reference counting. The count is not atomic: the library's lock guards it.
#pragma once

#include <concepts>
#include <cstddef>
#include <utility>

#include "runtime/base/tuning.h"

namespace strictmpi {

class RefCounted {
 public:
  RefCounted() = default;
  RefCounted(const RefCounted&) = delete;
  RefCounted& operator=(const RefCounted&) = delete;
  virtual ~RefCounted() = default;

  bool is_shared() const { return references_ > 1; }
  void add_reference() const { ++references_; }
  void drop_reference() const {
    if (unlikely(--references_ == 0)) destroy();
  }

 private:
  [[gnu::noinline]] void destroy() const { delete this; }

  mutable int references_ = 0;
};

template <class T>
class Ref {
 public:
  Ref() = default;
  Ref(std::nullptr_t) {}
  Ref(T& object) : Ref(&object) {}
  Ref(T* object) : object_(object) {
    if (object_ != nullptr) object_->add_reference();
  }
  Ref(const Ref& other) : Ref(other.object_) {}
  Ref(Ref&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  template <std::derived_from<T> Derived>
  Ref(const Ref<Derived>& other) : Ref(other.get()) {}
  ~Ref() {
    if (object_ != nullptr) object_->drop_reference();
  }

  Ref& operator=(Ref other) noexcept {
    T* const replaced = std::exchange(object_, std::exchange(other.object_, nullptr));
    if (unlikely(replaced)) replaced->drop_reference();
    return *this;
  }

  T* get() const { return object_; }
  T& operator*() const { return *object_; }
  T* operator->() const { return object_; }
  explicit operator bool() const { return object_ != nullptr; }

 private:
  T* object_ = nullptr;
};

template <class T, class... Arguments>
Ref<T> make_ref(Arguments&&... arguments) {
  return Ref<T>(new T(std::forward<Arguments>(arguments)...));
}

}  // namespace strictmpi
