#include "runtime/processes/ports.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <poll.h>
#include <sys/socket.h>

#include <deque>

#include "generated/catalogue.h"
#include "runtime/comms/intercomms.h"
#include "runtime/job/job.h"
#include "runtime/processes/protocol.h"
#include "runtime/progress/letters.h"

namespace strictmpi {
namespace {

constexpr const char* kPortScheme = "strictmpi";
constexpr std::chrono::seconds kUsualTimeout{180};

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

struct WaitingCaller {
  Peer peer;
  Cookie cookie;
  std::string introduction;
};

struct Port {
  Call opened;
  std::deque<WaitingCaller> callers = {};
};

struct Ports {
  std::map<std::uint64_t, Port> open;
  // The answers to this process's knocks. A knock that has been given up has no entry.
  std::map<Cookie, std::optional<std::string>> answers;
  Cookie last_knock = 0;
};

std::uint64_t own_port(std::string_view text) {
  const std::optional<PortName> name = PortName::parse(text);
  if (name && name->owner == job().self && immortal<Ports>().open.contains(name->number)) return name->number;
  refuse(problem::PortNotOpen{text});
}

void note_newcomers() {
  job().has_loose_ties = true;
  engine().note_crowding();
}

Negotiation accept_caller(std::string_view name, const Members& group) {
  auto& open = immortal<Ports>().open;
  const std::uint64_t number = own_port(name);
  // Any job could call, so this wait is never part of a deadlock.
  engine().wait_until([&] { return !open.contains(number) || !open.at(number).callers.empty(); });
  std::deque<WaitingCaller>& callers = open.at(own_port(name)).callers;
  const WaitingCaller caller = std::move(callers.front());
  callers.pop_front();
  const Introduction own = Introduction::of(group);
  send_letter(caller.peer, Welcome{caller.cookie}, own.bytes());
  return {own, Introduction::from_bytes(caller.introduction)};
}

struct Patience {
  static Patience of(const Comm& comm, const Hints& hints) {
    std::uint32_t seconds = 0;
    const bool is_given = absl::SimpleAtoi(hints.get("timeout").value_or(""), &seconds);
    return {Clock::now() + (is_given ? std::chrono::seconds(seconds) : kUsualTimeout), !comm.errhandler->ends_job()};
  }

  Clock::time_point deadline;
  // Then the wait is never part of a deadlock.
  bool survives_timeout;
};

// Empty if nobody accepts.
std::string knock(const PortName& name, const Introduction& own, Patience patience) {
  auto& ports = immortal<Ports>();
  const Cookie cookie = ++ports.last_knock;
  const std::optional<std::string>& answer = ports.answers[cookie];
  send_letter(name.owner, Knock{name.number, cookie, false}, own.bytes());

  const Ref<Comm> owner = improvised_comm(Members({name.owner}), 0);
  auto needs = [&] {
    if (patience.survives_timeout) return needs_nothing();
    return Alternatives{{{NeedKind::kSameCall, owner.get(), RankRange::only(0), kAnyTag}}};
  };
  // In this order, since an answer can be the last thing that the owner has sent.
  auto is_hopeless = [&] {
    return engine().transport().presence(name.owner) != Presence::kActive && engine().transport().peek().empty();
  };
  auto is_over = [&] { return answer || is_hopeless(); };
  if (!engine().wait_until(is_over, needs, patience.deadline)) {
    send_letter(name.owner, Knock{name.number, cookie, true}, "");
    engine().wait_until(is_over);
  }
  return ports.answers.extract(cookie).mapped().value_or("");
}

Negotiation call_port(std::string_view text, const Members& group, Patience patience) {
  const Introduction own = Introduction::of(group);
  const std::optional<PortName> name = PortName::parse(text);
  const std::string answer = name ? knock(*name, own, patience) : "";
  if (answer.empty()) refuse(problem::PortUnreachable{text});
  return {own, Introduction::from_bytes(answer)};
}

// Returns the error, or 0.
int swap_through(int socket, const std::string& own, std::string& other) {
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
  immortal<Ports>().open[name.number] = {current_call()};
  return name.text();
}

void close_port(std::string_view name) {
  const auto port = immortal<Ports>().open.extract(own_port(name));
  for (const WaitingCaller& caller : port.mapped().callers) send_letter(caller.peer, Welcome{caller.cookie}, "");
  engine().announce_change();
}

std::vector<Call> open_ports() {
  std::vector<Call> calls;
  for (const auto& [number, port] : immortal<Ports>().open) calls.push_back(port.opened);
  return calls;
}

Ref<Comm> comm_accept(std::string_view name, int root, Comm& comm) {
  note_newcomers();
  return intercomm_through_leader(comm, root, [&] { return accept_caller(name, comm.members()); });
}

Ref<Comm> comm_connect(std::string_view name, const Hints& hints, int root, Comm& comm) {
  note_newcomers();
  return intercomm_through_leader(comm, root,
                                  [&] { return call_port(name, comm.members(), Patience::of(comm, hints)); });
}

Ref<Comm> comm_join(int socket) {
  note_newcomers();
  const Introduction own = Introduction::of(Members({job().self}));
  std::string answer = own.bytes();
  if (const int error = swap_through(socket, own.bytes(), answer)) {
    refuse(problem::PortJoinFailed{socket, std::generic_category().message(error)});
  }
  const Introduction other = Introduction::from_bytes(answer);
  // The other end is on another host, or another user's, or no StrictMPI. The standard has no error for that.
  if (engine().transport().presence(other.group[0]) == Presence::kGone) return nullptr;
  ActiveCall::current->session = kWorldModel;
  return make_intercomm(own, other, *comm_self().errhandler);
}

void on_packet(Peer sender, const Knock& knock, Bytes data) {
  WaitingCaller caller{sender, knock.caller, take_letter(sender, data)};
  auto& open = immortal<Ports>().open;
  std::deque<WaitingCaller>* callers = open.contains(knock.port) ? &open.at(knock.port).callers : nullptr;
  if (callers != nullptr && !knock.gives_up) return callers->push_back(std::move(caller));

  auto is_same = [&](const WaitingCaller& waiting) { return waiting.peer == sender && waiting.cookie == knock.caller; };
  const bool is_unanswered = !knock.gives_up || (callers != nullptr && std::erase_if(*callers, is_same) > 0);
  if (is_unanswered) send_letter(sender, Welcome{knock.caller}, "");
}

void on_packet(Peer sender, const Welcome& welcome, Bytes data) {
  std::string introduction = take_letter(sender, data);
  auto& answers = immortal<Ports>().answers;
  if (answers.contains(welcome.caller)) answers.at(welcome.caller) = std::move(introduction);
}

}  // namespace strictmpi
