#include "runtime/files/transfer.h"

#include <absl/cleanup/cleanup.h>
#include <fcntl.h>

#include "runtime/datatypes/runs.h"
#include "runtime/state/counters.h"

namespace strictmpi {
namespace {

constexpr Count kStagingBytes = 4 << 20;
constexpr Count kSieveBytes = 64 << 10;
constexpr Count kLargestGapRead = 4 << 10;

// Moves packed data to or from consecutive data of the view.
class Cursor {
 public:
  Cursor(const File& file, Direction direction, Count position)
      : file_(file), view_(file.view), direction_(direction), next_(view_.data_before(position)) {}

  // Returns how many bytes were moved, which is fewer than `bytes` at the end of the file.
  Count move(std::byte* memory, Count bytes) {
    std::optional<Unlocked> unlocked;
    // In atomic mode the library's lock stays held, since the file lock does not keep out this process's other threads.
    if (!file_.is_atomic) unlocked.emplace();
    const Count moved = move_runs(memory, bytes);
    unlocked.reset();
    (direction_ == Direction::kRead ? counters.file_bytes_read : counters.file_bytes_written) += moved;
    file_.throw_if_failed(error_);
    next_ += bytes;
    return moved;
  }

 private:
  Count move_runs(std::byte* memory, Count bytes) {
    Count moved = 0;
    for_each_run(*view_.tile, view_.displacement, next_, bytes, [&](Address offset, Count length) {
      if (!batch_.empty() && batch_.back().end == offset && (batch_.size() == 1 || can_join_batch(offset, length))) {
        batch_.back().end += length;
        return;
      }
      if (!batch_.empty() && !can_join_batch(offset, length)) moved += move_batch(memory + moved);
      batch_.push_back({offset, offset + length});
    });
    return moved + move_batch(memory + moved);
  }

  // Reading a small gap costs less than another system call does. Writing a gap would race with the rank that owns it.
  bool can_join_batch(Count offset, Count length) const {
    const Count gap = offset - batch_.back().end;
    return direction_ == Direction::kRead && gap >= 0 && gap <= kLargestGapRead &&
           offset + length - batch_.front().begin <= kSieveBytes;
  }

  Count move_batch(std::byte* memory) {
    const absl::Cleanup clear = [this] { batch_.clear(); };
    if (batch_.size() == 1) return move_run(memory, batch_.front());
    if (!sieve_) sieve_ = allocate(kSieveBytes);
    const Count first = batch_.front().begin;
    const Count end_of_data = first + move_run(sieve_.get(), {first, batch_.back().end});
    Count moved = 0;
    for (const Interval run : batch_) {
      if (run.begin >= end_of_data) break;
      const Count bytes = std::min(run.end, end_of_data) - run.begin;
      copy_run(memory + moved, sieve_.get() + (run.begin - first), bytes);
      moved += bytes;
    }
    return moved;
  }

  Count move_run(std::byte* memory, Interval run) {
    Count done = 0;
    while (run.begin + done < run.end && !has_stopped_) {
      const Count offset = run.begin + done;
      const ssize_t bytes = move_once(memory + done, run.end - offset, offset);
      if (bytes < 0 && errno == EINTR) continue;
      if (bytes < 0) error_ = errno;
      has_stopped_ = bytes <= 0;
      done += std::max<Count>(bytes, 0);
    }
    return done;
  }

  ssize_t move_once(std::byte* memory, Count bytes, Count offset) const {
    const int descriptor = file_.descriptor.get();
    if (direction_ == Direction::kRead)
      return file_.is_stream ? read(descriptor, memory, bytes) : pread(descriptor, memory, bytes, offset);
    return file_.is_stream ? write(descriptor, memory, bytes) : pwrite(descriptor, memory, bytes, offset);
  }

  const File& file_;
  const View view_;
  const Direction direction_;
  Count next_;
  // Runs of the file that one system call is to serve.
  std::vector<Interval> batch_;
  Memory sieve_;
  bool has_stopped_ = false;
  int error_ = 0;
};

// In atomic mode, locks the file from the first byte that an access touches to the last.
class RangeLock {
 public:
  RangeLock(const FileData& data, Interval range) : file_(data.file), range_(range) {
    if (file_.is_atomic) file_.throw_if_failed(set(data.direction == Direction::kRead ? F_RDLCK : F_WRLCK));
  }
  RangeLock(const RangeLock&) = delete;
  ~RangeLock() {
    if (file_.is_atomic) set(F_UNLCK);
  }

 private:
  int set(short type) const {
    struct flock lock {};
    lock.l_type = type;
    lock.l_whence = SEEK_SET;
    lock.l_start = range_.begin;
    lock.l_len = range_.end - range_.begin;
    return TEMP_FAILURE_RETRY(fcntl(file_.descriptor.get(), F_OFD_SETLKW, &lock)) == 0 ? 0 : errno;
  }

  const File& file_;
  const Interval range_;
};

Count move_unconverted(const FileData& data, Cursor& cursor) {
  const Buffer& buffer = data.buffer;
  if (buffer.is_contiguous()) return cursor.move(pointer_to(buffer.start()), buffer.bytes());
  const Memory staging = allocate(std::min(buffer.bytes(), kStagingBytes));
  for (Count done = 0; done < buffer.bytes(); done += kStagingBytes) {
    const Count bytes = std::min(buffer.bytes() - done, kStagingBytes);
    if (data.direction == Direction::kWrite) buffer.pack(done, bytes, staging.get());
    const Count moved = cursor.move(staging.get(), bytes);
    if (data.direction == Direction::kRead) buffer.unpack(done, moved, staging.get());
    if (moved < bytes) return done + moved;
  }
  return buffer.bytes();
}

Count move_converted(const FileData& data, Cursor& cursor, const Representation& representation) {
  const Layout& layout = *data.buffer.layout;
  const Count bytes_each = representation.packed_size(layout);
  const Count step = std::clamp<Count>(kStagingBytes / bytes_each, 1, data.buffer.count);
  const Memory staging = allocate(step * bytes_each);
  for (Count done = 0; done < data.buffer.count; done += step) {
    const Count bytes = std::min(data.buffer.count - done, step) * bytes_each;
    auto conversion_of = [&](Count present) {
      const auto [items, whole_bytes] = representation.prefix_of(layout, present);
      return Conversion{data.buffer,
                        data.type,
                        done * layout.elements(),
                        items,
                        {staging.get(), static_cast<std::size_t>(whole_bytes)}};
    };
    if (data.direction == Direction::kWrite) representation.write(conversion_of(bytes));
    const Count moved = cursor.move(staging.get(), bytes);
    const Conversion present = conversion_of(moved);
    if (data.direction == Direction::kRead && present.items > 0) representation.read(present);
    if (moved < bytes) return layout.bytes_in(present.first_item + present.items);
  }
  return data.buffer.bytes();
}

}  // namespace

Count transfer(const FileData& data, Count position) {
  const View& view = data.file.view;
  const Count bytes = data.bytes_in_file();
  if (bytes == 0 || view.tile->size() == 0) return 0;
  const Count last = checked_add(view.data_before(position), bytes - 1);
  const RangeLock lock(data, {view.offset_of(position), checked_add(view.offset_of_data(last), 1)});

  const bool is_read = data.direction == Direction::kRead;
  data.file.is_written |= !is_read;
  if (is_read) note_outside_input();
  Cursor cursor(data.file, data.direction, position);
  const Representation& representation = *view.representation;
  const bool converts = static_cast<bool>(is_read ? representation.read : representation.write);
  return converts ? move_converted(data, cursor, representation) : move_unconverted(data, cursor);
}

}  // namespace strictmpi
