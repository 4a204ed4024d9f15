// Watches the ranks' pipes and sockets with epoll. A job can have more of them than one process may have open, so those
// beyond half the limit go to descriptor holders (descriptor_holder.h), and are fetched back when needed. That works
// because epoll goes on watching a file for as long as any process has it open.
#pragma once

#include <poll.h>

#include <deque>
#include <vector>

#include "mpiexec/descriptor_holder.h"

namespace strictmpi::mpiexec {

// The multiplexer must outlive its connections.
class Multiplexer {
 public:
  // The ranks' output is left unread while our own is backed up. Their control sockets are always read.
  enum class Kind { kControl, kOutput };

  // An open pipe or socket. A default-constructed connection is closed.
  class Connection {
   public:
    Connection() = default;
    Connection(Connection&& other) noexcept { *this = std::move(other); }
    Connection& operator=(Connection&& other) noexcept;
    ~Connection() { close(); }

    explicit operator bool() const { return owner_ != nullptr; }
    // Returns -1 if the connection is closed. The descriptor is valid only until another connection's is asked for, or
    // a connection is closed.
    int descriptor() const;
    void close();

   private:
    friend class Multiplexer;

    Multiplexer* owner_ = nullptr;
    Kind kind_ = Kind::kControl;
    // An open connection has either its own descriptor, or a holder and a ticket.
    Descriptor own_;
    DescriptorHolder* holder_ = nullptr;
    int ticket_ = 0;
  };

  // The constructor and add() throw std::system_error.
  Multiplexer();
  Connection add(Descriptor descriptor, Kind kind, int label);

  pollfd interest(Kind kind) const { return {events(kind), POLLIN, 0}; }
  // Returns the labels of the readable connections. A connection that has just been closed can be among them.
  std::vector<int> ready_labels(Kind kind) const;

 private:
  DescriptorHolder& holder_with_room();
  int events(Kind kind) const { return (kind == Kind::kControl ? control_events_ : output_events_).get(); }

  Descriptor control_events_;
  Descriptor output_events_;
  // How many connections this process, and each holder, may have open.
  int capacity_;
  int own_connections_ = 0;
  std::deque<DescriptorHolder> holders_;
  Descriptor fetched_;
  std::pair<const DescriptorHolder*, int> fetched_from_;
};

}  // namespace strictmpi::mpiexec
