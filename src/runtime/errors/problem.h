#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "generated/error_classes.h"
#include "runtime/calls/location.h"

namespace strictmpi {

enum class Severity { kWarning, kError };

// The fixed part of a problem, generated from errmsgs/.
struct CatalogueEntry {
  const char* id;
  Severity severity;
  // False for a failure that is nobody's mistake, which is told only if it ends the job.
  bool is_misuse;
  // What the call that meets the problem is said to do. Null if that call is not to blame.
  const char* role;
  const char* fix;
};

// A call that a problem shows: one of this process's, or one that another process has described.
class Witness {
 public:
  Witness() = default;
  Witness(const Call& call) : call_(call) {}
  Witness(Site site) : call_(site) {}
  Witness(Location location);

  bool is_known() const { return described_ || call_.is_known(); }
  // Equal for calls with the same stack.
  std::size_t identity() const { return described_ ? hash_of_described_ : call_.site.stack; }
  Location located(const char* role) const;

 private:
  Call call_;
  std::shared_ptr<const Location> described_;
  std::size_t hash_of_described_ = 0;
};

struct Place {
  const char* role;
  Witness witness;
};

// Something that went wrong. Thrown, it refuses the current call; given to the reporter, it is only observed.
// Make one from the structs in generated/catalogue.h.
struct Problem {
  const CatalogueEntry* entry;
  ErrorClass error_class;
  std::string message;
  std::vector<Place> places;
  // The code that the program supplied, from a callback for instance. Only its ABI can interpret it.
  std::optional<int> program_code = std::nullopt;
  bool is_blamed = false;
  // Its finding has been made already, perhaps by another rank.
  bool is_told = false;
  // The last calls of other ranks that are involved.
  std::vector<Location> history = {};

  // Names the call at fault. It is the current one unless an earlier call has been blamed.
  STRICTMPI_RARE void blame(const Call& call);
  // For the error of a request: blames the call that made it, and shows the current one as completing it.
  STRICTMPI_RARE void blame_operation(const Call& made);

  // For a problem whose calls are all named one by one, the one at fault first.
  STRICTMPI_RARE void show(const char* role, Witness witness);

  std::vector<Location> locations() const;
};

const std::vector<std::string>& finding_ids();

// For the generated code.
std::string joined(std::initializer_list<std::string_view> pieces);
Problem make_problem(const CatalogueEntry& entry, ErrorClass error_class,
                     std::initializer_list<std::string_view> message,
                     std::initializer_list<std::pair<const char*, const Witness*>> places);

[[noreturn]] STRICTMPI_RARE void refuse(Problem problem);

// A value in a problem's message. It has no default, so that leaving one out does not compile.
struct Text {
  Text(std::string text) : value(std::move(text)) {}
  Text(std::string_view text) : value(text) {}
  Text(const char* text) : value(text) {}
  Text(const RankSet& ranks) : value(ranks.text()) {}
  Text(std::integral auto number) : value(std::to_string(number)) {}

  std::string value;
};

STRICTMPI_RARE std::string hexadecimal(Address address);

}  // namespace strictmpi
