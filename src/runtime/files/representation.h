// The data representations of files: "native", "internal", "external32" and those of MPI_Register_datarep. A
// representation is never removed, so pointers to it stay valid.
#pragma once

#include <functional>

#include "runtime/datatypes/buffer.h"
#include "runtime/datatypes/datatype.h"

namespace strictmpi {

// A range of a buffer's basic items, counted from the buffer's start, and their packed form in a file.
struct Conversion {
  const Buffer& data;
  Datatype& type;
  Count first_item;
  Count items;
  std::span<std::byte> in_file;
};

// How data is stored in a file. The functions of a user-defined representation run the program's code.
struct Representation {
  using Convert = std::function<void(const Conversion& conversion)>;

  bool is_native() const { return !size_of; }

  // Returns the type's layout in a file, where displacements that were given in elements scale with the elements'
  // extents.
  LayoutRef layout_of(Datatype& type) const;

  struct Prefix {
    Count items = 0;
    Count bytes = 0;
  };

  // Returns the whole basic items that `bytes` of a file hold, for elements of `layout`.
  Prefix prefix_of(const Layout& layout, Count bytes) const;
  Count packed_size(const Layout& layout) const;

  std::string name;
  std::function<Count(const Basic& type)> size_of = nullptr;
  // If a conversion function is null, bytes are transferred unchanged.
  Convert read = nullptr;
  Convert write = nullptr;
};

const Representation& native_representation();
// Returns null if no representation has this name.
const Representation* find_representation(std::string_view name);
void add_representation(Representation representation);

}  // namespace strictmpi
