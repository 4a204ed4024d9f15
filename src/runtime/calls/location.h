// Calls and code addresses in a form that means the same in every process, so that they can be sent to other ranks and
// to the monitor.
#pragma once

#include <string>

#include "runtime/base/rank_set.h"
#include "runtime/calls/call.h"

namespace strictmpi {

// A return address, as an offset in a module.
struct CodeAddress {
  static CodeAddress of(PinnedAddress address) {
    return {address.module->path, address.offset, address.module->version};
  }

  std::string module;
  Address offset = 0;
  // The module's version, as in ModuleFile. If it is empty, the file is assumed to be the one that was loaded.
  std::string version = {};

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy misreads the comparison with 0 that the compiler generates
  friend auto operator<=>(const CodeAddress&, const CodeAddress&) = default;
};

using CodeStack = std::vector<CodeAddress>;

// A call as a report shows it, with the role that it plays in the finding.
template <class Stack>
struct BasicLocation {
  BasicLocation() = default;
  BasicLocation(std::string role, RankSet ranks, std::string call = "", Stack stack = Stack())
      : role(std::move(role)), ranks(std::move(ranks)), call(std::move(call)), stack(std::move(stack)) {}

  // Returns the function's name, such as "MPI_Send".
  std::string function() const { return call.substr(0, call.find('(')); }
  // Returns text such as "called by rank 1", or if there is no call, "outside MPI: rank 1".
  std::string title() const { return role + (call.empty() ? ": " : " by ") + ranks.text(); }

  std::string role;
  // The ranks that made the same call. The arguments shown are those of the lowest.
  RankSet ranks;
  std::string call;
  Stack stack;
  // Further lines about these ranks.
  std::vector<std::string> notes;
  // The call's messages, which are set only for an entry of a call history.
  std::vector<MessageEnd> messages;
};

using Location = BasicLocation<CodeStack>;

CodeAddress locate(Address address);
Location locate(const Call& call, const char* role = "");
// The result has one frame and no arguments.
Location locate(const CallHistory::Entry& entry);
// Returns the call history, latest first, without the `first_age` latest calls.
std::vector<Location> locate_last_calls(int first_age = 0);

}  // namespace strictmpi
