// Compares the flags of receipts with a model that lists what is expected and what has been given.

#include "runtime/transport/receipts.h"

#include <gtest/gtest.h>

#include <memory>
#include <random>
#include <set>
#include <vector>

namespace strictmpi {
namespace {

constexpr std::size_t kFlags = ReceiptFlags::kWords * ReceiptFlags::kFlagsPerWord;

struct ReceiptsWithModel {
  void expect() {
    ASSERT_EQ(expected.has_room(), open.size() + given.size() < kFlags);
    if (!expected.has_room()) return;
    Receipt& owner = *owners.emplace_back(std::make_unique<Receipt>());
    owner = expected.expect(&owner);
    open.push_back(&owner);
  }

  // The receiver gives the receipt, or else replies.
  void answer(std::size_t position, bool gives_receipt) {
    Receipt* const owner = open[position];
    open.erase(open.begin() + static_cast<std::ptrdiff_t>(position));
    ASSERT_EQ(expected.owner_of(*owner), owner);
    if (!gives_receipt) return expected.forget(*owner);
    flags.give(*owner);
    given.insert(owner);
  }

  void take() {
    ASSERT_EQ(expected.has_any_arrived(), !given.empty());
    expected.take([this](void* owner) {
      ASSERT_EQ(given.erase(static_cast<Receipt*>(owner)), 1);
      expected.forget(*static_cast<Receipt*>(owner));
    });
    ASSERT_TRUE(given.empty());
    ASSERT_EQ(expected.empty(), open.empty());
  }

  ReceiptFlags flags{};
  ExpectedReceipts expected{flags};
  std::vector<std::unique_ptr<Receipt>> owners;
  std::vector<Receipt*> open;
  std::set<Receipt*> given;
};

TEST(Receipts, EachGivenReceiptIsTakenOnceByItsOwner) {
  std::mt19937 random(1);
  ReceiptsWithModel receipts;
  bool has_been_full = false;
  for (int round = 0; round < 500 && !HasFailure(); ++round) {
    const std::size_t most = round % 10 == 0 ? 2 * kFlags : 20;
    for (std::size_t count = random() % most; count > 0; --count) receipts.expect();
    has_been_full |= !receipts.expected.has_room();
    for (std::size_t count = random() % (receipts.open.size() + 1); count > 0; --count)
      receipts.answer(random() % receipts.open.size(), random() % 4 != 0);
    if (random() % 3 != 0) receipts.take();
  }
  EXPECT_TRUE(has_been_full);
}

}  // namespace
}  // namespace strictmpi
