// Tests layouts, mostly by comparing random datatypes with their explicit type maps (type_model.h).

#include <numeric>
#include <set>

#include "runtime/datatypes/buffer.h"
#include "runtime/datatypes/overlap.h"
#include "runtime/datatypes/runs.h"
#include "runtime/datatypes/type_model.h"
#include "runtime/errors/problem.h"

namespace strictmpi {
namespace {

constexpr int kCases = 2000;
constexpr int kDepth = 3;

Counts walked_offsets(const Layout& layout, Count skip, Count bytes) {
  Counts offsets;
  for_each_run(layout, 0, skip, bytes, [&](Address start, Count length) {
    for (Count byte = 0; byte < length; ++byte) offsets.push_back(start + byte);
  });
  return offsets;
}

TEST(Layout, HasTheSizeAndBoundsOfItsTypeMap) {
  expect_property(kCases, [] {
    const auto [type, map] = random_type(kDepth);
    RC_ASSERT(type->layout->size() == std::ssize(map.byte_offsets()));
    RC_ASSERT(type->layout->lower_bound() == map.lower_bound());
    RC_ASSERT(type->layout->extent() == map.extent());
    RC_ASSERT(type->layout->data().begin == map.data_begin());
    RC_ASSERT(type->layout->data().end == map.data_end());
  });
}

TEST(Layout, WalksAnyStretchInTheOrderOfItsTypeMap) {
  expect_property(kCases, [] {
    const auto [type, map] = random_type(kDepth);
    const Counts all = map.repeated(pick(0, 3)).byte_offsets();
    const int begin = pick(0, static_cast<int>(all.size()));
    const int end = pick(begin, static_cast<int>(all.size()));
    RC_ASSERT(walked_offsets(*type->layout, begin, end - begin) == Counts(all.begin() + begin, all.begin() + end));
  });
}

TEST(Layout, CountsTheElementsOfAnyPrefix) {
  expect_property(kCases, [] {
    const auto [type, map] = random_type(kDepth);
    Count bytes = 0;
    Count elements = 0;
    for (const TypeMap::Entry& entry : map.repeated(2).entries) {
      RC_ASSERT(type->layout->elements_in(bytes).value_or(-1) == elements);
      RC_ASSERT(type->layout->bytes_in(elements) == bytes);
      RC_ASSERT(entry.size == 1 || !type->layout->elements_in(bytes + entry.size - 1));
      bytes += entry.size;
      ++elements;
    }
    RC_ASSERT(type->layout->elements_in(bytes).value_or(-1) == elements);
  });
}

TEST(Layout, FindsOverlapExactlyWhereThereIsSome) {
  expect_property(kCases, [] {
    const auto [type, map] = random_type(kDepth);
    // The search runs twice, since the layout caches the first result.
    for (const int count : {pick(0, 4), pick(0, 4)}) {
      const Counts offsets = map.repeated(count).byte_offsets();
      const std::optional<Count> found = find_overlap(*type->layout, count);
      RC_ASSERT(found.has_value() == (std::set(offsets.begin(), offsets.end()).size() < offsets.size()));
      RC_ASSERT(!found || std::ranges::count(offsets, *found) > 1);
    }
  });
}

TEST(Buffer, PacksTheBytesOfItsTypeMapAndUnpacksThemBack) {
  expect_property(kCases, [] {
    const auto [type, map] = random_type(kDepth);
    const int count = pick(1, 3);
    const TypeMap all = map.repeated(count);
    std::vector<std::uint8_t> original(all.data_end() - all.data_begin() + 1);
    std::iota(original.begin(), original.end(), 1);
    std::vector<std::uint8_t> expected(original.size());
    for (const Count offset : all.byte_offsets())
      expected[offset - all.data_begin()] = original[offset - all.data_begin()];

    std::vector<std::uint8_t> copied(original.size());
    copy({address_of(original.data()) - all.data_begin(), count, type->layout},
         {address_of(copied.data()) - all.data_begin(), count, type->layout});
    RC_ASSERT(copied == expected);
  });
}

TEST(Layout, RefusesSizesThatOverflow) {
  const Ref<Datatype> huge = type_contiguous(Count{1} << 40, named_datatype("MPI_DOUBLE"));
  EXPECT_THROW(type_contiguous(Count{1} << 40, *huge), Problem);
  EXPECT_THROW(type_vector(Measured::kInExtents, 2, 1, Count{1} << 40, *huge), Problem);
  EXPECT_THROW(type_resized(*huge, INT64_MAX, 1), Problem);
  EXPECT_THROW(type_indexed(Measured::kInBytes, {1, 1}, {INT64_MIN, 0}, *huge), Problem);
}

TEST(Layout, SettlesOverlapInAHugeTypeFromItsStructure) {
  const Ref<Datatype> sparse = type_vector(Measured::kInExtents, Count{1} << 40, 1, 2, named_datatype("MPI_INT"));
  EXPECT_FALSE(find_overlap(*sparse->layout, 1000));
  EXPECT_TRUE(find_overlap(*type_resized(*sparse, 0, 0)->layout, 2));
}

}  // namespace
}  // namespace strictmpi
