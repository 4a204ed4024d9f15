// An intrusive doubly linked list. The list allocates nothing and does not own its items.
#pragma once

namespace strictmpi {

template <class T>
struct ListLinks {
  T* previous = nullptr;
  T* next = nullptr;
};

// A first-in, first-out list. An item with several sets of links can be in several lists, so each operation takes a
// function that returns the links to use.
template <class T>
class IntrusiveList {
 public:
  T* front() const { return front_; }
  bool empty() const { return front_ == nullptr; }

  void push_back(T& item, auto links_of) {
    links_of(item) = {.previous = back_, .next = nullptr};
    (back_ != nullptr ? links_of(*back_).next : front_) = &item;
    back_ = &item;
  }

  void erase(T& item, auto links_of) {
    const ListLinks<T> links = links_of(item);
    (links.previous != nullptr ? links_of(*links.previous).next : front_) = links.next;
    (links.next != nullptr ? links_of(*links.next).previous : back_) = links.previous;
  }

 private:
  T* front_ = nullptr;
  T* back_ = nullptr;
};

}  // namespace strictmpi
