#include "runtime/processes/ports.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <poll.h>
#include <sys/socket.h>

#include <deque>

#include "generated/catalogue.h"
#include "runtime/comm_constructors/intercomms.h"
#include "runtime/config/timeouts.h"
#include "runtime/processes/protocol.h"
#include "runtime/progress/fragmentation.h"
#include "runtime/state/job.h"

namespace strictmpi {
namespace {

constexpr const char* kPortScheme = "strictmpi";

struct PortName {
  static std::optional<PortName> parse(std::string_view text) {
    const std::vector<std::string> parts = absl::StrSplit(std::string(text), ':');
    std::uint64_t owner = 0;
    std::uint64_t number = 0;
    const bool is_valid = parts.size() == 3 && parts[0] == kPortScheme && absl::SimpleHexAtoi(parts[1], &owner) &&
                          absl::SimpleHexAtoi(parts[2], &number);
    return is_valid ? std::optional(PortName{Peer::of_key(owner), number}) : std::nullopt;
  }

  std::string text() const { return absl::StrCat(kPortScheme, ":", absl::Hex(owner.key()), ":", absl::Hex(number)); }

  Peer owner;
  std::uint64_t number;
};

struct WaitingClient {
  Peer peer;
  Cookie cookie;
  std::string group_description;
};

struct Port {
  Call opened;
  std::deque<WaitingClient> clients = {};
};

struct Ports {
  std::map<std::uint64_t, Port> open;
  // The replies to this process's connect requests. A request that is no longer waited for has no entry.
  std::map<Cookie, std::optional<std::string>> replies;
  Cookie last_cookie = 0;
};

std::uint64_t own_port(std::string_view text) {
  const std::optional<PortName> name = PortName::parse(text);
  if (name && name->owner == job().self && singleton<Ports>().open.contains(name->number)) return name->number;
  refuse(problem::PortNotOpen{text});
}

void note_dynamic_connection() {
  job().has_dynamic_connections = true;
  engine().note_oversubscription();
}

Negotiation accept_client(std::string_view name, const Members& group) {
  auto& open = singleton<Ports>().open;
  const std::uint64_t number = own_port(name);
  // Any job could connect, so this wait is never part of a deadlock.
  engine().wait_until([&] { return !open.contains(number) || !open.at(number).clients.empty(); });
  std::deque<WaitingClient>& clients = open.at(own_port(name)).clients;
  const WaitingClient client = std::move(clients.front());
  clients.pop_front();
  const GroupDescription own = GroupDescription::of(group);
  send_fragmented(client.peer, ConnectReply{client.cookie}, own.bytes());
  return {own, GroupDescription::from_bytes(client.group_description)};
}

struct ConnectTimeout {
  static ConnectTimeout of(const Comm& comm, const Hints& hints) {
    std::uint32_t seconds = 0;
    const bool is_given = absl::SimpleAtoi(hints.get("timeout").value_or(""), &seconds);
    return {Clock::now() + (is_given ? std::chrono::seconds(seconds) : timeout::kConnect),
            !comm.errhandler->ends_job()};
  }

  Clock::time_point deadline;
  // The error handler lets the program go on after a timeout, so the wait is never part of a deadlock.
  bool survives_timeout;
};

// Returns the description of the accepting group, or an empty string if no group accepts.
std::string request_connection(const PortName& name, const GroupDescription& own, ConnectTimeout limit) {
  auto& ports = singleton<Ports>();
  const Cookie cookie = ++ports.last_cookie;
  const std::optional<std::string>& reply = ports.replies[cookie];
  send_fragmented(name.owner, ConnectRequest{name.number, cookie, false}, own.bytes());

  const Ref<Comm> owner = make_internal_comm(Members({name.owner}), 0);
  auto edges = [&] {
    if (limit.survives_timeout) return no_edges();
    return Alternatives{{{EdgeKind::kSameCall, owner.get(), RankRange::only(0), kAnyTag}}};
  };
  // The owner's presence is tested before the inbox, since a reply can be the last thing that the owner sent.
  auto is_owner_gone = [&] {
    return engine().transport().presence(name.owner) != Presence::kActive && engine().transport().peek().empty();
  };
  auto is_over = [&] { return reply || is_owner_gone(); };
  if (!engine().wait_until(is_over, edges, limit.deadline)) {
    send_fragmented(name.owner, ConnectRequest{name.number, cookie, true}, "");
    engine().wait_until(is_over);
  }
  return ports.replies.extract(cookie).mapped().value_or("");
}

Negotiation negotiate_with_port(std::string_view text, const Members& group, ConnectTimeout limit) {
  const GroupDescription own = GroupDescription::of(group);
  const std::optional<PortName> name = PortName::parse(text);
  const std::string reply = name ? request_connection(*name, own, limit) : "";
  if (reply.empty()) refuse(problem::PortUnreachable{text});
  return {own, GroupDescription::from_bytes(reply)};
}

// Sends `own` and fills `other` from the socket. Returns errno, or 0.
int exchange_over_socket(int socket, const std::string& own, std::string& other) {
  const Unlocked unlocked;
  if (TEMP_FAILURE_RETRY(send(socket, own.data(), own.size(), MSG_NOSIGNAL)) < 0) return errno;
  for (std::size_t done = 0; done < other.size();) {
    pollfd readable{socket, POLLIN, 0};
    TEMP_FAILURE_RETRY(poll(&readable, 1, -1));
    const ssize_t bytes = TEMP_FAILURE_RETRY(recv(socket, &other[done], other.size() - done, 0));
    if (bytes <= 0) return bytes == 0 ? ECONNRESET : errno;
    done += bytes;
  }
  return 0;
}

}  // namespace

std::string open_port() {
  const PortName name{job().self, fresh_context()};
  singleton<Ports>().open[name.number] = {current_call()};
  return name.text();
}

void close_port(std::string_view name) {
  const auto port = singleton<Ports>().open.extract(own_port(name));
  for (const WaitingClient& client : port.mapped().clients)
    send_fragmented(client.peer, ConnectReply{client.cookie}, "");
  engine().wake_waiters();
}

bool is_closed_port(std::string_view name) {
  const std::optional<PortName> port = PortName::parse(name);
  return port && port->owner == job().self && !singleton<Ports>().open.contains(port->number);
}

std::vector<Call> open_ports() {
  std::vector<Call> calls;
  for (const auto& [number, port] : singleton<Ports>().open) calls.push_back(port.opened);
  return calls;
}

Ref<Comm> comm_accept(std::string_view name, int root, Comm& comm) {
  note_dynamic_connection();
  return intercomm_through_leader(comm, root, [&] { return accept_client(name, comm.members()); });
}

Ref<Comm> comm_connect(std::string_view name, const Hints& hints, int root, Comm& comm) {
  note_dynamic_connection();
  return intercomm_through_leader(
      comm, root, [&] { return negotiate_with_port(name, comm.members(), ConnectTimeout::of(comm, hints)); });
}

Ref<Comm> comm_join(int socket) {
  note_dynamic_connection();
  const GroupDescription own = GroupDescription::of(Members({job().self}));
  // The mark tells the other end's greeting from data that the program has left unread.
  constexpr std::string_view kMark = "StrictMPI joins:";
  const std::string greeting = std::string(kMark) + own.bytes();
  std::string reply = greeting;
  if (const int error = exchange_over_socket(socket, greeting, reply)) {
    refuse(problem::PortJoinFailed{socket, std::generic_category().message(error)});
  }
  if (!reply.starts_with(kMark)) refuse(problem::PortUnreadData{socket});
  const GroupDescription other = GroupDescription::from_bytes(reply.substr(kMark.size()));
  // The other end is on another host, or belongs to another user. The standard has no error for that.
  if (engine().transport().presence(other.group[0]) == Presence::kGone) return nullptr;
  ActiveCall::current->session = kWorldModel;
  return make_intercomm(own, other, *comm_self().errhandler);
}

void on_packet(Peer sender, const ConnectRequest& request, Bytes data) {
  WaitingClient client{sender, request.client, take_reassembled(sender, data)};
  auto& open = singleton<Ports>().open;
  std::deque<WaitingClient>* clients = open.contains(request.port) ? &open.at(request.port).clients : nullptr;
  if (clients != nullptr && !request.is_cancellation) return clients->push_back(std::move(client));

  auto is_same = [&](const WaitingClient& waiting) {
    return waiting.peer == sender && waiting.cookie == request.client;
  };
  const bool is_unanswered = !request.is_cancellation || (clients != nullptr && std::erase_if(*clients, is_same) > 0);
  if (is_unanswered) send_fragmented(sender, ConnectReply{request.client}, "");
}

void on_packet(Peer sender, const ConnectReply& reply, Bytes data) {
  std::string group_description = take_reassembled(sender, data);
  auto& replies = singleton<Ports>().replies;
  if (replies.contains(reply.client)) replies.at(reply.client) = std::move(group_description);
}

}  // namespace strictmpi
