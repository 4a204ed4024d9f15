#include "checks/arguments/hint_values.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <bit>

#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/collectives/movement.h"
#include "runtime/scheduler/scheduler.h"

namespace strictmpi::checks {
namespace {

enum class HintForm { kAny, kWord, kWords, kInteger, kIntegers, kPowerOfTwo };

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

constexpr StandardHint kStandardHints[] = {
    {"mpi_assert_no_any_tag", HintForm::kWord, kBoolean},
    {"mpi_assert_no_any_source", HintForm::kWord, kBoolean},
    {"mpi_assert_exact_length", HintForm::kWord, kBoolean},
    {"mpi_assert_allow_overtaking", HintForm::kWord, kBoolean},
    {"mpi_assert_strict_persistent_collective_ordering", HintForm::kWord, kBoolean, HintsOf::kComm},
    {"mpi_minimum_memory_alignment", HintForm::kPowerOfTwo},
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

// Spaces around a value, and around each element of a list, do not count.
std::vector<std::string> elements_of(const std::string& value) {
  std::vector<std::string> elements = absl::StrSplit(value, ',');
  for (std::string& each : elements) absl::StripAsciiWhitespace(&each);
  return elements;
}

bool has_form(const std::string& element, const StandardHint& hint) {
  if (hint.form == HintForm::kWord || hint.form == HintForm::kWords)
    return std::ranges::count(elements_of(hint.words), element) > 0;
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
    default:
      return hint.form == HintForm::kInteger ? phrase::an_integer() : phrase::a_power_of_two();
  }
}

void compare_on_all_ranks(Comm& comm, const std::string& text) {
  const OperationsOfCheck scope;
  run(barrier_on({.comm = comm, .claim = ComparedArguments::of<problem::InfoDiffers>(text)})).throw_if_failed();
}

}  // namespace

void hints_well_formed(const Hints& hints) {
  if (hints.size() == 0) return;
  may_assert_exact_length |= hints.get("mpi_assert_exact_length").has_value();
  for (const StandardHint& hint : kStandardHints) {
    const std::optional<std::string> value = hints.get(hint.key);
    if (!value || hint.form == HintForm::kAny) continue;
    const std::vector<std::string> elements = elements_of(*value);
    const bool is_list = hint.form == HintForm::kWords || hint.form == HintForm::kIntegers;
    auto is_good = [&hint](const std::string& each) { return has_form(each, hint); };
    if ((is_list || elements.size() == 1) && std::ranges::all_of(elements, is_good)) continue;
    report(problem::InfoMalformed{hint.key, *value, description_of_form(hint)});
  }
}

void hints_agree(Comm& comm, const Hints& hints, HintsOf owner) {
  std::vector<std::string> given;
  for (const StandardHint& hint : kStandardHints) {
    const std::string value = absl::StrJoin(elements_of(hints.get(hint.key).value_or("")), ",");
    // An assertion that is not given is false.
    const bool is_default = value.empty() || (value == "false" && owner != HintsOf::kFile);
    if (hint.same_for == owner && !is_default) given.push_back(absl::StrCat(hint.key, "=", value));
  }
  compare_on_all_ranks(comm, given.empty() ? phrase::no_such_hint() : absl::StrJoin(given, " "));
}

void resource_types_agree(Comm& comm, const Hints& hints, bool asks_for_resource) {
  const std::optional<std::string> type = asks_for_resource ? hints.get(kHardwareKey) : std::nullopt;
  if (type && hints.get("mpi_pset_name"))
    report(problem::InfoMalformed{kHardwareKey, *type, phrase::absent_beside("mpi_pset_name")});
  const std::string text = absl::StrCat(kHardwareKey, "=", type.value_or(""));
  const std::uint64_t own = type ? hash_of_text(text) : 0;
  const OperationsOfCheck scope;
  const std::vector<std::uint64_t> all = allgather_values(own, {comm});
  const auto first = std::ranges::find_if(all, std::identity());
  if (own != 0 && own != *first) report(problem::InfoDiffers{phrase::unlike_rank(text, first - all.begin())});
}

}  // namespace strictmpi::checks
