#pragma once

// How the structs that processes exchange are encoded. Only files that encode include this, since it is slow to
// compile.

#include <nlohmann/json.hpp>
#include <variant>

#include "runtime/calls/location.h"

namespace strictmpi {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RankRange, begin, end)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RankSet, runs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CodeAddress, module, offset)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MessageEnd, peer, number, is_sent)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Location, role, ranks, call, stack, notes, messages)

// MessagePack rather than JSON text, since the program's names and paths need not be UTF-8.
inline std::string to_wire(const nlohmann::json& value) {
  std::string bytes;
  nlohmann::json::to_msgpack(value, bytes);
  return bytes;
}

inline nlohmann::json from_wire(std::string_view bytes) {
  return nlohmann::json::from_msgpack(bytes);
}

template <class... Alternatives>
std::string variant_to_wire(const std::variant<Alternatives...>& variant) {
  const nlohmann::json body = std::visit([](const auto& each) { return nlohmann::json(each); }, variant);
  return to_wire(nlohmann::json::array({variant.index(), body}));
}

template <class Variant, std::size_t kIndex = 0>
std::optional<Variant> alternative_from(std::size_t index, const nlohmann::json& body) {
  if constexpr (kIndex == std::variant_size_v<Variant>) {
    return std::nullopt;
  } else {
    if (index == kIndex) return body.get<std::variant_alternative_t<kIndex, Variant>>();
    return alternative_from<Variant, kIndex + 1>(index, body);
  }
}

template <class Variant>
std::optional<Variant> variant_from_wire(std::string_view bytes) {
  try {
    const nlohmann::json message = from_wire(bytes);
    return alternative_from<Variant>(message.at(0), message.at(1));
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

}  // namespace strictmpi
