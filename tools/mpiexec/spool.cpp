#include "mpiexec/spool.h"

#include <fcntl.h>

#include <cstring>
#include <filesystem>

#include "reports/output.h"
#include "reports/output_queue.h"

namespace strictmpi::mpiexec {
namespace {

constexpr const char* kCannotSpool = "cannot keep the job's input and output in a temporary file";

struct PieceHeader {
  int stream;
  int bytes;
};

}  // namespace

void Spool::append(std::string_view bytes) {
  if (bytes.empty()) return;
  if (!file_) {
    std::string path = std::filesystem::temp_directory_path() / "strictmpi-XXXXXX";
    file_ = Descriptor(or_throw(mkostemp(path.data(), O_CLOEXEC), kCannotSpool));
    unlink(path.c_str());
  }
  or_throw(reports::write_all(file_.get(), bytes) ? 0 : -1, kCannotSpool);
  size_ += std::ssize(bytes);
}

std::string Spool::read(Count offset, Count bytes) const {
  std::string text(std::min(bytes, size_ - offset), '\0');
  if (!text.empty()) text.resize(or_throw(pread(file_.get(), text.data(), text.size(), offset), kCannotSpool));
  return text;
}

void SavedOutput::add(int stream, std::string_view text) {
  if (text.empty()) return;
  const PieceHeader header{stream, static_cast<int>(text.size())};
  spool_.append(std::string(reinterpret_cast<const char*>(&header), sizeof header).append(text));
}

void SavedOutput::show() const {
  reports::OutputQueue& queue = reports::output_queue();
  PieceHeader header{};
  for (Count offset = 0;; offset += Count{sizeof header} + header.bytes) {
    if (spool_.read(offset, sizeof header).copy(reinterpret_cast<char*>(&header), sizeof header) < sizeof header)
      return;
    queue.write(header.stream, spool_.read(offset + Count{sizeof header}, header.bytes));
    if (queue.is_full()) queue.flush();
  }
}

}  // namespace strictmpi::mpiexec
