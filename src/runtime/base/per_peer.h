// A table of per-peer state: a vector for the ranks of this job, and maps for the processes of other jobs.
#pragma once

#include <map>

#include "runtime/base/types.h"

namespace strictmpi {

// A value is constructed on first use. A reference to it is valid until the next lookup.
template <class T>
class PerPeer {
 public:
  explicit PerPeer(JobId own_job) : own_job_(own_job) {}

  T& operator[](Peer peer) { return is_known_rank(peer) ? in_own_job_[peer.index] : find_or_make(peer); }
  // Whether the peer is in this job, and has a value.
  bool is_known_rank(Peer peer) const { return peer.job == own_job_ && peer.index < known_in_own_job_; }

  void forget(JobId job) { in_other_jobs_.erase(job); }

 private:
  STRICTMPI_RARE T& find_or_make(Peer peer) {
    if (peer.job != own_job_) return in_other_jobs_[peer.job][peer.index];
    in_own_job_.resize(peer.index + 1);
    known_in_own_job_ = in_own_job_.size();
    return in_own_job_.back();
  }

  JobId own_job_;
  // A copy of the vector's size, which the vector would have to compute on each lookup.
  std::uint32_t known_in_own_job_ = 0;
  std::vector<T> in_own_job_;
  std::map<JobId, std::map<std::uint32_t, T>> in_other_jobs_;
};

}  // namespace strictmpi
