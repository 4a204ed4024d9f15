#include "checks/packing/packed_types.h"

#include <absl/container/btree_map.h>

#include "checks/common/persistent.h"
#include "checks/memory/checksum.h"
#include "checks/memory/mappings.h"
#include "checks/reports/reporter.h"
#include "checks/signatures/basic_runs.h"
#include "checks/signatures/signature_wire.h"
#include "generated/catalogue.h"
#include "runtime/base/hash_tables.h"
#include "runtime/datatypes/datatype.h"
#include "runtime/errors/unchecked.h"

namespace strictmpi::checks {
namespace {

constexpr std::size_t kMostPackedBuffers = 1 << 10;
// The receiver has to ask the sender about each new signature.
constexpr std::size_t kMostSignaturesOfSite = 32;

// What one call has put into a buffer.
struct PackedPiece {
  Interval positions;
  std::vector<BasicRun> runs;
  ShownCall origin;
  // A message has none until its receive is complete.
  std::optional<std::uint64_t> checksum;
  std::optional<Context> comm = std::nullopt;
  bool is_message = false;
  // The piece is in the external32 representation, and has no runs.
  bool is_external = false;
};

struct PackedBuffers {
  // The pieces of a buffer are in order, and have no gaps.
  absl::btree_map<Address, std::vector<PackedPiece>> by_address;
  // The layouts that each send has had, by the hash of their signature.
  HashMap<StackId, HashMap<std::uint64_t, LayoutRef>> layouts_of_site;
};

std::vector<PackedPiece>& pieces_for(Address packed) {
  auto& buffers = singleton<PackedBuffers>().by_address;
  if (buffers.size() == kMostPackedBuffers && !buffers.contains(packed)) {
    note_unchecked(Unchecked::kPackedTypes);
    buffers.clear();
  }
  Observer::knows_packed_types = true;
  return buffers[packed];
}

std::span<const PackedPiece> known_pieces(Address packed) {
  const auto& buffers = singleton<PackedBuffers>().by_address;
  const auto found = buffers.find(packed);
  return found != buffers.end() ? std::span(found->second) : std::span<const PackedPiece>();
}

// Returns the piece that contains the byte, or null, and the address of its buffer.
std::pair<const PackedPiece*, Address> piece_at(Address byte) {
  const auto& buffers = singleton<PackedBuffers>().by_address;
  const auto after = buffers.upper_bound(byte);
  if (after == buffers.begin()) return {};
  const Address start = std::prev(after)->first;
  const std::vector<PackedPiece>& pieces = std::prev(after)->second;
  const auto piece =
      std::ranges::partition_point(pieces, [&](const PackedPiece& each) { return start + each.positions.end <= byte; });
  return {piece != pieces.end() ? &*piece : nullptr, start};
}

// `room` is as much of the buffer as the current call may read.
bool is_intact(const PackedPiece& piece, Address packed, Count room) {
  if (!piece.checksum || piece.positions.end > room) return false;
  const Interval memory = piece.positions.shifted(packed);
  const bool is_all_zero =
      std::all_of(pointer_to<char>(memory.begin), pointer_to<char>(memory.end), std::logical_not());
  return !is_all_zero && checksum_of_bytes(memory) == piece.checksum;
}

// Bytes and characters stand for anything, and an integer's name and sign change no value that fits both.
bool unpacks_alike(const Basic& packed, const Basic& unpacked) {
  auto is_untyped = [](const Basic& basic) { return basic.size() == 1; };

  return is_untyped(packed) || is_untyped(unpacked) ||
         (packed.is_real() == unpacked.is_real() && size_of(packed.number) == size_of(unpacked.number));
}

// Calls `visit` with the positions and the type of each run, of which the first is at `position`.
void for_each_placed(const std::vector<BasicRun>& runs, Count position, auto visit) {
  for (const auto& [basic, bytes] : runs) {
    visit(Interval{position, position + bytes}, *basic);
    position += bytes;
  }
}

std::optional<Problem> mismatch_with(const PackedPiece& piece, const std::vector<BasicRun>& unpacked, Count position) {
  std::optional<Problem> problem;
  for_each_placed(unpacked, position, [&](Interval wanted, const Basic& wanted_type) {
    for_each_placed(piece.runs, piece.positions.begin, [&](Interval there, const Basic& packed_type) {
      const Count first = std::max(wanted.begin, there.begin);
      if (problem || first >= std::min(wanted.end, there.end) || unpacks_alike(packed_type, wanted_type)) return;
      problem = problem::TypeUnpacked{first, packed_type.name, wanted_type.name, piece.origin};
    });
  });
  return problem;
}

}  // namespace

bool is_packed(const Layout& layout) {
  static const Layout* const packed = named_datatype("MPI_PACKED").layout.get();
  return &layout == packed;
}

void note_packed(const Buffer& data, Address packed, Count position, const Comm& comm) {
  if (data.bytes() == 0 || !may_take_checksums()) return;
  std::vector<PackedPiece>& pieces = pieces_for(packed);
  while (!pieces.empty() && pieces.back().positions.end > position) pieces.pop_back();
  if (position != (pieces.empty() ? 0 : pieces.back().positions.end) || pieces.size() == kMostBasicRuns)
    return note_unchecked(Unchecked::kPackedTypes);
  const Interval positions{position, position + data.bytes()};
  pieces.push_back({positions, basic_runs_of(Signature::of(*data.layout), data.bytes()), current_call(),
                    checksum_of_bytes(positions.shifted(packed)), comm.context});
}

void note_packed_externally(Address packed, Interval positions) {
  if (positions.begin != 0 || positions.end == 0 || !may_take_checksums()) return;
  pieces_for(packed) = {{.positions = positions,
                         .runs = {},
                         .origin = current_call(),
                         .checksum = checksum_of_bytes(positions.shifted(packed)),
                         .is_external = true}};
}

void check_unpacking(const Buffer& data, Address packed, Count position, Count room) {
  const std::span<const PackedPiece> pieces =
      Observer::knows_packed_types ? known_pieces(packed) : std::span<const PackedPiece>();
  auto piece =
      std::ranges::partition_point(pieces, [&](const PackedPiece& each) { return each.positions.end <= position; });
  if (data.bytes() == 0) return;
  if (piece == pieces.end()) return note_unchecked(Unchecked::kPackedTypes);
  const std::vector<BasicRun> unpacked = basic_runs_of(Signature::of(*data.layout), data.bytes());
  for (; piece != pieces.end() && piece->positions.begin < position + data.bytes(); ++piece) {
    const std::optional<Problem> problem = mismatch_with(*piece, unpacked, position);
    if (problem && is_intact(*piece, packed, room)) return report(*problem);
  }
}

const Layout* layout_of_packed_types(const Buffer& sent, StackId site) {
  const std::span<const PackedPiece> pieces = known_pieces(sent.address);
  if (pieces.empty() || sent.count == 0 || !is_packed(*sent.layout)) return nullptr;
  if (pieces.front().is_external) {
    if (is_intact(pieces.front(), sent.address, sent.bytes())) report(problem::TypeExternal{pieces.front().origin});
    return nullptr;
  }

  std::vector<Layout::Block> blocks;
  std::uint64_t signature = sent.bytes();
  Count covered = 0;
  auto add = [&](Interval run, const Basic& basic) {
    const Count length = (std::min(run.end, sent.bytes()) - run.begin) / basic.size();
    if (run.begin != covered || length == 0 || blocks.size() >= kMostBasicRuns) return;
    blocks.push_back({covered, length, named_datatype(basic.name).layout});
    signature = hash_of(signature, length, address_of(&basic));
    covered += length * basic.size();
  };
  static const Basic& packed = basic_type("MPI_PACKED");
  auto leave_packed_up_to = [&](Count end) { add({covered, end}, packed); };
  for (const PackedPiece& piece : pieces) {
    if (!is_intact(piece, sent.address, sent.bytes())) continue;
    leave_packed_up_to(piece.positions.begin);
    for_each_placed(piece.runs, piece.positions.begin, add);
  }
  if (covered == 0) return nullptr;
  if (covered < sent.bytes()) blocks.push_back({covered, sent.bytes() - covered, sent.layout});

  auto& layouts = singleton<PackedBuffers>().layouts_of_site[site];
  if (layouts.size() == kMostSignaturesOfSite && !layouts.contains(signature)) {
    note_unchecked(Unchecked::kPackedTypes);
    return nullptr;
  }
  LayoutRef& layout = layouts[signature];
  if (!layout) layout = Layout::resized(Layout::blocks(std::move(blocks)), 0, sent.bytes());
  return layout.get();
}

bool is_of_packed_types(const Layout& layout) {
  for (const auto& [site, layouts] : singleton<PackedBuffers>().layouts_of_site) {
    if (std::ranges::any_of(layouts, [&](const auto& each) { return each.second.get() == &layout; })) return true;
  }
  return false;
}

void note_packed_message(const Buffer& buffer, Count bytes, const Signature& sent, const ShownCall& send,
                         const Comm* comm) {
  if (!may_take_checksums()) return;
  pieces_for(buffer.address) = {{.positions = {0, bytes},
                                 .runs = basic_runs_of(sent, bytes),
                                 .origin = send,
                                 .checksum = std::nullopt,
                                 .comm = comm != nullptr ? std::optional(comm->context) : std::nullopt,
                                 .is_message = true}};
}

std::shared_ptr<const std::string> describe_known_packed_types(const Buffer& sent) {
  const Layout* types = layout_of_packed_types(sent, current_call().site.stack);
  if (types == nullptr) return nullptr;
  // A persistent broadcast's buffer can be packed anew for each start.
  if (is_making_persistent_request()) {
    note_unchecked(Unchecked::kPackedTypes);
    return nullptr;
  }
  return std::make_shared<std::string>(to_wire(Signature::of(*types)));
}

void note_packed_broadcast(const Buffer& buffer, std::string_view description, const Call& broadcast) {
  note_packed_message(buffer, buffer.bytes(), from_wire<Signature>(description), broadcast, nullptr);
}

void note_overwritten(const Buffer& buffer) {
  auto& buffers = singleton<PackedBuffers>().by_address;
  const auto found = buffers.find(buffer.address);
  if (found == buffers.end()) return;
  std::vector<PackedPiece>& pieces = found->second;
  if (pieces.size() != 1 || pieces[0].checksum || pieces[0].positions.end > buffer.bytes() ||
      !is_packed(*buffer.layout)) {
    buffers.erase(found);
    return;
  }
  pieces[0].checksum = checksum_of_bytes(pieces[0].positions.shifted(buffer.address));
}

std::optional<PackingUnit> packing_unit_at(Address byte) {
  const auto [piece, start] = piece_at(byte);
  if (piece == nullptr) return std::nullopt;
  return PackingUnit{start, piece->comm, piece->is_message, piece->origin};
}

bool is_packing_unit_intact_at(Address byte) {
  const auto [piece, start] = piece_at(byte);
  return piece != nullptr &&
         is_intact(*piece, start, usable_memory({start, start + piece->positions.end}, Use::kRead).end - start);
}

}  // namespace strictmpi::checks
