#pragma once

#include <poll.h>

#include <deque>
#include <vector>

#include "mpiexec/keeper.h"

namespace strictmpi::mpiexec {

// Watches the ranks' pipes and sockets, of which there can be more than we may have open. Keepers hold the rest, and
// lend one back whenever it is needed. epoll goes on watching a file for as long as any process has it open.
class Switchboard {
 public:
  // An open pipe or socket. The default one is closed.
  class Line {
   public:
    Line() = default;
    Line(Line&& other) noexcept { *this = std::move(other); }
    Line& operator=(Line&& other) noexcept;
    ~Line() { close(); }

    explicit operator bool() const { return board_ != nullptr; }
    // -1 if it is closed. It lasts until that of another line is asked for.
    int descriptor() const;
    void close();

   private:
    friend class Switchboard;

    Switchboard* board_ = nullptr;
    // It has one or the other.
    Descriptor own_;
    Keeper* keeper_ = nullptr;
    int ticket_ = 0;
  };

  // Both throw std::system_error.
  Switchboard();
  Line add(Descriptor descriptor, int label);

  pollfd interest() const { return {events_.get(), POLLIN, 0}; }
  // Those of lines that can be read. One that has just been closed can be among them.
  std::vector<int> ready_labels() const;

 private:
  Keeper& keeper_with_room();

  Descriptor events_;
  // How many lines a process takes.
  int capacity_;
  int own_lines_ = 0;
  std::deque<Keeper> keepers_;
  Descriptor borrowed_;
  std::pair<const Keeper*, int> borrowed_from_;
};

}  // namespace strictmpi::mpiexec
