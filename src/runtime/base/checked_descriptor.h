// File descriptors that the library keeps open in the program's process. The program can close one, as with
// closefrom(), and its number can then be reused for any other file. So each descriptor is stored with the identity of
// its file.
#pragma once

#include <sys/stat.h>

#include "runtime/base/descriptor.h"
#include "runtime/base/hash.h"

namespace strictmpi {

// A descriptor's number, and a hash of its file's device and inode.
struct CheckedDescriptor {
  static CheckedDescriptor of(int number) { return {number, identity_of(number)}; }

  // Whether the number still refers to the original file.
  bool is_intact() const { return identity != 0 && identity_of(number) == identity; }

  int number = -1;
  std::uint64_t identity = 0;

 private:
  static std::uint64_t identity_of(int number) {
    struct stat status {};
    return fstat(number, &status) == 0 ? hash_of(status.st_dev, status.st_ino) : 0;
  }
};

// Closes the descriptor on destruction, unless its number has been reused for one of the program's files.
class OwnedCheckedDescriptor {
 public:
  explicit OwnedCheckedDescriptor(Descriptor file) : checked_(CheckedDescriptor::of(file.release())) {}
  OwnedCheckedDescriptor(OwnedCheckedDescriptor&& other) noexcept : checked_(std::exchange(other.checked_, {})) {}
  OwnedCheckedDescriptor& operator=(OwnedCheckedDescriptor other) noexcept {
    std::swap(checked_, other.checked_);
    return *this;
  }
  ~OwnedCheckedDescriptor() {
    if (checked_.is_intact()) close(checked_.number);
  }

  const CheckedDescriptor* operator->() const { return &checked_; }

 private:
  CheckedDescriptor checked_;
};

}  // namespace strictmpi
