// Generalized requests (MPI_Grequest_start), whose operation the program carries out itself.
#pragma once

#include <functional>

#include "runtime/requests/request.h"

namespace strictmpi {

class GeneralizedRequest : public Request {
 public:
  // The callbacks throw if the program's function fails.
  struct Callbacks {
    std::function<void(Status& status)> query;
    std::function<void()> free;
    std::function<void(bool is_complete)> cancel;
  };

  explicit GeneralizedRequest(Callbacks callbacks) : Request(nullptr), callbacks_(std::move(callbacks)) {}

  // Implements MPI_Grequest_complete.
  void declare_complete();

  bool is_local() const override { return true; }
  const Outcome& inspect() override;
  const Outcome& collect() override;
  void abandon() override;
  void list_edges(WaitForEdges& edges) const override {
    edges.push_back({EdgeKind::kOwnThread, nullptr, {}, 0, {}, &made()});
  }
  void cancel() override { callbacks_.cancel(is_complete()); }

 private:
  void begin() override {}

  Callbacks callbacks_;
  // MPI_Grequest_complete needs the handle even after MPI_Request_free.
  std::optional<TemporaryHandle> handle_after_free_;
};

}  // namespace strictmpi
