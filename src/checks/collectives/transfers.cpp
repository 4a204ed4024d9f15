#include "checks/collectives/transfers.h"

#include <absl/strings/str_cat.h>

#include "checks/collectives/rank_groups.h"
#include "checks/signatures/mismatch.h"
#include "generated/catalogue.h"

namespace strictmpi::checks {
namespace {

using Amount = CallDetails::Amount;

// The faults are in order of increasing severity. A difference in type explains a difference in size, unless the former
// is only a warning.
enum class Fault { kNone, kName, kByte, kAmount, kType };

struct Transfer {
  const CallDetails* sender;
  const CallDetails* receiver;
  Amount sent;
  Amount expected;
  std::optional<Difference> difference;

  Fault fault() const {
    if (difference && difference->kind == Difference::Kind::kType) return Fault::kType;
    if (sent.bytes != expected.bytes) return Fault::kAmount;
    if (!difference) return Fault::kNone;
    return difference->kind == Difference::Kind::kByte ? Fault::kByte : Fault::kName;
  }
};

class TransferComparer {
 public:
  void compare(const CallDetails& sender, Amount sent, const CallDetails& receiver, Amount expected) {
    if (sent == expected) return;
    Transfer transfer{&sender, &receiver, sent, expected, std::nullopt};
    transfer.difference = difference_in(transfer);
    if (transfer.fault() == Fault::kNone || (worst && transfer.fault() < worst->fault())) return;

    const bool is_worse = !worst || transfer.fault() > worst->fault();
    if (is_worse) involved = {};
    involved.add(sender.rank());
    involved.add(receiver.rank());
    // A rank that disagrees with itself is the harder example to follow.
    if (is_worse || (worst->sender == worst->receiver && &sender != &receiver)) worst = transfer;
  }

  std::optional<Transfer> worst;
  RankSet involved;

 private:
  std::optional<Difference> difference_in(const Transfer& transfer) {
    const auto& [sender, receiver, sent, expected, unset] = transfer;
    const Count bytes = std::min(sent.bytes, expected.bytes);
    if (bytes == 0) return std::nullopt;
    const auto position = compared_.try_emplace({sent.pattern, expected.pattern}, sender->signatures.at(sent.pattern),
                                                receiver->signatures.at(expected.pattern));
    return position.first->second.within(bytes);
  }

  std::map<std::pair<Pattern, Pattern>, Differences> compared_;
};

std::string describe(const CallDetails& details, Amount amount) {
  return amount.bytes == 0 ? phrase::no_data() : details.signatures.at(amount.pattern).describe(amount.bytes);
}

Problem problem_of(const Transfer& transfer) {
  const auto& [sender, receiver, sent, expected, difference] = transfer;
  if (difference && transfer.fault() != Fault::kAmount) {
    return problem_of(*difference, phrase::as_sent(sender->rank()), phrase::as_received(receiver->rank()));
  }
  return problem::CollectiveAmount{sent.bytes > expected.bytes ? ErrorClass::kTruncate : ErrorClass::kCount,
                                   sender->rank(), describe(*sender, sent), receiver->rank(),
                                   describe(*receiver, expected)};
}

std::string all_amounts(const CallDetails& details) {
  std::string text;
  for (const CallDetails::Amounts* amounts : {&details.sent, &details.received}) {
    for (const Amount amount : amounts->parts) absl::StrAppend(&text, amount.pattern, ":", amount.bytes, " ");
  }
  return text;
}

}  // namespace

std::optional<Problem> check_transfers(const std::vector<CallDetails>& all_details) {
  TransferComparer comparer;
  for (int from = 0; from < std::ssize(all_details); ++from) {
    const CallDetails& sender = all_details[from];
    for (int index = 0; index < sender.sent.size(); ++index) {
      const auto [to, turn] = sender.sent.edge(index);
      const Amount expected = all_details[to].received.along({from, turn}).value_or(Amount());
      comparer.compare(sender, sender.sent.part(index), all_details[to], expected);
    }
  }
  if (!comparer.worst) return std::nullopt;
  const RankGroups groups(all_details, [&](const CallDetails& each) {
    return comparer.involved.contains(each.rank()) ? RankGroups::GroupKey(all_amounts(each)) : std::nullopt;
  });
  return groups.report(problem_of(*comparer.worst));
}

}  // namespace strictmpi::checks
