// Conversion to and from external32, the standard's portable data representation, which is big-endian and has fixed
// sizes. MPI_Pack_external and file views use it.
#pragma once

#include "runtime/datatypes/buffer.h"

namespace strictmpi {

Count external32_size(const Layout& layout, Count count);

// The next two functions return the new position.
Count pack_external32(const Buffer& data, Address packed, Count position);
Count unpack_external32(const Buffer& data, Address packed, Count position);

// Unpacks as many numbers as there are in `packed`, which may be fewer than the buffer has room for.
void unpack_external32(const Buffer& data, Bytes packed);

}  // namespace strictmpi
