#include "reports/files.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_cat.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <random>

#include "reports/output.h"
#include "runtime/config/options.h"

namespace strictmpi::reports {

namespace fs = std::filesystem;

std::string read_file(const std::string& path, const char* what, std::size_t most_mebibytes) {
  auto fail = [&](const std::string& why) {
    throw UsageError(absl::StrCat("cannot read ", what, " ", path, ": ", why));
  };
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string text;
  std::vector<char> chunk(1 << 16);
  for (ssize_t size = 1; size != 0; text.append(chunk.data(), size)) {
    size = file ? TEMP_FAILURE_RETRY(read(file.get(), chunk.data(), chunk.size())) : -1;
    if (size < 0) fail(std::generic_category().message(errno));
    if (text.size() + size > most_mebibytes << 20) fail(absl::StrCat("it is larger than ", most_mebibytes, " MiB"));
  }
  return text;
}

OutputFile::OutputFile(const std::string& path, const char* what)
    : failure_(absl::StrCat("cannot write ", what, " ", path)) {
  // Symbolic links are resolved, so that the link's target is replaced rather than the link.
  std::error_code error;
  target_ = fs::weakly_canonical(fs::absolute(path), error);
  if (fs::exists(path, error) && !fs::is_regular_file(path, error)) {
    stream_ = Descriptor(or_throw(open(path.c_str(), O_WRONLY | O_CLOEXEC), failure_));
  } else if (fs::exists(path, error) || error) {
    or_throw(access(path.c_str(), W_OK), failure_);
  }
}

void OutputFile::write(std::string_view text) const {
  if (stream_) {
    or_throw(write_all(stream_.get(), text) ? 0 : -1, failure_);
    return;
  }
  // mkostemp would ignore the umask.
  const fs::path draft = target_.parent_path() / absl::StrCat(".strictmpi-", absl::Hex(std::random_device()()), ".tmp");
  const Descriptor file(or_throw(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), failure_));
  absl::Cleanup discard = [&] { unlink(draft.c_str()); };
  if (struct stat replaced{}; stat(target_.c_str(), &replaced) == 0) fchmod(file.get(), replaced.st_mode);
  or_throw(write_all(file.get(), text) ? 0 : -1, failure_);
  // A network file system reports a full disk only when a descriptor is closed.
  or_throw(close(dup(file.get())), failure_);
  or_throw(rename(draft.c_str(), target_.c_str()), failure_);
  std::move(discard).Cancel();
}

}  // namespace strictmpi::reports
