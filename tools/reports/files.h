// Reads the tools' input files, up to a limit on their size, and replaces their output files atomically. In both,
// `what` names the kind of file for error messages, as in "the report".
#pragma once

#include <filesystem>
#include <string>

#include "runtime/base/descriptor.h"

namespace strictmpi::reports {

// Throws UsageError.
std::string read_file(const std::string& path, const char* what, std::size_t most_mebibytes);

// A file that is replaced whole, so that no reader ever finds half of it. A pipe or a device is simply written to. The
// constructor and write() throw std::system_error.
class OutputFile {
 public:
  OutputFile(const std::string& path, const char* what);

  bool can_be_rewritten() const { return !stream_; }
  void write(std::string_view text) const;

 private:
  std::string failure_;
  std::filesystem::path target_;
  Descriptor stream_;
};

}  // namespace strictmpi::reports
