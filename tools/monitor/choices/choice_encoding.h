// The form in which a recording stores choices. Successive choices differ little, so each 32-bit word is XORed with the
// same word of the choice before, and written as an unsigned LEB128 number.
#pragma once

#include "runtime/protocol/choices.h"

namespace strictmpi::monitor {

// `choices` is the result of protocol::bytes_of().
std::string encode_choices(std::string_view choices);
// Appends to `choices`. Returns false if the bytes are damaged.
bool decode_choices(std::string_view bytes, protocol::Choices& choices);

}  // namespace strictmpi::monitor
