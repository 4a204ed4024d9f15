#include "checks/files/footprint.h"

#include <bit>

#include "checks/memory/checksum.h"
#include "runtime/datatypes/runs.h"

namespace strictmpi::checks {
namespace {

constexpr std::size_t kMostFilePieces = 1 << 16;
constexpr Count kSampleBytes = sizeof(protocol::FileSample::value);
constexpr Count kSamplesOfAccess = 32;

// Samples lie at the multiples of a power of two, so that those of a larger access are among those of a smaller one.
Count sample_step(Count span) {
  return std::max(kSampleBytes, static_cast<Count>(std::bit_ceil<std::uint64_t>(span / kSamplesOfAccess)));
}

protocol::FileSample sample_of(const Buffer& data, Count packed, Interval rest_of_run) {
  protocol::FileSample sample{rest_of_run.begin, static_cast<int>(std::min(kSampleBytes, rest_of_run.length()))};
  data.pack(packed, sample.bytes, reinterpret_cast<std::byte*>(&sample.value));
  return sample;
}

}  // namespace

bool describe_access(const FileData& data, Count position, protocol::FileEvent& event) {
  const View& view = data.file.view;
  const Count first = view.data_before(position);
  const Count bytes = data.bytes_in_file();
  const bool has_samples = data.direction == Direction::kWrite && !view.representation->write && may_take_checksums();
  const Count step = sample_step(std::abs(view.offset_of_data(first + bytes - 1) - view.offset_of_data(first)));

  auto keep = [&](const StridedInterval& piece) {
    if (event.bytes.size() <= kMostFilePieces) event.bytes.push_back(piece);
  };
  IntervalMaker maker(keep);
  Count packed = 0;
  Count next_sample = view.offset_of_data(first);
  for_each_run(*view.tile, view.displacement, first, bytes, [&](Address offset, Count length) {
    maker.add({offset, offset + length});
    while (has_samples && next_sample < offset + length) {
      if (next_sample >= offset)
        event.samples.push_back(sample_of(data.buffer, packed + next_sample - offset, {next_sample, offset + length}));
      next_sample += step - next_sample % step;
    }
    packed += length;
  });
  maker.finish();
  return event.bytes.size() <= kMostFilePieces;
}

bool try_to_extend(protocol::FileEvent& earlier, const protocol::FileEvent& later) {
  if (earlier.bytes.size() != 1 || later.bytes.size() != 1 || later.bytes[0].runs != 1) return false;
  StridedInterval& whole = earlier.bytes[0];
  if (!whole.try_to_append(later.bytes[0].run(0))) return false;

  std::ranges::copy(later.samples, std::back_inserter(earlier.samples));
  if (std::ssize(earlier.samples) > 4 * kSamplesOfAccess) {
    const Count step = sample_step(whole.end() - whole.begin);
    std::erase_if(earlier.samples, [&](const protocol::FileSample& each) {
      return each.offset != whole.begin && each.offset % step >= std::max(kSampleBytes, whole.stride);
    });
    earlier.samples.resize(std::min<Count>(std::ssize(earlier.samples), 2 * kSamplesOfAccess));
  }
  return true;
}

}  // namespace strictmpi::checks
