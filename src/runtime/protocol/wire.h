// The encoding of the structs that processes exchange: cereal's binary archive. Each struct lists its fields in an
// overload of serialize(). Both ends are the same build, so the format has no version. Only files that encode or decode
// include this header, since it is slow to compile.
#pragma once

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

#include "runtime/calls/location.h"

namespace strictmpi {

void serialize(auto& archive, RankRange& value) {
  archive(value.begin, value.end);
}

void serialize(auto& archive, RankSet& value) {
  archive(value.runs);
}

void serialize(auto& archive, CodeAddress& value) {
  archive(value.module, value.offset, value.version);
}

void serialize(auto& archive, MessageEnd& value) {
  archive(value.peer, value.number, value.is_sent);
}

void serialize(auto& archive, Location& value) {
  archive(value.role, value.ranks, value.call, value.stack, value.notes, value.messages);
}

std::string to_wire(const auto& value) {
  std::ostringstream bytes;
  cereal::BinaryOutputArchive archive(bytes);
  archive(value);
  return std::move(bytes).str();
}

// Throws std::exception if the bytes are no T.
template <class T>
T from_wire(std::string_view bytes) {
  std::istringstream stream{std::string(bytes)};
  cereal::BinaryInputArchive archive(stream);
  T value{};
  archive(value);
  return value;
}

// For bytes that may not be ours, as when a program writes to a descriptor that it did not open.
template <class T>
std::optional<T> try_from_wire(std::string_view bytes) {
  try {
    return from_wire<T>(bytes);
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace strictmpi
