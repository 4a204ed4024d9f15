// A child process that does nothing but hold descriptors for mpiexec. The limit on open files applies to each process,
// so holders let a job have more pipes and sockets than mpiexec may have open (see multiplexer.h).
#pragma once

#include <sys/types.h>

#include "runtime/base/descriptor.h"

namespace strictmpi::mpiexec {

class DescriptorHolder {
 public:
  // The constructor, deposit() and fetch() throw std::system_error.
  DescriptorHolder();
  // Passes a copy of the descriptor to the holder, and returns a ticket that identifies it.
  int deposit(const Descriptor& descriptor);
  // Returns a copy of the descriptor, which the holder keeps open until discard().
  Descriptor fetch(int ticket);

  DescriptorHolder(const DescriptorHolder&) = delete;
  ~DescriptorHolder();

  void discard(int ticket);
  int size() const { return size_; }

 private:
  Descriptor socket_;
  pid_t process_;
  int size_ = 0;
};

}  // namespace strictmpi::mpiexec
