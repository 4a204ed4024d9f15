#include "checks/files/footprint.h"

#include <bit>

#include "checks/memory/checksum.h"
#include "runtime/datatypes/runs.h"

namespace strictmpi::checks {
namespace {

constexpr std::size_t kMostFilePieces = 1 << 16;
constexpr Count kSampleBytes = sizeof(protocol::FileSample::value);
constexpr Count kSamplesOfAccess = 8;
constexpr Count kUsualSamples = 48;
constexpr std::size_t kMostSamples = 512;

// Samples lie at multiples of powers of two, which get smaller towards both ends of the access. So two accesses that
// overlap at their ends, by however little, have a sample at the same offset.
Count sample_after(Count offset, Interval access) {
  const Count nearer_end = std::min(offset - access.begin, access.end - 1 - offset);
  const Count widest = std::clamp<Count>(nearer_end, 0, access.length() / kSamplesOfAccess);
  const Count step = std::max(kSampleBytes, static_cast<Count>(std::bit_floor<std::uint64_t>(widest)));
  return offset + step - offset % step;
}

void thin_out(std::vector<protocol::FileSample>& samples, Interval access) {
  Count next_sample = access.begin;
  std::erase_if(samples, [&](const protocol::FileSample& each) {
    if (each.offset + each.bytes <= next_sample) return true;
    next_sample = sample_after(std::max<Count>(each.offset, next_sample), access);
    return false;
  });
}

// A visitor of the runs that an access covers in the file.
struct AccessDescriber {
  void operator()(Address offset, Count length) { equal_runs(offset, length, length, 1); }

  void equal_runs(Address first, Count length, Count stride, Count runs) {
    maker.add({first, first + length}, stride, runs);
    if (samples != nullptr && runs > 0 && stride > 0) take_samples(first, length, stride, runs);
    packed += length * runs;
  }

  void take_samples(Address first, Count length, Count stride, Count runs) {
    for (; next_sample < first + (runs - 1) * stride + length; next_sample = sample_after(next_sample, span)) {
      const Count run = std::min((next_sample - first) / stride, runs - 1);
      const Count within = next_sample - first - run * stride;
      if (next_sample < first || within >= length) continue;
      protocol::FileSample& sample = samples->emplace_back();
      sample = {next_sample, std::min(kSampleBytes, length - within)};
      data.pack(packed + run * length + within, sample.bytes, reinterpret_cast<std::byte*>(&sample.value));
    }
  }

  const Buffer& data;
  Interval span;
  IntervalMaker& maker;
  // The pointer is null if no samples are wanted.
  std::vector<protocol::FileSample>* samples;
  Count packed = 0;
  Count next_sample = span.begin;
};

}  // namespace

bool describe_access(const FileData& data, Count position, protocol::FileEvent& event) {
  const View& view = data.file.view;
  const Count first = view.data_before(position);
  const Count bytes = data.bytes_in_file();
  const bool has_samples = data.direction == Direction::kWrite && !view.representation->write && may_take_checksums();
  const Count start = view.offset_of_data(first);
  if (has_samples) event.samples.reserve(std::min(bytes / kSampleBytes + 1, kUsualSamples));
  const Interval span{start, std::max(start, view.offset_of_data(first + bytes - 1)) + 1};

  auto keep = [&](const StridedInterval& piece) {
    if (event.bytes.size() <= kMostFilePieces) event.bytes.push_back(piece);
  };
  IntervalMaker maker(keep);
  for_each_run(*view.tile, view.displacement, first, bytes,
               AccessDescriber{data.buffer, span, maker, has_samples ? &event.samples : nullptr});
  maker.finish();
  return event.bytes.size() <= kMostFilePieces;
}

bool try_to_extend(protocol::FileEvent& earlier, const protocol::FileEvent& later) {
  if (earlier.bytes.size() != 1 || later.bytes.size() != 1 || later.bytes[0].runs != 1) return false;
  StridedInterval& whole = earlier.bytes[0];
  if (!whole.try_to_append(later.bytes[0].run(0))) return false;

  std::ranges::copy(later.samples, std::back_inserter(earlier.samples));
  if (earlier.samples.size() > kMostSamples) thin_out(earlier.samples, {whole.begin, whole.end()});
  return true;
}

}  // namespace strictmpi::checks
