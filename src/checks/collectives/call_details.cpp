#include "checks/collectives/call_details.h"

#include "checks/signatures/signature_wire.h"
#include "generated/catalogue.h"

namespace strictmpi {
void serialize(auto& archive, Edge& value) {
  archive(value.peer, value.turn);
}

}  // namespace strictmpi

namespace strictmpi::checks {

void serialize(auto& archive, CallDetails::Amount& value) {
  archive(value.pattern, value.bytes);
}

void serialize(auto& archive, CallDetails::Amounts& value) {
  archive(value.peers, value.edges, value.parts);
}

void serialize(auto& archive, CallDetails& value) {
  archive(value.call, value.history, value.operation, value.form, value.root, value.given_root, value.is_in_first_group,
          value.op, value.is_in_place, value.setting, value.claim, value.claimed, value.place, value.group, value.sent,
          value.received, value.signatures, value.is_commutative, value.function, value.operand_bytes, value.position,
          value.start);
}

namespace {

CallDetails::Amounts amounts_of(const Flow& flow, std::map<Pattern, Signature>& signatures) {
  CallDetails::Amounts amounts{flow.peers, {flow.edges.begin(), flow.edges.end()}, {}};
  for (const Buffer& part : flow.parts()) {
    const Pattern pattern = part.bytes() == 0 ? 0 : pattern_of(*part.layout);
    if (pattern != 0 && !signatures.contains(pattern)) signatures[pattern] = Signature::of(*part.layout);
    amounts.parts.push_back({pattern, part.bytes()});
  }
  const bool are_alike = std::ranges::adjacent_find(amounts.parts, std::not_equal_to()) == amounts.parts.end();
  if (are_alike) amounts.parts.resize(1);
  return amounts;
}

std::string describe_root(const CollectiveArguments& arguments) {
  if (!arguments.has_remote_root) return std::to_string(arguments.root);
  if (arguments.root == kProcNull) return "MPI_PROC_NULL";
  return arguments.root == arguments.rank() ? "MPI_ROOT"
                                            : std::to_string(arguments.root - arguments.comm.remote_ranks().begin);
}

}  // namespace

std::optional<CallDetails::Amount> CallDetails::Amounts::along(Edge edge) const {
  if (edges.empty()) return peers.contains(edge.peer) ? std::optional(part(edge.peer - peers.begin)) : std::nullopt;
  const auto found = std::ranges::find(edges, edge);
  return found == edges.end() ? std::nullopt : std::optional(part(static_cast<int>(found - edges.begin())));
}

std::string encode_call_details(const CollectiveArguments& arguments, const Call& call) {
  CallDetails details;
  details.call = locate(call);
  details.history = locate_last_calls();
  details.operation = call.site.function->operation;
  details.form = call.site.function->form;
  details.root = arguments.root;
  details.given_root = describe_root(arguments);
  details.is_in_first_group = arguments.comm.is_first_group();
  details.place = arguments.rank();
  if (arguments.claim) std::tie(details.claim, details.claimed) = std::tie(arguments.claim->key, arguments.claim->text);
  if (arguments.op) details.op = arguments.op->builtin ? arguments.op->label() : phrase::user_operation();
  if (arguments.op && !arguments.op->builtin) {
    details.is_commutative = arguments.op->is_commutative;
    details.operand_bytes = arguments.operand_bytes();
    if (arguments.op->function_identity != 0) details.function = locate(arguments.op->function);
  }
  if (arguments.comm.ordered_by) {
    details.position = arguments.comm.ordered_starts;
    details.start = locate(Call(arguments.comm.started_at));
  }
  details.is_in_place = arguments.is_in_place;
  details.setting = arguments.setting.value;
  if (arguments.group) {
    for (const Peer peer : arguments.group->peers()) details.group.push_back(arguments.comm.whole().rank_of(peer));
  }
  details.sent = amounts_of(arguments.sent, details.signatures);
  details.received = amounts_of(arguments.received, details.signatures);
  return to_wire(details);
}

CallDetails decode_call_details(std::string_view details) {
  return from_wire<CallDetails>(details);
}

}  // namespace strictmpi::checks
