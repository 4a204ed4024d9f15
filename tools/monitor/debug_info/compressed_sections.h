// libdw reads debug sections that are compressed with zstd only from version 0.189 on, so they are decompressed here.
#pragma once

#include "runtime/base/descriptor.h"

namespace strictmpi::monitor {

// Returns a copy of the ELF file in memory without such sections, or the file itself if it has none.
Descriptor without_zstd_sections(Descriptor file);

}  // namespace strictmpi::monitor
