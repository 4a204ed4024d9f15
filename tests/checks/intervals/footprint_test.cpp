#include "checks/intervals/footprint.h"

#include <set>

#include "checks/intervals/byte_counts.h"
#include "runtime/datatypes/type_model.h"

namespace strictmpi::checks {
namespace {

struct ModelledBuffer {
  Buffer buffer;
  // The addresses of the buffer's bytes, in the order of the packed data.
  std::vector<Address> bytes;

  bool has(Address address) const { return std::ranges::count(bytes, address) > 0; }
};

ModelledBuffer any_buffer() {
  const auto [type, map] = random_type(2);
  const Buffer buffer{pick(1000, 1100), pick(1, 3), type->layout};
  RC_PRE(buffer.bytes() > 0);
  std::vector<Address> bytes = map.repeated(buffer.count).byte_offsets();
  for (Address& byte : bytes) byte += buffer.address;
  return {buffer, bytes};
}

TEST(Footprint, FindsAByteThatTwoBuffersShare) {
  expect_property(1000, [] {
    const ModelledBuffer one = any_buffer();
    const ModelledBuffer other = any_buffer();
    const bool do_share = std::ranges::any_of(one.bytes, [&](Address byte) { return other.has(byte); });
    // The second answer comes from the cache.
    for (int round = 0; round < 2; ++round) {
      const std::optional<Address> shared = shared_byte(one.buffer, other.buffer);
      RC_ASSERT(shared.has_value() == do_share);
      if (shared) RC_ASSERT(one.has(*shared) && other.has(*shared));
    }
  });
}

TEST(ByteCounts, KnowWhetherABufferSharesAByteWithThoseThatRemain) {
  expect_property(300, [] {
    const std::array added{any_buffer(), any_buffer(), any_buffer()};
    const ModelledBuffer asked = any_buffer();
    ByteCounts counts;
    for (const ModelledBuffer& each : added) counts.add(each.buffer);
    std::multiset<Address> covered;
    for (const ModelledBuffer& each : added) covered.insert(each.bytes.begin(), each.bytes.end());
    for (const ModelledBuffer& removed : added) {
      const bool is_covered = std::ranges::any_of(asked.bytes, [&](Address byte) { return covered.contains(byte); });
      RC_ASSERT(counts.covers_any_of(asked.buffer) == is_covered);
      counts.remove(removed.buffer);
      for (const Address byte : removed.bytes) covered.erase(covered.find(byte));
    }
    RC_ASSERT(!counts.covers_any_of(asked.buffer));
  });
}

TEST(Footprint, LiesWithinItsIntervals) {
  expect_property(1000, [] {
    const ModelledBuffer model = any_buffer();
    std::vector<StridedInterval> intervals;
    for_each_interval(model.buffer, [&](const StridedInterval& interval) { intervals.push_back(interval); });
    for (const Address byte : model.bytes) {
      RC_ASSERT(std::ranges::any_of(intervals, [&](const StridedInterval& interval) {
        return interval.covers({byte, 1});
      }));
    }
  });
}

TEST(Footprint, FitsUpToItsFirstByteOutside) {
  expect_property(1000, [] {
    const ModelledBuffer model = any_buffer();
    const Interval memory{pick(900, 1050), pick(1050, 1300)};
    auto is_outside = [&](Address byte) { return byte < memory.begin || byte >= memory.end; };
    RC_ASSERT(bytes_within(model.buffer, memory) ==
              std::ranges::find_if(model.bytes, is_outside) - model.bytes.begin());
  });
}

}  // namespace
}  // namespace strictmpi::checks
