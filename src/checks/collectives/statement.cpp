#include "checks/collectives/statement.h"

#include "checks/signatures/signature_wire.h"
#include "generated/catalogue.h"

namespace strictmpi {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Edge, peer, turn)
}  // namespace strictmpi

namespace strictmpi::checks {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Statement::Amount, pattern, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Statement::Amounts, peers, edges, parts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Statement, call, history, operation, form, root, given_root, is_in_first_group, op,
                                   is_in_place, setting, claim, claimed, place, group, sent, received, signatures)

namespace {

Statement::Amounts amounts_of(const Flow& flow, std::map<Pattern, Signature>& signatures) {
  Statement::Amounts amounts{flow.peers, {flow.edges.begin(), flow.edges.end()}, {}};
  for (const Buffer& part : flow.parts()) {
    const Pattern pattern = part.bytes() == 0 ? 0 : pattern_of(*part.layout);
    if (pattern != 0 && !signatures.contains(pattern)) signatures[pattern] = Signature::of(*part.layout);
    amounts.parts.push_back({pattern, part.bytes()});
  }
  const bool are_alike = std::ranges::adjacent_find(amounts.parts, std::not_equal_to()) == amounts.parts.end();
  if (are_alike) amounts.parts.resize(1);
  return amounts;
}

std::string describe_root(const Terms& terms) {
  if (!terms.has_remote_root) return std::to_string(terms.root);
  if (terms.root == kProcNull) return "MPI_PROC_NULL";
  return terms.root == terms.rank() ? "MPI_ROOT" : std::to_string(terms.root - terms.comm.remote_ranks().begin);
}

}  // namespace

std::optional<Statement::Amount> Statement::Amounts::along(Edge edge) const {
  if (edges.empty()) return peers.contains(edge.peer) ? std::optional(part(edge.peer - peers.begin)) : std::nullopt;
  const auto found = std::ranges::find(edges, edge);
  return found == edges.end() ? std::nullopt : std::optional(part(static_cast<int>(found - edges.begin())));
}

std::string testimony_of_collective(const Terms& terms, const Call& call) {
  Statement statement;
  statement.call = locate(call);
  statement.history = locate_last_calls();
  statement.operation = call.site.function->operation;
  statement.form = call.site.function->form;
  statement.root = terms.root;
  statement.given_root = describe_root(terms);
  statement.is_in_first_group = terms.comm.is_first_group();
  statement.place = terms.rank();
  if (terms.claim) std::tie(statement.claim, statement.claimed) = std::tie(terms.claim->key, terms.claim->text);
  if (terms.op) statement.op = terms.op->builtin ? terms.op->label() : phrase::user_operation();
  statement.is_in_place = terms.is_in_place;
  statement.setting = terms.setting.value;
  if (terms.group) {
    for (const Peer peer : terms.group->peers()) statement.group.push_back(terms.comm.whole().rank_of(peer));
  }
  statement.sent = amounts_of(terms.sent, statement.signatures);
  statement.received = amounts_of(terms.received, statement.signatures);
  return to_wire(statement);
}

Statement read_statement(std::string_view testimony) {
  return from_wire(testimony);
}

}  // namespace strictmpi::checks
