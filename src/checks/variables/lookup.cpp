#include "checks/variables/lookup.h"

#include <deque>
#include <map>

#include "checks/memory/stack_frames.h"
#include "generated/catalogue.h"
#include "runtime/base/hash_tables.h"
#include "runtime/base/no_destructor.h"
#include "runtime/base/valgrind.h"
#include "runtime/config/launch.h"
#include "runtime/state/monitor_link.h"

namespace strictmpi::checks {
namespace {

using protocol::Slot;
using protocol::Variable;
using protocol::Variables;

struct StaticRange {
  Address begin;
  // The table is null if no variable is known in the range.
  const Variables* table;
  // The value of modules_unloaded() at the lookup. Set only if the variable's module can be unloaded.
  std::optional<std::uint64_t> modules_unloaded;
};

struct Answers {
  HashMap<PinnedAddress, Variables> frames;
  // The variables of each stack's calling frame, indexed by stack id to save a hash lookup.
  std::vector<const Variables*> callers;
  // The offsets at which stretches of code without debug information begin, by their modules and ends.
  std::map<std::pair<const ModuleFile*, Address>, Address> stripped_code;
  std::deque<Variables> statics;
  std::map<Address, StaticRange> statics_by_end;
};

Address word_at(Address slot, bool is_indirect) {
  const Address word = read_slot(slot);
  if (!is_indirect) return word;
  // An indirect slot points to a descriptor, which is nearly always in a caller's frame and so is safe to read.
  return frame_holding(word) && word % alignof(Address) == 0 ? read_slot(word) : 0;
}

// A frame of the current call.
class LiveFrame {
 public:
  explicit LiveFrame(std::size_t index) : path_(ActiveCall::current->path()), index_(index) {}

  const Variables& variables() const {
    if (index_ > 0) return look_up();
    std::vector<const Variables*>& callers = singleton<Answers>().callers;
    if (callers.size() <= path_.stack) callers.resize(path_.stack + 1);
    if (callers[path_.stack] == nullptr) callers[path_.stack] = &look_up();
    return *callers[path_.stack];
  }

  Interval memory() const { return {path_.frames[index_].stack_pointer, path_.frames[index_ + 1].stack_pointer}; }

  Address address_of(Slot slot) const { return address_in_frame(slot, std::span(path_.frames).subspan(index_)); }

  bool can_read(Slot slot) const {
    const Address address = address_of(slot);
    const bool is_in_frame = slot.base != Slot::Base::kNone && address >= memory().begin && address < memory().end;
    return (is_in_frame || slot.base == Slot::Base::kReturnAddress) && address % alignof(Address) == 0;
  }

  Address word_in(Slot slot) const { return can_read(slot) ? word_at(address_of(slot), slot.is_indirect) : 0; }

 private:
  [[gnu::noinline]] const Variables& look_up() const {
    const PinnedAddress code = pin_return_address(path_.frames[index_].return_address);
    auto [known, is_new] = singleton<Answers>().frames.try_emplace(code);
    if (!is_new) return known->second;
    Variables& answer = known->second;
    if (is_known_to_be_stripped(code)) {
      answer.missing = Unchecked::kNoDebugInformation;
    } else {
      answer = ask_for_variables({CodeAddress::of(code)});
    }
    if (answer.begin < answer.end) singleton<Answers>().stripped_code[{code.module, answer.end}] = answer.begin;
    if (answer.missing) note_unchecked(*answer.missing);
    return answer;
  }

  const CallPath& path_;
  const std::size_t index_;
};

// A slot can hold anything before its variable is set, and Valgrind would report the uninitialized read.
bool may_read_slots() {
  return !is_under_valgrind();
}

Interval memory_of(const Variable& variable, Count element_bytes, const LiveFrame& frame) {
  if (variable.dimensions.empty())
    return {frame.address_of(variable.slot), frame.address_of(variable.slot) + element_bytes};
  if (!may_read_slots()) return {};
  Count bytes = element_bytes;
  for (const auto& [constant, slot] : variable.dimensions) {
    const Count length = std::min(frame.word_in(slot), frame.memory().length()) + constant;
    if (length < 0 || __builtin_mul_overflow(bytes, length, &bytes)) return {};
  }
  const Address start = frame.word_in(variable.slot);
  const bool is_in_frame = start >= frame.memory().begin && bytes <= frame.memory().end - start;
  return is_in_frame ? Interval{start, start + bytes} : Interval();
}

STRICTMPI_RARE const StaticRange* look_up_static(Address address) {
  const std::optional<PlaceInModule> place = find_module(address);
  if (!place) return nullptr;
  auto& answers = singleton<Answers>();
  const Variables& table =
      answers.statics.emplace_back(ask_for_variables({locate(address), protocol::FindVariables::Sort::kStatic}));
  const Address base = address - place->offset;
  // The monitor stops answering once the job's exit status has been decided.
  const Address end = table.end == 0 ? place->segment_end : std::min(table.end, place->segment_end);
  const StaticRange range{base + std::max(table.begin, place->segment_begin), table.list.empty() ? nullptr : &table,
                          can_be_unloaded(address) ? std::optional(modules_unloaded()) : std::nullopt};
  return &answers.statics_by_end.insert_or_assign(base + end, range).first->second;
}

struct PointersOfPath : RefCounted {
  std::vector<LivePointer> list;
};

STRICTMPI_RARE Ref<RefCounted> find_pointers() {
  const auto pointers = make_ref<PointersOfPath>();
  if (!may_read_slots() || ActiveCall::current->path().frames.size() < 2) return pointers;
  const LiveFrame live(0);
  const Variables& table = live.variables();
  for (const Variable& variable : table.list) {
    const protocol::Type& type = table.types[variable.type];
    if (type.form != protocol::Type::Form::kPointer || type.element == protocol::Type::kNone) continue;
    const protocol::Type& pointee = table.types[type.element];
    if (pointee.form == protocol::Type::Form::kCharacter || !variable.dimensions.empty() ||
        !live.can_read(variable.slot))
      continue;
    pointers->list.push_back({&table, &variable, &pointee, live.address_of(variable.slot)});
  }
  return pointers;
}

const StaticRange* known_static(Address address) {
  auto& ranges = singleton<Answers>().statics_by_end;
  const auto known = ranges.upper_bound(address);
  if (known == ranges.end() || known->second.begin > address) return nullptr;
  const StaticRange& range = known->second;
  if (!range.modules_unloaded || range.modules_unloaded == modules_unloaded()) return &range;
  ranges.clear();
  return nullptr;
}

}  // namespace

Address address_in_frame(Slot slot, std::span<const Frame> frames) {
  if (slot.base == Slot::Base::kReturnAddress) return frames[0].return_address + slot.offset;
  if (slot.base == Slot::Base::kFramePointer) return frames[0].frame_pointer + slot.offset;
  return frames[slot.base == Slot::Base::kFrameTop ? 1 : 0].stack_pointer + slot.offset;
}

Place TypedMemory::declaration() const {
  return {role::kDeclared, Location(role::kDeclared, {job_rank()}, variable->declaration, {variable->declared_at})};
}

std::optional<TypedMemory> local_variable_at(Address address, std::size_t frame) {
  const LiveFrame live(frame);
  const Variables& table = live.variables();
  std::optional<TypedMemory> found;
  for (const Variable& variable : table.list) {
    const Interval memory = memory_of(variable, table.types[variable.type].bytes, live);
    if (address < memory.begin || address >= memory.end) continue;
    if (found) return std::nullopt;
    found = {memory, &table, &variable, variable.type, false, variable.dimensions.empty()};
  }
  return found;
}

std::optional<TypedMemory> static_variable_at(Address address) {
  const StaticRange* range = known_static(address);
  if (range == nullptr) range = look_up_static(address);
  if (range == nullptr || range->table == nullptr) return std::nullopt;
  const Variables& table = *range->table;
  return TypedMemory{{range->begin, range->begin + table.end - table.begin},
                     &table,
                     &table.list[0],
                     table.list[0].type,
                     true,
                     !range->modules_unloaded};
}

bool is_known_to_be_stripped(PinnedAddress code) {
  const auto& stretches = singleton<Answers>().stripped_code;
  const auto next = stretches.upper_bound({code.module, code.offset});
  return next != stretches.end() && next->first.first == code.module && next->second <= code.offset;
}

const std::vector<protocol::Derivation>& derivations_in(std::size_t frame) {
  return LiveFrame(frame).variables().derivations;
}

const protocol::FortranStatement& calling_statement() {
  return LiveFrame(0).variables().statement;
}

bool is_type_binding(const TypedMemory& typed) {
  if (!typed.variable->is_fortran) return true;
  return std::ranges::count(calling_statement().names, typed.variable->name) > 0;
}

Address LivePointer::value() const {
  return word_at(slot, variable->slot.is_indirect);
}

std::span<const LivePointer> live_pointers() {
  Ref<RefCounted>& memo = ActiveCall::current->path().observer_cache;
  if (!memo) memo = find_pointers();
  return static_cast<const PointersOfPath&>(*memo).list;
}

Pointees pointees_within(Interval addresses) {
  Pointees pointees;
  for (const LivePointer& pointer : live_pointers()) {
    const Address value = pointer.value();
    if (value < addresses.begin || value >= addresses.end) continue;
    pointees.push_back(
        {{value, value}, pointer.table, pointer.variable, pointer.table->types[pointer.variable->type].element});
  }
  return pointees;
}

}  // namespace strictmpi::checks
