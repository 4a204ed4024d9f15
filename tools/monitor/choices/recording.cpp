#include "monitor/choices/recording.h"

#include <absl/strings/str_cat.h>
#include <fcntl.h>

#include <filesystem>

#include "generated/catalogue.h"
#include "monitor/choices/choice_encoding.h"
#include "reports/files.h"
#include "runtime/config/options.h"

namespace strictmpi::monitor {
namespace {

using protocol::Choice;
using Milliseconds = std::chrono::milliseconds;

constexpr std::size_t kLargestRecordingMebibytes = 1024;
constexpr std::uint32_t kRecordingVersion = 1;
constexpr std::array<char, 16> kRecordingMagic = {"StrictMPI order"};
constexpr std::uint32_t kNothingIsBuffered = 1;
constexpr std::uint32_t kCollectivesLeaveEarly = 2;

struct RecordingHeader {
  std::array<char, 16> magic = kRecordingMagic;
  std::uint32_t version = kRecordingVersion;
  std::uint32_t ranks = 0;
  std::uint32_t flags = 0;
  std::uint32_t milliseconds = 0;
  // The bytes that count, with this header. A monitor that is killed can leave more.
  std::uint64_t length = 0;
};

struct BlockHeader {
  std::uint32_t rank;
  std::uint32_t length;
};

template <class T>
std::string_view as_text(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <class T>
T take_from(std::string_view& bytes) {
  T value{};
  std::memcpy(&value, bytes.data(), sizeof value);
  bytes.remove_prefix(sizeof value);
  return value;
}

bool is_valid(const Choice& choice) {
  const bool has_valid_value =
      choice.value >= 0 || choice.value == protocol::kNotYet || choice.value == protocol::kCancelled;
  return has_valid_value && choice.point.position >= 0 && choice.point.kind <= protocol::ChoiceKind::kLast;
}

// Returns false if the blocks are damaged.
bool read_blocks(std::string_view bytes, Recording& recording) {
  while (bytes.size() >= sizeof(BlockHeader)) {
    const auto [rank, length] = take_from<BlockHeader>(bytes);
    if (rank >= kMaxRanks || length > bytes.size()) return false;
    if (!decode_choices(bytes.substr(0, length), recording.of(static_cast<int>(rank)))) return false;
    bytes.remove_prefix(length);
  }
  auto are_valid = [](const protocol::Choices& choices) { return std::ranges::all_of(choices, is_valid); };
  return bytes.empty() && std::ranges::all_of(recording.by_rank, are_valid);
}

}  // namespace

protocol::Choices& Recording::of(int rank) {
  if (rank >= std::ssize(by_rank)) by_rank.resize(rank + 1);
  return by_rank[rank];
}

Count Recording::size() const {
  Count choices = 0;
  for (const protocol::Choices& each : by_rank) choices += std::ssize(each);
  return choices;
}

Recording read_recording(const std::string& path, int ranks) {
  const std::string text = reports::read_file(path, "the recording", kLargestRecordingMebibytes);
  std::string_view bytes = text;
  const std::string_view magic = as_text(kRecordingMagic);
  if (bytes.empty() || !magic.starts_with(bytes.substr(0, magic.size())))
    throw UsageError(path + " is no recording; --record makes one");
  if (bytes.size() < sizeof(RecordingHeader)) throw UsageError(path + " is cut off");
  const auto header = take_from<RecordingHeader>(bytes);
  if (header.version != kRecordingVersion)
    throw UsageError(
        absl::StrCat(path, " is a recording of version ", header.version, ", so it needs a later StrictMPI"));
  if (header.length > text.size())
    throw UsageError(absl::StrCat(path, " is cut off: it has ", text.size(), " of its ", header.length, " bytes"));
  if (std::cmp_not_equal(header.ranks, ranks))
    throw UsageError(absl::StrCat(path, " is a recording of ", header.ranks, " ranks, and this job has ", ranks));

  const protocol::Policies policies{.buffers_sends = (header.flags & kNothingIsBuffered) == 0,
                                    .collectives_leave_early = (header.flags & kCollectivesLeaveEarly) != 0};
  Recording recording{ranks, policies, Milliseconds(header.milliseconds)};
  if (header.length < sizeof header || !read_blocks(bytes.substr(0, header.length - sizeof header), recording))
    throw UsageError(path + " is a damaged recording");
  return recording;
}

RecordingWriter::RecordingWriter(const std::string& path, int ranks, protocol::Policies policies)
    : failure_("cannot write the recording " + path),
      file_(or_throw(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NONBLOCK, 0666), failure_)),
      ranks_(ranks),
      policies_(policies),
      length_(sizeof(RecordingHeader)) {
  commit({});
}

void RecordingWriter::write_at(Count offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written =
        or_throw(TEMP_FAILURE_RETRY(pwrite(file_.get(), bytes.data(), bytes.size(), offset)), failure_);
    bytes.remove_prefix(written);
    offset += written;
  }
}

void RecordingWriter::append(int rank, std::string_view choices) {
  const std::string encoded = encode_choices(choices);
  const BlockHeader header{static_cast<std::uint32_t>(rank), static_cast<std::uint32_t>(encoded.size())};
  write_at(length_, as_text(header));
  write_at(length_ + Count{sizeof header}, encoded);
  length_ += Count{sizeof header} + std::ssize(encoded);
}

void RecordingWriter::commit(Clock::duration duration) {
  RecordingHeader header;
  header.ranks = ranks_;
  header.flags = (policies_.buffers_sends ? 0 : kNothingIsBuffered) |
                 (policies_.collectives_leave_early ? kCollectivesLeaveEarly : 0);
  header.milliseconds = std::min<Count>(std::chrono::ceil<Milliseconds>(duration).count(), UINT32_MAX);
  header.length = length_;
  write_at(0, as_text(header));
}

void write_recording(const std::string& path, const Recording& recording) {
  RecordingWriter writer(path, recording.ranks, recording.policies);
  for (int rank = 0; rank < std::ssize(recording.by_rank); ++rank)
    writer.append(rank, protocol::bytes_of(recording.by_rank[rank]));
  writer.commit(recording.duration);
}

std::string name_of(protocol::ChoiceKind kind) {
  switch (kind) {
    using enum protocol::ChoiceKind;
    case kReceive:
      return phrase::choice_receive();
    case kProbe:
      return phrase::choice_probe();
    case kAny:
      return phrase::choice_any();
    case kSome:
      return phrase::choice_some();
    case kTest:
      return phrase::choice_test();
    case kCancel:
      return phrase::choice_cancel();
    case kAccess:
      return phrase::choice_access();
    case kTurn:
      break;
  }
  return phrase::choice_turn();
}

}  // namespace strictmpi::monitor
