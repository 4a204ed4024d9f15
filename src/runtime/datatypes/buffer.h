// Typed buffers (an address, a count and a layout), and the packing, unpacking and copying of their data. "Packed data"
// is a buffer's bytes in the order of its type map, with no gaps.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstring>

#include "runtime/datatypes/layout.h"
#include "runtime/objects/memory.h"

namespace strictmpi {

// Copies like memmove. Many runs are single words, for which the call to memmove would cost more than the copy.
[[gnu::always_inline]] inline void copy_run(std::byte* to, const std::byte* from, Count bytes) {
  if (likely(bytes == 8)) {
    std::memmove(to, from, 8);
  } else if (bytes == 4) {
    std::memmove(to, from, 4);
  } else {
    std::memmove(to, from, bytes);
  }
}

// `count` elements of `layout` at `address`. A Buffer does not own the memory. A default Buffer is empty.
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
  // Returns the lowest address of the buffer's data.
  Address start() const { return count == 0 ? address : address + layout->data(count).begin; }
  // Returns the count that the program gave. For a scattered layout, this count differs from `count`.
  Count length() const { return count == 0 ? 0 : count * layout->scattered_length(); }
  Buffer slice(Count first, Count length) const;

  // pack() and unpack() work on `length` bytes of the packed data, from `offset` on.
  void pack(Count offset, Count length, std::byte* to) const {
    if (length == 0) return;
    if (unlikely(!layout->is_contiguous(count))) return pack_with_gaps(offset, length, to);
    copy_run(to, pointer_to(address + layout->first_offset() + offset), length);
  }
  void unpack(Count offset, Count length, const std::byte* from) const {
    if (length == 0) return;
    if (unlikely(!layout->is_contiguous(count))) return unpack_with_gaps(offset, length, from);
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
  // See Layout::may_span_variables.
  bool may_span_variables = false;
  // The call gives one count and one datatype for all ranks.
  bool are_equal = false;
};

// Returns a single buffer that covers all the parts, in order.
Buffer concatenate_buffers(std::span<const Buffer> parts);

// Copies as many packed bytes as both buffers hold.
void copy(const Buffer& from, const Buffer& to);

// Returns a buffer with the model's count and layout, in memory that `get_memory` provides.
Buffer place_like(const Buffer& model, absl::FunctionRef<std::byte*(Count bytes)> get_memory);

// A buffer together with the library-owned memory that holds its data.
struct OwnedBuffer {
  static OwnedBuffer packed_copy_of(const Buffer& original);
  static OwnedBuffer shaped_like(const Buffer& model);

  Memory memory;
  Buffer buffer;
};

// pack_at() and unpack_at() implement MPI_Pack and MPI_Unpack, and return the new position.
Count pack_at(const Buffer& data, Address packed, Count position);
Count unpack_at(const Buffer& data, Address packed, Count position);

}  // namespace strictmpi
