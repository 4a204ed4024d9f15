// File views, which map positions in the data that a process sees to byte offsets in the file.
#pragma once

#include "runtime/files/representation.h"

namespace strictmpi {

// The part of a file that a process sees: tiles of the filetype, from the displacement on. A position counts etypes.
struct View {
  View() : View(0, byte_datatype(), byte_datatype(), native_representation()) {}
  View(Count displacement, Datatype& etype, Datatype& filetype, const Representation& representation);

  // Amounts of the view's data are counted in bytes of the file's data representation.
  Count data_before(Count position) const { return checked_multiply(position, etype_bytes); }
  Count offset_of_data(Count bytes) const;
  Count offset_of(Count position) const { return offset_of_data(data_before(position)); }
  // Returns the first position that is not before the end of a file of this size.
  Count position_of_end(Count file_size) const;
  // Returns a hash that is equal for views that show the same data, however they were described.
  std::uint64_t digest() const;

  Count displacement;
  Ref<Datatype> etype;
  Ref<Datatype> filetype;
  const Representation* representation;
  Count etype_bytes;
  // The filetype's layout in the file's data representation.
  LayoutRef tile;
};

}  // namespace strictmpi
