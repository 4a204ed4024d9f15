// A Problem is an error or warning that a rank has detected: its catalogue entry, its message and the calls involved.
// The reporter turns a Problem into a finding.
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
  // The flag is false for a failure that is nobody's mistake, which is reported only if it ends the job.
  bool is_misuse;
  // What the call that detects the problem is said to do. The pointer is null if that call is not to blame.
  const char* role;
  // How to fix the problem in C or C++, in Fortran and in Python.
  const char* fix;
  const char* fortran_fix;
  const char* python_fix;
};

// A call that a problem's report shows: either a call of this process, or one that another process has described.
class ShownCall {
 public:
  ShownCall() = default;
  ShownCall(const Call& call) : call_(call) {}
  ShownCall(Site site) : call_(site) {}
  ShownCall(Location location);

  bool is_known() const { return described_ || call_.is_known(); }
  // Returns a value that is equal for calls with the same stack.
  std::size_t identity() const { return described_ ? hash_of_described_ : call_.site.stack; }
  Location located(const char* role) const;

 private:
  Call call_;
  std::shared_ptr<const Location> described_;
  std::size_t hash_of_described_ = 0;
};

struct Place {
  const char* role;
  ShownCall shown_call;
};

// Throwing a Problem refuses the current call. Passing it to the reporter only reports it, and the call goes on.
// Problems are made from the structs in generated/catalogue.h.
struct Problem {
  const CatalogueEntry* entry;
  ErrorClass error_class;
  std::string message;
  std::vector<Place> places;
  // An error code that the program supplied, from a callback for instance. Only its ABI can interpret the code.
  std::optional<int> program_code = std::nullopt;
  bool is_blamed = false;
  // Whether the problem has been reported already, perhaps by another rank.
  bool is_reported = false;
  // The last calls of other ranks that are involved.
  std::vector<Location> history = {};

  // Names the call at fault, which is normally the current one. Does nothing if a call has been blamed already.
  STRICTMPI_RARE void blame(const Call& call);
  // Blames the call that made a failed request, and shows the current call as completing it.
  STRICTMPI_RARE void blame_operation(const Call& made);

  // Adds a call, for a problem whose calls are all named explicitly. The call at fault must come first.
  STRICTMPI_RARE void show(const char* role, ShownCall shown_call);

  std::vector<Location> locations() const;
};

const std::vector<std::string>& finding_ids();

// The generated catalogue uses the next two functions.
std::string joined(std::initializer_list<std::string_view> pieces);
Problem make_problem(const CatalogueEntry& entry, ErrorClass error_class,
                     std::initializer_list<std::string_view> message,
                     std::initializer_list<std::pair<const char*, const ShownCall*>> places);

[[noreturn]] STRICTMPI_RARE void refuse(Problem problem);

// A value in a problem's message. Text has no default constructor, so that leaving a value out does not compile.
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
