// The constructors of communicators (dup, create and split), and their freeing. The members of a new communicator agree
// on its context, which one of them proposes with fresh_context(). A constructor returns null to a process that is not
// in the new communicator.
#pragma once

#include "runtime/collectives/arguments.h"
#include "runtime/communicators/comm.h"
#include "runtime/requests/request.h"

namespace strictmpi {

struct PendingComm {
  Ref<Comm> comm;
  Ref<Request> request;
};

// Collectively makes a communicator over the same processes as `parent`, for the library's own use.
Ref<Comm> private_comm(Comm& parent);

// Completes `child`, whose groups are set, with its context and with the family and error handler of `parent`.
Ref<Comm> init_from_parent(const Comm& parent, Ref<Comm> child, Context context);

// Completes a communicator that has no parent, and so is the root of a new family (see Comm::family).
Ref<Comm> init_as_family_root(Ref<Comm> comm, Context context, Errhandler& errhandler, const Hints& hints = {});

// Agrees on a context among processes that share no communicator yet. Calls match only if they give the same members
// and name.
Context agree_on_context_by_name(const Members& members, std::uint64_t name);

PendingComm comm_idup(Comm& parent, const Hints& hints);
Ref<Comm> comm_dup(Comm& parent, const Hints& hints);
Ref<Comm> comm_create(Comm& parent, const Members& members);
Ref<Comm> comm_create_group(Comm& parent, const Members& members, int tag);
Ref<Comm> comm_create_from_group(const Members& members, std::string_view tag, const Hints& hints,
                                 Errhandler& errhandler);

// For the next two functions, the parent is `arguments.comm`.
Ref<Comm> comm_of_members(CollectiveArguments arguments, const Members& members);
Ref<Comm> comm_split(CollectiveArguments arguments, Count color, int key);

void comm_free(Comm& comm);
void comm_disconnect(Comm& comm);

}  // namespace strictmpi
