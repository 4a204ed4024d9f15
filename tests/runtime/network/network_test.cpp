// Tests Network with several nodes in one process. The nodes listen on the network, so the tests are disabled here, and
// tests/cluster runs them on a host of their own.

#include "runtime/network/network.h"

#include "property.h"

namespace strictmpi {
namespace {

constexpr Secret kJobsSecret{1, 2};

// A set of nodes, in which all others send to node 0.
class Nodes {
 public:
  explicit Nodes(const std::vector<Secret>& secrets) {
    for (const Secret& secret : secrets) {
      networks_.emplace_back(secret, static_cast<int>(networks_.size()),
                             [this](int node) { return std::string_view(addresses_[node]); });
      addresses_.push_back(networks_.back().fabric().address());
    }
  }

  void send(int node, const std::string& record) {
    std::byte* buffer = nullptr;
    while ((buffer = networks_[node].reserve(0, std::ssize(record))) == nullptr) exchange();
    std::memcpy(buffer, record.data(), record.size());
    networks_[node].commit(0, std::ssize(record));
  }

  void send_bulk(int node, const std::string& text, std::string& buffer) {
    const std::uint64_t ticket = networks_[0].expect_bulk(node, std::as_writable_bytes(std::span(buffer)));
    ASSERT_NE(ticket, 0U);
    while (!networks_[node].send_bulk(0, ticket, std::as_bytes(std::span(text)))) exchange();
  }

  void await_receipt(int node) {
    while (!networks_[node].has_delivered([](int /*node*/) { return false; })) exchange();
  }

  void exchange() {
    for (Network& network : networks_) {
      for (Bytes record = network.peek(); !record.empty(); network.consume(), record = network.peek()) {
        received[network.sender()].emplace_back(reinterpret_cast<const char*>(record.data()), record.size());
      }
      network.push();
    }
  }

  bool has_unsent(int node) const { return networks_[node].has_unsent(); }

  std::map<int, std::vector<std::string>> received;

 private:
  std::deque<Network> networks_;
  std::vector<std::string> addresses_;
};

TEST(DISABLED_Network, KeepsEachSendersOrderAndGivesReceipts) {
  static Nodes& nodes = *new Nodes({kJobsSecret, kJobsSecret, kJobsSecret});
  expect_property(30, [] {
    std::map<int, std::vector<std::string>> sent;
    nodes.received.clear();
    for (int count = pick(0, 40); count > 0; --count) {
      const int node = pick(1, 2);
      const int longest = *rc::gen::element(20, 30000);
      nodes.send(node, sent[node].emplace_back(pick(1, longest), static_cast<char>(count)));
      if (*rc::gen::arbitrary<bool>()) nodes.exchange();
    }
    nodes.await_receipt(1);
    nodes.await_receipt(2);
    RC_ASSERT(nodes.received == sent);
  });
}

TEST(DISABLED_Network, DeliversABulkBeforeLaterRecords) {
  static Nodes& nodes = *new Nodes({kJobsSecret, kJobsSecret});
  for (const char fill : {'a', 'b'}) {
    const std::string text(3000000, fill);
    std::string buffer(text.size(), '-');
    nodes.received.clear();
    nodes.send_bulk(1, text, buffer);
    nodes.send(1, "sent");
    while (nodes.received.empty()) nodes.exchange();
    EXPECT_TRUE(buffer == text);
  }
}

TEST(DISABLED_Network, TakesNothingFromANodeWithAnotherSecret) {
  static Nodes& nodes = *new Nodes({kJobsSecret, kJobsSecret, {1, 3}});
  nodes.send(2, "forged");
  while (nodes.has_unsent(2)) nodes.exchange();
  nodes.send(1, "genuine");
  nodes.await_receipt(1);
  EXPECT_EQ(nodes.received, (decltype(nodes.received){{1, {"genuine"}}}));
}

}  // namespace
}  // namespace strictmpi
