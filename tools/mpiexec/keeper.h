#pragma once

#include <sys/types.h>

#include "runtime/base/descriptor.h"

namespace strictmpi::mpiexec {

// A process that does nothing but hold descriptors for us, since the limit on open files is one for each process.
class Keeper {
 public:
  // These throw std::system_error.
  Keeper();
  // Returns a ticket for it.
  int deposit(const Descriptor& descriptor);
  Descriptor borrow(int ticket);

  Keeper(const Keeper&) = delete;
  ~Keeper();

  void discard(int ticket);
  int size() const { return size_; }

 private:
  Descriptor socket_;
  pid_t process_;
  int size_ = 0;
};

}  // namespace strictmpi::mpiexec
