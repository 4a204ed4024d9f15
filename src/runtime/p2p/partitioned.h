// Partitioned sends and receives. The data is one ordinary message, which leaves once all partitions are ready: the
// standard promises no partition's arrival before that.
#pragma once

#include "runtime/datatypes/buffer.h"
#include "runtime/p2p/route.h"
#include "runtime/requests/request.h"

namespace strictmpi {

class Partitioned : public Request {
 public:
  enum class Side { kSend, kReceive };

  Partitioned(Side side, const Buffer& buffer, Count partitions, Route route);

  Side side() const { return side_; }
  Count partitions() const { return partitions_; }

  // Returns the call that has marked the partition as ready in this run, or an empty Site if none has.
  Site marked_at(Count partition) const { return marks_[partition]; }
  void mark_ready(const Counts& partitions);
  bool has_arrived();

  void await() override;
  bool has_standard_send() const override { return side_ == Side::kSend; }
  void list_edges(WaitForEdges& edges) const override;
  bool must_be_completed() const override { return true; }

 private:
  void begin() override;
  void child_completed(Request& message) override;

  const Side side_;
  const Count partitions_;
  Ref<Request> message_;
  std::vector<Site> marks_;
  Count unmarked_ = 0;
  bool is_awaited_ = false;
  // MPI_Parrived has said so.
  bool has_arrived_ = false;
};

}  // namespace strictmpi
