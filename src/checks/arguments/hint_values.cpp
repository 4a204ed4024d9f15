#include "checks/arguments/hint_values.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <bit>

#include "checks/pending/memory_kinds.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/collectives/movement.h"
#include "runtime/communicators/session.h"
#include "runtime/scheduler/scheduler.h"

namespace strictmpi::checks {
namespace {

enum class HintForm { kAny, kWord, kWords, kInteger, kIntegers, kPowerOfTwo, kMemoryKindList, kTriplets };

struct StandardHint {
  const char* key;
  HintForm form;
  // The words that are allowed.
  const char* words = "";
  // The ranks that make or change such an object have to give the same value.
  std::optional<HintsOf> same_for = std::nullopt;
};

constexpr const char* kBoolean = "true, false";
constexpr const char* kHardwareKey = "mpi_hw_resource_type";
constexpr const char* kProcessSetKey = "mpi_pset_name";

constexpr StandardHint kStandardHints[] = {
    {"mpi_assert_no_any_tag", HintForm::kWord, kBoolean},
    {"mpi_assert_no_any_source", HintForm::kWord, kBoolean},
    {"mpi_assert_exact_length", HintForm::kWord, kBoolean},
    {"mpi_assert_allow_overtaking", HintForm::kWord, kBoolean},
    {"mpi_assert_strict_persistent_collective_ordering", HintForm::kWord, kBoolean, HintsOf::kComm},
    {"mpi_minimum_memory_alignment", HintForm::kPowerOfTwo},
    {kMemoryKindsKey, HintForm::kMemoryKindList},
    {kAssertedMemoryKindsKey, HintForm::kMemoryKindList},
    {"soft", HintForm::kTriplets},
    {"no_locks", HintForm::kWord, kBoolean},
    {"accumulate_ordering", HintForm::kWords, "none, rar, raw, war, waw"},
    {"accumulate_ops", HintForm::kWord, "same_op, same_op_no_op"},
    {"mpi_accumulate_granularity", HintForm::kInteger, "", HintsOf::kWindow},
    {"same_size", HintForm::kWord, kBoolean, HintsOf::kWindow},
    {"same_disp_unit", HintForm::kWord, kBoolean, HintsOf::kWindow},
    {"alloc_shared_noncontig", HintForm::kWord, kBoolean},
    {"access_style", HintForm::kWords,
     "read_once, write_once, read_mostly, write_mostly, sequential, reverse_sequential, random"},
    {"collective_buffering", HintForm::kWord, kBoolean, HintsOf::kFile},
    {"cb_block_size", HintForm::kInteger, "", HintsOf::kFile},
    {"cb_buffer_size", HintForm::kInteger, "", HintsOf::kFile},
    {"cb_nodes", HintForm::kInteger, "", HintsOf::kFile},
    {"chunked", HintForm::kIntegers, "", HintsOf::kFile},
    {"chunked_item", HintForm::kIntegers, "", HintsOf::kFile},
    {"chunked_size", HintForm::kIntegers, "", HintsOf::kFile},
    {"file_perm", HintForm::kAny, "", HintsOf::kFile},
    {"io_node_list", HintForm::kAny, "", HintsOf::kFile},
    {"nb_proc", HintForm::kInteger, "", HintsOf::kFile},
    {"num_io_nodes", HintForm::kInteger, "", HintsOf::kFile},
    {"striping_factor", HintForm::kInteger, "", HintsOf::kFile},
    {"striping_unit", HintForm::kInteger, "", HintsOf::kFile},
};

// A triplet is a, a:b or a:b:c, where the stride c leads from a towards b.
bool is_triplet(const std::string& element) {
  std::vector<int> numbers;
  for (const absl::string_view part : absl::StrSplit(element, ':')) {
    if (!absl::SimpleAtoi(part, &numbers.emplace_back())) return false;
  }
  if (numbers.size() != 3) return numbers.size() < 3;
  return numbers[2] != 0 && (Count{numbers[1]} - numbers[0]) * numbers[2] >= 0;
}

bool has_form(const std::string& element, const StandardHint& hint) {
  if (hint.form == HintForm::kWord || hint.form == HintForm::kWords)
    return std::ranges::count(elements_of_hint(hint.words), element) > 0;
  if (hint.form == HintForm::kMemoryKindList) return std::ranges::none_of(element, absl::ascii_isspace);
  if (hint.form == HintForm::kTriplets) return is_triplet(element);
  Count number = 0;
  return absl::SimpleAtoi(element, &number) &&
         (hint.form != HintForm::kPowerOfTwo || std::has_single_bit(static_cast<std::uint64_t>(number)));
}

std::string description_of_form(const StandardHint& hint) {
  switch (hint.form) {
    case HintForm::kWord:
      return phrase::one_of(hint.words);
    case HintForm::kWords:
      return phrase::list_of(hint.words);
    case HintForm::kIntegers:
      return phrase::integers();
    case HintForm::kMemoryKindList:
      return phrase::memory_kinds();
    case HintForm::kTriplets:
      return phrase::triplets();
    default:
      return hint.form == HintForm::kInteger ? phrase::an_integer() : phrase::a_power_of_two();
  }
}

void compare_on_all_ranks(Comm& comm, const std::vector<std::string>& pairs,
                          CollectiveArguments::Setting setting = {}) {
  const std::string text = pairs.empty() ? phrase::no_such_hint() : absl::StrJoin(pairs, " ");
  const OperationsOfCheck scope;
  run(barrier_on({.comm = comm, .setting = setting, .claim = ComparedArguments::of<problem::InfoDiffers>(text)}))
      .throw_if_failed();
}

// Returns the pair by which a rank asks MPI_Comm_split_type for a resource, or an empty string.
std::string requested_resource(const Comm& comm, const Hints& hints) {
  const std::optional<std::string> type = hints.get(kHardwareKey);
  const std::optional<std::string> set = hints.get(kProcessSetKey);
  if (type && set) report(problem::InfoMalformed{kHardwareKey, *type, phrase::absent_beside(kProcessSetKey)});
  if (type) return absl::StrCat(kHardwareKey, "=", *type);
  if (!set || comm.session == kWorldModel) return "";
  if (find_process_set(*set)) return absl::StrCat(kProcessSetKey, "=", absl::AsciiStrToLower(*set));
  report(problem::InfoMalformed{kProcessSetKey, *set, phrase::one_of(absl::StrJoin(kProcessSets, ", "))});
  return "";
}

}  // namespace

void hints_well_formed(const Hints& hints) {
  if (hints.size() == 0) return;
  may_assert_exact_length |= hints.get("mpi_assert_exact_length").has_value();
  may_assert_memory_kinds |= hints.get(kAssertedMemoryKindsKey).has_value();
  for (const StandardHint& hint : kStandardHints) {
    const std::optional<std::string> value = hints.get(hint.key);
    if (!value || hint.form == HintForm::kAny) continue;
    const std::vector<std::string> elements = elements_of_hint(*value);
    const bool is_list =
        hint.form != HintForm::kWord && hint.form != HintForm::kInteger && hint.form != HintForm::kPowerOfTwo;
    auto is_good = [&hint](const std::string& each) { return has_form(each, hint); };
    if ((is_list || elements.size() == 1) && std::ranges::all_of(elements, is_good)) continue;
    report(problem::InfoMalformed{hint.key, *value, description_of_form(hint)});
  }
}

void keeps_memory_kinds(const Comm& comm, const Hints& hints) {
  const std::optional<std::string> given = hints.get(kMemoryKindsKey);
  if (comm.is_predefined() && given && given != comm.hints.get(kMemoryKindsKey))
    report(problem::InfoReadOnly{kMemoryKindsKey, comm.label()});
}

void hints_agree(Comm& comm, const Hints& hints, HintsOf owner) {
  std::vector<std::string> given;
  for (const StandardHint& hint : kStandardHints) {
    const std::string value = absl::StrJoin(elements_of_hint(hints.get(hint.key).value_or("")), ",");
    // An assertion that is not given is false.
    const bool is_default = value.empty() || (value == "false" && owner != HintsOf::kFile);
    if (hint.same_for == owner && !is_default) given.push_back(absl::StrCat(hint.key, "=", value));
  }
  compare_on_all_ranks(comm, given);
}

void all_hints_agree(Comm& comm, const Hints& hints, const Errhandler* errhandler) {
  std::vector<std::string> given;
  for (Count index = 0; index < hints.size(); ++index)
    given.push_back(absl::StrCat(hints.key(index), "=", hints.get(hints.key(index)).value_or("")));
  std::ranges::sort(given);
  // Only predefined handlers can be compared between processes.
  const bool is_comparable = errhandler != nullptr && errhandler->is_predefined();
  compare_on_all_ranks(comm, given, {"errhandler", is_comparable ? int{errhandler->ends_job()} : kUndefined});
}

void resource_types_agree(Comm& comm, const Hints& hints, bool asks_for_resource) {
  const std::string text = asks_for_resource ? requested_resource(comm, hints) : "";
  const std::uint64_t own = text.empty() ? 0 : hash_of_text(text);
  const OperationsOfCheck scope;
  const std::vector<std::uint64_t> all = allgather_values(own, {comm});
  const auto first = std::ranges::find_if(all, std::identity());
  if (own != 0 && own != *first) report(problem::InfoDiffers{phrase::unlike_rank(text, first - all.begin())});
}

}  // namespace strictmpi::checks
