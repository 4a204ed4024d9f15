#include "api/c/interoperability.h"

#include <bit>
#include <set>

#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/datatypes/numbers.h"

namespace strictmpi::api {
namespace {

struct Fortran {
  std::optional<Hints> hints;
  std::set<Count> logical_sizes;
};

constexpr std::pair<const char*, const char*> kSizeKeys[] = {{"mpi_logical_size", "MPI_LOGICAL"},
                                                             {"mpi_integer_size", "MPI_INTEGER"},
                                                             {"mpi_real_size", "MPI_REAL"},
                                                             {"mpi_double_precision_size", "MPI_DOUBLE_PRECISION"}};

// The logical values that the reductions produce. A shorter logical consists of their first bytes.
constexpr Int128 kTrue = 1;
constexpr Int128 kFalse = 0;

// The values that MPI_F_STATUS_IGNORE and its relatives should have.
constinit std::array<void*, 4> ignored_statuses{};

}  // namespace

MPI_Status& fortran_status(const void* raw, Name name) {
  const bool is_ignored = std::ranges::count(ignored_statuses, raw) > 0;
  return *checks::pointer(pointer_to<MPI_Status>(is_ignored ? 0 : address_of(raw)), name);
}

void ignored_statuses_are_unchanged() {
  const std::pair<const char*, const void*> variables[] = {{"MPI_F_STATUS_IGNORE", MPI_F_STATUS_IGNORE},
                                                           {"MPI_F_STATUSES_IGNORE", MPI_F_STATUSES_IGNORE},
                                                           {"MPI_F08_STATUS_IGNORE", MPI_F08_STATUS_IGNORE},
                                                           {"MPI_F08_STATUSES_IGNORE", MPI_F08_STATUSES_IGNORE}};
  for (std::size_t index = 0; index < ignored_statuses.size(); ++index) {
    const auto [name, value] = variables[index];
    if (value != ignored_statuses.at(index)) checks::report(problem::StatusConstantChanged{name});
  }
}

Hints describe_abi() {
  return {{"mpi_aint_size", std::to_string(sizeof(MPI_Aint))},
          {"mpi_count_size", std::to_string(sizeof(MPI_Count))},
          {"mpi_offset_size", std::to_string(sizeof(MPI_Offset))}};
}

void set_fortran_info(const Hints& hints) {
  if (singleton<Fortran>().hints) refuse(problem::AbiSetTwice{current_function()});
  for (const auto& [key, type] : kSizeKeys) {
    const std::string own = std::to_string(basic_type(type).size());
    if (const std::string given = hints.get(key).value_or(own); given != own)
      refuse(problem::AbiUnsupported{key, given, own});
  }
  singleton<Fortran>().hints = hints;
}

Ref<Info> fortran_info() {
  const std::optional<Hints>& hints = singleton<Fortran>().hints;
  return hints ? make_ref<Info>(*hints) : nullptr;
}

Count size_of_logical(int raw, Name name) {
  if (std::has_single_bit<unsigned>(raw) && std::cmp_less_equal(raw, sizeof kTrue) && raw > 0) return raw;
  checks::refuse_constant(std::to_string(raw), "1, 2, 4, 8, 16", name, ErrorClass::kArg);
}

void set_fortran_booleans(Count size, Address true_value, Address false_value) {
  auto require = [size](const char* parameter, Address value, Int128 own) {
    Int128 given = 0;
    std::memcpy(&given, pointer_to(value), size);
    if (given != own)
      refuse(problem::AbiUnsupported{parameter, hexadecimal(static_cast<Address>(given)), static_cast<int>(own)});
  };
  require("logical_true", true_value, kTrue);
  require("logical_false", false_value, kFalse);
  if (!singleton<Fortran>().logical_sizes.insert(size).second) refuse(problem::AbiSetTwice{current_function()});
}

bool get_fortran_booleans(Count size, Address true_value, Address false_value) {
  if (!singleton<Fortran>().logical_sizes.contains(size)) return false;
  std::memcpy(pointer_to(true_value), &kTrue, size);
  std::memcpy(pointer_to(false_value), &kFalse, size);
  return true;
}

}  // namespace strictmpi::api

// The Fortran library sets these pointers as it is loaded.
// NOLINTBEGIN(readability-identifier-naming): the standard's names
[[gnu::visibility("default")]] MPI_Fint* MPI_F_STATUS_IGNORE = nullptr;
[[gnu::visibility("default")]] MPI_Fint* MPI_F_STATUSES_IGNORE = nullptr;
[[gnu::visibility("default")]] MPI_F08_status* MPI_F08_STATUS_IGNORE = nullptr;
[[gnu::visibility("default")]] MPI_F08_status* MPI_F08_STATUSES_IGNORE = nullptr;
// NOLINTEND(readability-identifier-naming)

void strictmpi_set_ignored_statuses(const std::array<void*, 4>& addresses) {
  strictmpi::api::ignored_statuses = addresses;
  MPI_F_STATUS_IGNORE = static_cast<MPI_Fint*>(addresses[0]);
  MPI_F_STATUSES_IGNORE = static_cast<MPI_Fint*>(addresses[1]);
  MPI_F08_STATUS_IGNORE = static_cast<MPI_F08_status*>(addresses[2]);
  MPI_F08_STATUSES_IGNORE = static_cast<MPI_F08_status*>(addresses[3]);
}

const strictmpi::FortranCall* strictmpi_announce_fortran(const strictmpi::FortranCall* call) {
  return std::exchange(strictmpi::ActiveCall::announced, call);
}
