#include "runtime/protocol/monitor_protocol.h"

#include <sys/socket.h>
#include <unistd.h>

#include "runtime/protocol/wire.h"

namespace strictmpi {

void serialize(auto& archive, SourceFrame& value) {
  archive(value.function, value.file, value.line, value.module, value.offset);
}

void serialize(auto& archive, Host& value) {
  archive(value.name, value.ranks, value.address);
}

void serialize(auto& archive, Cluster& value) {
  archive(value.secret, value.hosts, value.own_host);
}

void serialize(auto& archive, StridedInterval& value) {
  archive(value.begin, value.width, value.stride, value.runs);
}

namespace protocol {

void serialize(auto& archive, FileClock& value) {
  archive(value.ticks, value.inputs, value.is_incomplete);
}

void serialize(auto& archive, FileMoment& value) {
  archive(value.number, value.tick, value.clock);
}

void serialize(auto& archive, FileEvent& value) {
  archive(value.kind, value.open, value.site, value.begin, value.end, value.file, value.name, value.is_unique,
          value.version, value.is_atomic, value.is_about_size, value.bytes);
  // The samples are most of a log, so they go as one block.
  std::size_t samples = value.samples.size();
  archive(samples);
  value.samples.resize(samples);
  archive(cereal::binary_data(value.samples.data(), samples * sizeof(FileSample)));
}

void serialize(auto& archive, FileSite& value) {
  archive(value.call, value.format.representation, value.format.etype, value.format.number_bytes, value.format.is_real);
}

void serialize(auto& archive, FileLog& value) {
  archive(value.new_sites, value.clocks, value.events);
}

void serialize(auto& archive, PartitionedInit& value) {
  archive(value.context, value.is_send, value.peer, value.tag, value.call);
}

void serialize(auto& archive, Finding& value) {
  archive(value.id, value.severity, value.mpi_class, value.message, value.fix, value.locations, value.ranks,
          value.count, value.history, value.waiting_process);
}

void serialize(auto& archive, EndJob& value) {
  archive(value.status);
}

void serialize(auto& archive, Symbolize& value) {
  archive(value.stack);
}

void serialize(auto& archive, Instrumentation& value) {
  archive(value.module, value.is_whole);
}

void serialize(auto& archive, Symbolized& value) {
  archive(value.stack);
}

void serialize(auto& archive, Exit& value) {
  archive(value.status, value.signal);
}

void serialize(auto& archive, Reachable& value) {
  archive(value.address);
}

void serialize(auto& archive, Unreachable& value) {
  archive(value.rank, value.reason);
}

void serialize(auto& archive, Name& value) {
  archive(value.action, value.service, value.port);
}

void serialize(auto& archive, LeftUnchecked& value) {
  archive(value.kind, value.count);
}

void serialize(auto& archive, Release& value) {
  archive(value.rank, value.number);
}

void serialize(auto& archive, Dependency& value) {
  archive(value.kind, value.ranks, value.context, value.tag, value.site, value.after, value.is_released,
          value.unmatched_id);
}

void serialize(auto& archive, BlockingPoint& value) {
  archive(value.site, value.dependencies, value.release, value.is_optional, value.may_have_choices);
}

void serialize(auto& archive, LateMatch& value) {
  archive(value.id, value.after);
}

void serialize(auto& archive, CollectiveStart& value) {
  archive(value.context, value.number, value.position, value.after);
}

void serialize(auto& archive, FreeChoice& value) {
  archive(value.position, value.until);
}

void serialize(auto& archive, BlockingLog& value) {
  archive(value.sites, value.points, value.matches, value.collectives, value.choices, value.is_urgent);
}

void serialize(auto& archive, Plan& value) {
  archive(value.policies.buffers_sends, value.policies.collectives_leave_early, value.choices, value.is_prescriptive,
          value.starvation_timeout, value.trace_offset);
}

void serialize(auto& archive, ChoiceLog& value) {
  archive(value.choices);
}

void serialize(auto& archive, ChoiceSite& value) {
  archive(value.site, value.location);
}

void serialize(auto& archive, Diverged& value) {
  archive(value.call, value.expected);
}

void serialize(auto& archive, Disposition& value) {
  archive(value.is_suppressed, value.is_error, value.must_hold);
}

void serialize(auto& archive, Resumed& value) {
  archive(value.rank);
}

void serialize(auto& archive, Expect& value) {
  archive(value.id, value.location);
}

void serialize(auto& archive, Spawn::Program& value) {
  archive(value.ranks, value.words, value.directory);
}

void serialize(auto& archive, Spawn& value) {
  archive(value.programs, value.offset, value.bytes, value.call);
}

void serialize(auto& archive, Spawned& value) {
  archive(value.world, value.failure);
}

void serialize(auto& archive, Type::Member& value) {
  archive(value.name, value.offset, value.type);
}

void serialize(auto& archive, Type& value) {
  archive(value.form, value.name, value.bytes, value.element, value.members, value.indirect_component);
}

void serialize(auto& archive, Slot& value) {
  archive(value.base, value.offset, value.is_indirect, value.register_number);
}

void serialize(auto& archive, Dimension& value) {
  archive(value.constant, value.slot);
}

void serialize(auto& archive, Variable& value) {
  archive(value.name, value.declaration, value.declared_at, value.type, value.slot, value.dimensions, value.is_named,
          value.is_fortran, value.is_allocatable);
}

void serialize(auto& archive, FindVariables& value) {
  archive(value.address, value.sort);
}

void serialize(auto& archive, TraceArgument& value) {
  archive(value.address, value.function, value.parameters, value.index, value.parameter, value.is_vector);
}

void serialize(auto& archive, View& value) {
  archive(value.object, value.is_element, value.is_declared, value.is_evidence);
}

void serialize(auto& archive, Computation& value) {
  archive(value.base, value.loads);
}

void serialize(auto& archive, VectorBounds& value) {
  archive(value.vector, value.begin, value.end, value.is_outer, value.is_empty);
}

void serialize(auto& archive, Source& value) {
  archive(value.views, value.is_reinterpreted, value.parameter, value.local, value.may_be_copy, value.scope,
          value.vector);
}

void serialize(auto& archive, ArgumentTrace& value) {
  archive(value.table, value.sources, value.is_default_integer);
}

void serialize(auto& archive, ScopeEnd& value) {
  archive(value.scope, value.function, value.stack, value.has_ended);
}

void serialize(auto& archive, FortranStatement& value) {
  archive(value.names, value.subroutine, value.arguments);
}

void serialize(auto& archive, ArgumentSource& value) {
  archive(value.name, value.view, value.is_whole);
}

void serialize(auto& archive, Derivation& value) {
  archive(value.variables, value.parameters, value.words);
}

void serialize(auto& archive, Variables& value) {
  archive(value.types, value.list, value.statement, value.begin, value.end, value.derivations, value.missing);
}

void serialize(auto& archive, WaitForEdge& value) {
  archive(value.kind, value.ranks, value.essential, value.context, value.tag, value.started);
}

void serialize(auto& archive, Wait& value) {
  archive(value.call, value.alternatives);
}

void serialize(auto& archive, Traffic& value) {
  archive(value.peer, value.sent, value.received);
}

void serialize(auto& archive, HeldLocks& value) {
  archive(value.window, value.shared, value.exclusive, value.taken);
}

void serialize(auto& archive, PendingMessage& value) {
  archive(value.destination, value.context, value.tag, value.sent);
}

void serialize(auto& archive, WaitState& value) {
  archive(value.snapshot, value.version, value.is_blocked, value.is_finalizing, value.disregards_threads,
          value.omits_communicators, value.waits, value.traffic, value.collectives, value.locks, value.messages,
          value.history, value.is_polling, value.choices_left, value.python_stack);
}

}  // namespace protocol

namespace {

// A datagram has to fit the socket's buffer. A datagram of exactly this size is followed by more of the same message.
constexpr std::size_t kFullDatagram = 32 << 10;
// Each datagram begins with this byte, since an empty one would read as the end of the connection.
constexpr char kDatagramMark = '>';

}  // namespace

Wording wording_of(const Problem& problem) {
  return {.id = problem.entry->id,
          .severity = problem.entry->severity == Severity::kError ? "error" : "warning",
          .mpi_class = name_of(problem.error_class),
          .message = problem.message,
          .fix = problem.entry->fix};
}

std::string encode_location(const Location& location) {
  return to_wire(location);
}

Location decode_location(std::string_view bytes) {
  return from_wire<Location>(bytes);
}

std::string encode_monitor_message(const MonitorMessage& message) {
  return to_wire(message);
}

std::optional<MonitorMessage> decode_monitor_message(std::string_view bytes) {
  return try_from_wire<MonitorMessage>(bytes);
}

bool send_monitor_message(int socket, const MonitorMessage& message) {
  const std::string bytes = encode_monitor_message(message);
  for (std::size_t sent = 0; sent <= bytes.size(); sent += kFullDatagram - 1) {
    const std::string datagram = kDatagramMark + bytes.substr(sent, kFullDatagram - 1);
    if (TEMP_FAILURE_RETRY(send(socket, datagram.data(), datagram.size(), MSG_NOSIGNAL)) < 0) return false;
  }
  return true;
}

std::optional<MonitorMessage> receive_monitor_message(int socket) {
  std::string bytes;
  std::vector<char> datagram(kFullDatagram);
  for (ssize_t size = kFullDatagram; size == kFullDatagram;) {
    size = TEMP_FAILURE_RETRY(recv(socket, datagram.data(), datagram.size(), 0));
    if (size <= 0) return std::nullopt;
    bytes.append(datagram.data() + 1, size - 1);
  }
  // Decoding fails if the program has written to a descriptor that was not its own.
  return decode_monitor_message(bytes);
}

}  // namespace strictmpi
