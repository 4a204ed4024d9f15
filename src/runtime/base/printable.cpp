#include "runtime/base/printable.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <locale>

namespace strictmpi {
namespace {

struct Character {
  char32_t code;
  // Zero if the text does not begin with valid UTF-8.
  std::size_t bytes;
};

Character first_character(std::string_view text) {
  const auto& decoder = std::use_facet<std::codecvt<char32_t, char, std::mbstate_t>>(std::locale::classic());
  std::mbstate_t state{};
  char32_t code = 0;
  char32_t* written = nullptr;
  const char* read = text.data();
  decoder.in(state, text.data(), text.data() + text.size(), read, &code, &code + 1, written);
  // libstdc++ 12 decodes surrogates, which UTF-8 forbids.
  const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
  return {code, is_surrogate ? 0 : static_cast<std::size_t>(read - text.data())};
}

// Terminals interpret the first range as commands, the next two break lines or reverse the direction of text, and XML
// forbids the last two code points.
bool is_harmful(char32_t code) {
  return (code >= 0x80 && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069) ||
         code == 0xfffe || code == 0xffff;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto [code, bytes] = first_character(text);
    if (bytes == 0) {
      result += "\ufffd";
    } else if (bytes == 1 && absl::ascii_iscntrl(code) && code != '\t') {
      absl::StrAppend(&result, "\\x", absl::Hex(code, absl::kZeroPad2));
    } else if (is_harmful(code)) {
      absl::StrAppend(&result, "\\u", absl::Hex(code, absl::kZeroPad4));
    } else {
      result += text.substr(0, bytes);
    }
    text.remove_prefix(std::max<std::size_t>(bytes, 1));
  }
  return result;
}

}  // namespace strictmpi
