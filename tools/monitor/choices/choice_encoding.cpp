#include "monitor/choices/choice_encoding.h"

#include <array>
#include <bit>

namespace strictmpi::monitor {
namespace {

using ChoiceWords = std::array<std::uint32_t, sizeof(protocol::Choice) / sizeof(std::uint32_t)>;

constexpr unsigned kHasMore = 0x80;

std::optional<std::uint32_t> take_number(std::string_view& bytes) {
  std::uint32_t number = 0;
  for (int shift = 0; shift < 32 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<std::uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    number |= (byte % kHasMore) << shift;
    if (byte < kHasMore) return number;
  }
  return std::nullopt;
}

}  // namespace

std::string encode_choices(std::string_view choices) {
  std::string bytes(choices.size() / 4 * 5, '\0');
  char* next = bytes.data();
  const char* const words = choices.data();
  for (std::size_t offset = 0; offset < choices.size(); offset += sizeof(std::uint32_t)) {
    std::uint32_t word = 0;
    std::uint32_t before = 0;
    std::memcpy(&word, words + offset, sizeof word);
    if (offset >= sizeof(ChoiceWords)) std::memcpy(&before, words + offset - sizeof(ChoiceWords), sizeof before);
    for (word ^= before; word >= kHasMore; word >>= 7) *next++ = static_cast<char>(word | kHasMore);
    *next++ = static_cast<char>(word);
  }
  bytes.resize(next - bytes.data());
  return bytes;
}

bool decode_choices(std::string_view bytes, protocol::Choices& choices) {
  for (ChoiceWords words{}; !bytes.empty(); choices.push_back(std::bit_cast<protocol::Choice>(words))) {
    for (std::uint32_t& word : words) {
      const std::optional<std::uint32_t> change = take_number(bytes);
      if (!change) return false;
      word ^= *change;
    }
  }
  return true;
}

}  // namespace strictmpi::monitor
