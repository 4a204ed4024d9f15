// The origin's side of RMA operations: put, get and the atomic operations. Each is a request that completes when the
// origin's buffers can be reused; completion at the target is left to synchronization.h. An operation is sent in
// self-contained fragments, except that a large, contiguous put or get on one host is copied directly, and that the
// origin carries out most small ones itself (mapped_accesses.h).
#pragma once

#include "runtime/datatypes/buffer.h"
#include "runtime/reductions/op.h"
#include "runtime/requests/request.h"
#include "runtime/windows/window.h"

namespace strictmpi {

// The target memory of an RMA operation. The buffer's address is an offset in bytes from the window's base.
struct RemoteBuffer {
  Window& window;
  int rank;
  Buffer buffer;
};

Ref<Request> make_put(const Buffer& origin, const RemoteBuffer& target);
Ref<Request> make_get(Buffer result, const RemoteBuffer& target);
Ref<Request> make_accumulate(Buffer origin, const RemoteBuffer& target, const Op& op);
Ref<Request> make_get_accumulate(Buffer origin, Buffer result, const RemoteBuffer& target, const Op& op);
Ref<Request> make_compare_and_swap(Buffer origin, Buffer compare, Buffer result, const RemoteBuffer& target);

}  // namespace strictmpi
