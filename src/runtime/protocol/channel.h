// Context ids, which separate one communicator's messages from all others'. The low bits of a context select a channel,
// which separates the program's messages on a communicator from the library's own.
#pragma once

#include <cstdint>

namespace strictmpi {

using Context = std::uint64_t;
inline constexpr int kChannelBits = 2;

enum class Channel : Context { kProgram, kPartitioned, kCollective, kCreation };

// On an intercommunicator, the program's channels address the remote group, and the library's channels address both
// groups as one.
constexpr bool is_programs(Channel channel) {
  return channel <= Channel::kPartitioned;
}

constexpr Channel channel_of(Context context) {
  return static_cast<Channel>(context % (1 << kChannelBits));
}

constexpr Context context_from(std::uint64_t number) {
  return number << kChannelBits;
}

}  // namespace strictmpi
