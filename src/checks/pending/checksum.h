#pragma once

#include "runtime/base/valgrind.h"
#include "runtime/datatypes/buffer.h"

namespace strictmpi::checks {

// Lets one user of checksums have its first megabytes summed whole, and after that only as many as it earns.
class ChecksumBudget {
 public:
  bool grants(Count bytes, Count earned);

 private:
  static constexpr Count kFirstBytes = 4 << 20;

  Count balance_ = kFirstBytes;
};

// Valgrind would complain of every byte that is not initialized.
inline bool may_take_checksums() {
  return !is_under_valgrind();
}

// If it is not whole, only the two ends of the data count.
std::uint64_t checksum_of(const Buffer& buffer, bool is_whole);

}  // namespace strictmpi::checks
