#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <set>

#include "runtime/network/datagram.h"

namespace strictmpi {

// Carries records between numbered nodes that hold the same secret, in order for each pair. It never waits.
class Network {
 public:
  // A node's address, or nothing while that is not known.
  using Directory = std::function<std::string_view(int node)>;

  Network(const Secret& secret, int self, Directory directory);

  Fabric& fabric() { return fabric_; }

  // Room for a record that is not empty, or null if too much is on its way. Records that are committed share a
  // datagram until push().
  std::byte* reserve(int node, Count bytes);
  void commit(int node, Count bytes);
  void push();
  bool has_unsent() const { return !pushing_.empty(); }

  // A bulk goes from memory to memory. Its sender needs the ticket, which is 0 if the data has to travel in records.
  std::uint64_t expect_bulk(int node, std::span<std::byte> room);
  // It is called again until it has left. Records that are committed after that arrive after it.
  bool send_bulk(int node, std::uint64_t ticket, Bytes bytes);

  // Takes in what has happened. True if there is a record, or reserve() or has_delivered() may now say otherwise.
  bool look();
  // The next record, which stays until consume(). Empty if there is none.
  Bytes peek();
  int sender() const { return static_cast<int>(arrived_.front()->header.sender); }
  void consume();
  // Whether there has been room or a receipt since the last call.
  bool take_change() { return std::exchange(has_changed_, false); }

  // Whether the nodes have consumed all that was committed, apart from those that `is_gone`. It asks for receipts.
  bool has_delivered(const std::function<bool(int node)>& is_gone);
  // The nodes to which a datagram has been lost since the last call.
  std::set<int> take_broken() { return std::exchange(broken_, {}); }

 private:
  struct Bulk : Fabric::Operation {
    int node;
    bool is_outgoing;
    bool has_left = false;
  };

  struct Link {
    std::optional<Fabric::Destination> destination;
    std::list<Datagram*> unsent;
    int datagrams_in_use = 0;

    std::uint32_t begun = 0;
    // Each counts datagrams: up to the last with records, to the last that asks for a receipt, and to the last receipt.
    std::uint32_t filled = 0;
    std::uint32_t asked = 0;
    std::uint32_t confirmed = 0;

    std::uint32_t queued = 0;
    std::uint32_t taken = 0;
  };

  Datagram& make_datagram();
  Datagram& begin_datagram(int node, Link& link);
  Datagram& last_unsent(int node, Link& link);
  void push_to(int node, Link& link);
  void note_sent(Datagram& datagram, bool has_failed);
  void note_received(Datagram& datagram, const Fabric::Completion& completion);
  void note_bulk(Bulk& bulk, bool has_failed);
  void queue_in_order();
  void finish_first_datagram();
  void post_receives();

  const Secret secret_;
  const int self_;
  const Directory directory_;
  Fabric fabric_;
  absl::flat_hash_map<int, Link> links_;
  std::map<std::uint64_t, Bulk> bulks_;
  std::uint64_t tickets_ = 0;
  std::set<int> pushing_;
  std::set<int> broken_;
  bool was_refused_ = false;
  bool has_changed_ = false;

  std::vector<std::unique_ptr<Datagram>> datagrams_;
  std::vector<Datagram*> spare_;
  int sending_datagrams_ = 0;
  std::vector<Datagram*> unposted_;
  // Receives complete in any order.
  std::vector<Datagram*> early_;
  std::deque<Datagram*> arrived_;
  Count consumed_bytes_ = 0;
};

}  // namespace strictmpi
