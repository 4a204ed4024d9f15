#pragma once

#include <absl/functional/function_ref.h>

#include <cstring>

#include "runtime/datatypes/layout.h"
#include "runtime/objects/memory.h"

namespace strictmpi {

// Much data is single words, for which a call to memmove would cost more than the copy.
[[gnu::always_inline]] inline void copy_run(std::byte* to, const std::byte* from, Count bytes) {
  switch (bytes) {
    case 4:
      std::memmove(to, from, 4);
      break;
    case 8:
      std::memmove(to, from, 8);
      break;
    default:
      std::memmove(to, from, bytes);
  }
}

// Typed memory. The default one is empty.
struct Buffer {
  Address address = 0;
  Count count = 0;
  LayoutRef layout;
  bool is_in_place = false;

  static Buffer of_bytes(const void* data, Count bytes);
  template <class T>
  static Buffer of_object(const T& object) {
    return of_bytes(&object, sizeof object);
  }

  Count bytes() const { return count == 0 ? 0 : count * layout->size(); }
  bool is_contiguous() const { return count == 0 || layout->is_contiguous(count); }
  // The lowest address of its data.
  Address start() const { return count == 0 ? address : address + layout->data(count).begin; }
  // The count that the program has given. It differs for a scattered layout.
  Count length() const { return count == 0 ? 0 : count * layout->scattered_length(); }
  Buffer slice(Count first, Count length) const;

  // Both work on `length` bytes of the packed data, from `offset` on.
  void pack(Count offset, Count length, std::byte* to) const {
    if (length == 0) return;
    if (!is_contiguous()) return pack_with_gaps(offset, length, to);
    copy_run(to, pointer_to(address + layout->first_offset() + offset), length);
  }
  void unpack(Count offset, Count length, const std::byte* from) const {
    if (length == 0) return;
    if (!is_contiguous()) return unpack_with_gaps(offset, length, from);
    copy_run(pointer_to(address + layout->first_offset() + offset), from, length);
  }

 private:
  void pack_with_gaps(Count offset, Count length, std::byte* to) const;
  void unpack_with_gaps(Count offset, Count length, const std::byte* from) const;
};

// One buffer for each rank of a communicator.
struct Buffers {
  std::vector<Buffer> by_rank;
  bool is_in_place = false;
  // As in Layout.
  bool may_span_variables = false;
  // The call has one count and datatype for all.
  bool are_equal = false;
};

Buffer as_one(std::span<const Buffer> parts);

// Copies as much as fits.
void copy(const Buffer& from, const Buffer& to);

// A buffer like the model, in memory that the caller provides.
Buffer place_like(const Buffer& model, absl::FunctionRef<std::byte*(Count bytes)> get_memory);

// Memory of the library's own that a buffer describes.
struct OwnedBuffer {
  static OwnedBuffer packed_copy_of(const Buffer& original);
  static OwnedBuffer shaped_like(const Buffer& model);

  Memory memory;
  Buffer buffer;
};

// The work of MPI_Pack and MPI_Unpack. Both return the new position.
Count pack_at(const Buffer& data, Address packed, Count position);
Count unpack_at(const Buffer& data, Address packed, Count position);

}  // namespace strictmpi
