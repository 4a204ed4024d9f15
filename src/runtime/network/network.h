// Carries records between numbered nodes over libfabric, in order for each pair, and drops datagrams that lack the
// job's secret. Records share numbered datagrams, and large data can go straight from buffer to buffer as a bulk
// transfer. A receipt is a cumulative acknowledgement of the datagrams that a node has consumed. No function blocks,
// and callers must serialize all use of a Network.
#pragma once

#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <set>

#include "runtime/base/hash_tables.h"
#include "runtime/network/datagram.h"

namespace strictmpi {

class Network {
 public:
  // Returns a node's address, or an empty string while that is not known.
  using Directory = std::function<std::string_view(int node)>;

  Network(const Secret& secret, int self, Directory directory);

  Fabric& fabric() { return fabric_; }

  // Returns room for a record, which must not be empty, or null if too much is in flight. Committed records share a
  // datagram until push().
  std::byte* reserve(int node, Count bytes);
  void commit(int node, Count bytes);
  void push();
  bool has_unsent() const { return !pushing_.empty(); }

  // Posts the receive for a bulk transfer. Returns the ticket that the sender needs, or 0 if the data has to travel in
  // records.
  std::uint64_t expect_bulk(int node, std::span<std::byte> buffer);
  // The caller repeats this call until it returns true, when the data has been sent. Records that are committed after
  // that arrive after the data.
  bool send_bulk(int node, std::uint64_t ticket, Bytes bytes);

  // Processes completions. Returns true if there is a record, or if reserve() or has_delivered() may now succeed.
  bool look();
  // Returns the next record, which stays valid until consume(), or an empty span if there is none.
  Bytes peek();
  int sender() const { return static_cast<int>(arrived_.front()->header.sender); }
  void consume();
  // Whether room has become free or a receipt has arrived since the last call.
  bool take_change() { return std::exchange(has_changed_, false); }

  // Whether all nodes, except those for which `is_gone` is true, have consumed all that was committed. Requests the
  // receipts that are missing.
  bool has_delivered(const std::function<bool(int node)>& is_gone);
  // Returns the nodes to which a datagram has been lost or refused since the last call, with the reasons.
  std::map<int, std::string> take_broken_links() { return std::exchange(broken_, {}); }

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

    // Counts of outgoing datagrams: all that were begun; those up to the last one with records; those for which a
    // receipt has been requested; and those that the node has confirmed.
    std::uint32_t begun = 0;
    std::uint32_t filled = 0;
    std::uint32_t asked = 0;
    std::uint32_t confirmed = 0;

    // Counts of incoming datagrams: those that have been put in order, and those that have been consumed.
    std::uint32_t queued = 0;
    std::uint32_t taken = 0;
  };

  Datagram& make_datagram();
  Datagram& begin_datagram(int node, Link& link);
  Datagram& last_unsent(int node, Link& link);
  void push_to(int node, Link& link);
  bool is_posted(const Fabric::Attempt& attempt, int node);
  void note_refusal(int node, const std::string& reason);
  bool post_bulk(Link& link, Bytes bytes, Bulk& bulk);
  void note_sent(Datagram& datagram, const Fabric::Completion& completion);
  void note_received(Datagram& datagram, const Fabric::Completion& completion);
  void note_bulk(Bulk& bulk, const Fabric::Completion& completion);
  void queue_in_order();
  void finish_first_datagram();
  void post_receives();

  const Secret secret_;
  const int self_;
  const Directory directory_;
  Fabric fabric_;
  HashMap<int, Link> links_;
  std::map<std::uint64_t, Bulk> bulks_;
  std::uint64_t tickets_ = 0;
  std::set<int> pushing_;
  std::map<int, std::string> broken_;
  std::set<int> refused_;
  bool was_refused_ = false;
  bool has_changed_ = false;

  std::vector<std::unique_ptr<Datagram>> datagrams_;
  std::vector<Datagram*> spare_;
  int sending_datagrams_ = 0;
  std::vector<Datagram*> unposted_;
  // Receives complete in any order, so datagrams wait here for their predecessors.
  std::vector<Datagram*> out_of_order_;
  std::deque<Datagram*> arrived_;
  Count consumed_bytes_ = 0;
};

}  // namespace strictmpi
