#include "reports/source_text.h"

#include <absl/strings/ascii.h>
#include <algorithm>
#include <filesystem>

namespace strictmpi::reports {
namespace {

std::string_view without_comment(std::string_view line, const std::string& path) {
  if (is_fortran_source(path)) return line.substr(0, line.find('!'));
  if (extension_of(path) == ".py") return line.substr(0, line.find('#'));
  line = line.substr(0, line.find("//"));
  const bool ends_in_block = line.substr(0, line.find_last_not_of(" \t\r") + 1).ends_with("*/");
  return ends_in_block ? line.substr(0, line.rfind("/*")) : line;
}

}  // namespace

std::string extension_of(const std::string& path) {
  return absl::AsciiStrToLower(std::filesystem::path(path).extension().string());
}

bool is_fortran_source(const std::string& path) {
  return extension_of(path).starts_with(".f");
}

std::string normalized_line(std::string_view line, const std::string& path) {
  std::string normalized;
  std::ranges::copy_if(without_comment(line, path), std::back_inserter(normalized), absl::ascii_isgraph);
  return normalized;
}

}  // namespace strictmpi::reports
