#include "checks/signatures/signature.h"

#include <set>

#include "runtime/datatypes/type_model.h"

namespace strictmpi::checks {
namespace {

// The model's types are told apart by their sizes.
std::optional<Count> first_differing_element(const TypeMap& first, const TypeMap& second) {
  const std::size_t first_length = first.entries.size();
  const std::size_t second_length = second.entries.size();
  for (std::size_t index = 0; index < first_length * second_length; ++index) {
    if (first.entries[index % first_length].size != second.entries[index % second_length].size) return index;
  }
  return std::nullopt;
}

// Rebuilds the sequence as one flat struct, repeated a few times, and perhaps with one element changed.
ModelledType rebuilt(const TypeMap& map) {
  TypeMap flat = map.repeated(pick(1, 3));
  if (pick(0, 1) == 0) flat.entries[pick(0, std::ssize(flat.entries) - 1)].size = Count{1} << pick(0, 3);
  const std::map<Count, const char*> names{{1, "MPI_CHAR"}, {2, "MPI_SHORT"}, {4, "MPI_INT"}, {8, "MPI_DOUBLE"}};
  Datatypes types;
  for (const TypeMap::Entry& entry : flat.entries) types.emplace_back(named_datatype(names.at(entry.size)));
  return {type_struct(Counts(types.size(), 1), Counts(types.size(), 0), types), flat};
}

TEST(Signature, DiffersWhereTheListedTypesDo) {
  expect_property(1000, [] {
    const ModelledType sent = random_type(4);
    if (sent.map.entries.empty()) return;
    const ModelledType received = pick(0, 2) == 0 ? random_type(4) : rebuilt(sent.map);
    if (received.map.entries.empty()) return;

    const std::optional<Count> expected = first_differing_element(sent.map, received.map);
    RC_ASSERT((pattern_of(*sent.type->layout) == pattern_of(*received.type->layout)) == !expected);
    const Differences differences(Signature::of(*sent.type->layout), Signature::of(*received.type->layout));
    const std::optional<Difference> found = differences.within(Count{1} << 40);
    RC_ASSERT(found.has_value() == expected.has_value());
    if (!found || !expected) return;
    RC_ASSERT(found->element == *expected);
    RC_ASSERT(found->offset == sent.type->layout->bytes_in(*expected));
    RC_ASSERT(!differences.within(found->offset));
  });
}

TEST(Signature, FindsADifferenceBehindATrillionElements) {
  auto pair_with = [](Datatype& first, Count count, const char* last) {
    return type_struct({count, 1}, {0, 0}, {first, named_datatype(last)});
  };
  const Ref<Datatype> record = pair_with(named_datatype("MPI_INT"), 1, "MPI_DOUBLE");
  const Ref<Datatype> sent = pair_with(*record, 500'000'000'000, "MPI_FLOAT");
  const Differences differences(Signature::of(*sent->layout), Signature::of(*record->layout));
  EXPECT_EQ(differences.within(sent->layout->size()).value_or(Difference{}).element, 1'000'000'000'000);
}

TEST(Signature, GivesEachBasicTypeItsOwnPattern) {
  std::set<Pattern> patterns;
  for (const Basic& type : basic_types()) patterns.insert(pattern_of(*named_datatype(type.name).layout));
  EXPECT_EQ(patterns.size(), basic_types().size());
}

std::optional<Difference::Kind> kind_of(const char* sent, const char* received) {
  const Differences differences(Signature::of(*named_datatype(sent).layout),
                                Signature::of(*named_datatype(received).layout));
  const std::optional<Difference> difference = differences.within(100);
  return difference ? std::optional(difference->kind) : std::nullopt;
}

TEST(Signature, TellsNamesFromRepresentations) {
  using enum Difference::Kind;
  EXPECT_EQ(kind_of("MPI_INT", "MPI_INT32_T"), kName);
  EXPECT_EQ(kind_of("MPI_DOUBLE", "MPI_DOUBLE_PRECISION"), kName);
  EXPECT_EQ(kind_of("MPI_CHAR", "MPI_CHARACTER"), kName);
  EXPECT_EQ(kind_of("MPI_UINT8_T", "MPI_BYTE"), kByte);
  EXPECT_EQ(kind_of("MPI_INT", "MPI_UNSIGNED"), kType);
  EXPECT_EQ(kind_of("MPI_INT", "MPI_LOGICAL"), kType);
  EXPECT_EQ(kind_of("MPI_C_COMPLEX", "MPI_FLOAT"), kType);
  EXPECT_EQ(kind_of("MPI_PACKED", "MPI_FLOAT"), std::nullopt);
  EXPECT_EQ(kind_of("MPI_2INT", "MPI_INT"), std::nullopt);
}

}  // namespace
}  // namespace strictmpi::checks
