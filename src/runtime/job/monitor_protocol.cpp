#include "runtime/job/monitor_protocol.h"

#include <sys/socket.h>
#include <unistd.h>

#include "runtime/job/wire.h"

namespace strictmpi {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceFrame, function, file, line, module, offset)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Host, name, ranks, address)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Cluster, secret, hosts, own_host)

namespace notice {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, id, severity, mpi_class, message, fix, locations, ranks, count, history,
                                   asker)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EndJob, status)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Symbolize, stack)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Symbolized, stack)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Exit, status, signal)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reachable, address)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Unreachable, rank)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Name, action, service, port)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Delivered, order)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Treatment, is_suppressed, is_error, must_hold)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Resumed, rank)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Expect, id, location)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Spawn::Program, ranks, words, directory)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Spawn, programs, offset, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Spawned, world, failure)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Type::Member, name, offset, type)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Type, form, name, bytes, element, members)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Slot, base, offset, is_indirect)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Dimension, constant, slot)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Variable, name, declaration, declaration_number, type, slot, dimensions, is_named,
                                   is_fortran, is_allocatable)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FindVariables, address, is_static)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FortranStatement, names, subroutine, arguments)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Variables, types, list, statement, begin, end)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Need, kind, ranks, essential, context, tag, started)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Wait, call, alternatives)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Traffic, peer, sent, received)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HeldLocks, window, shared, exclusive, taken)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PendingMessage, destination, context, tag, sent)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Standing, survey, moment, is_blocked, is_finalizing, waits, traffic, collectives,
                                   locks, messages, history)

}  // namespace notice

namespace {

// A datagram has to fit the socket's buffer. One of this size is followed by more of the same notice.
constexpr std::size_t kFullDatagram = 32 << 10;
// So that no datagram is empty, which would read as the end.
constexpr char kDatagramMark = '>';

}  // namespace

std::string encode_notice(const Notice& notice) {
  return variant_to_wire(notice);
}

std::optional<Notice> decode_notice(std::string_view bytes) {
  return variant_from_wire<Notice>(bytes);
}

bool send_notice(int socket, const Notice& notice) {
  const std::string bytes = encode_notice(notice);
  for (std::size_t sent = 0; sent <= bytes.size(); sent += kFullDatagram - 1) {
    const std::string datagram = kDatagramMark + bytes.substr(sent, kFullDatagram - 1);
    if (TEMP_FAILURE_RETRY(send(socket, datagram.data(), datagram.size(), MSG_NOSIGNAL)) < 0) return false;
  }
  return true;
}

std::optional<Notice> receive_notice(int socket) {
  std::string bytes;
  std::vector<char> datagram(kFullDatagram);
  for (ssize_t size = kFullDatagram; size == kFullDatagram;) {
    size = TEMP_FAILURE_RETRY(recv(socket, datagram.data(), datagram.size(), 0));
    if (size <= 0) return std::nullopt;
    bytes.append(datagram.begin() + 1, datagram.begin() + size);
  }
  // It fails if the program has written to a descriptor that was not its own.
  return decode_notice(bytes);
}

}  // namespace strictmpi
