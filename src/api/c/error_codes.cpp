#include "api/c/error_codes.h"

#include <absl/strings/str_cat.h>

#include <filesystem>

#include "generated/catalogue.h"
#include "generated/error_class_constants.h"
#include "runtime/state/monitor_link.h"

namespace strictmpi::api {
namespace {

std::optional<ErrorClass> class_from_abi(int value) {
  const auto* position = std::ranges::find(kErrorClassConstants, value);
  if (position == std::end(kErrorClassConstants)) return std::nullopt;
  return static_cast<ErrorClass>(position - std::begin(kErrorClassConstants));
}

// Returns the class of a predefined class or of a code that the library has made, and nullopt for any other value.
std::optional<ErrorClass> library_class_of(int code) {
  if (const std::optional<ErrorClass> bare = class_from_abi(code)) return bare;
  const std::optional<CodeParts> parts = decode_code(code);
  const std::optional<ErrorClass> error_class = parts ? class_from_abi(parts->error_class) : std::nullopt;
  if (!parts || !error_class || !find_error(*error_class, parts->slot)) return std::nullopt;
  return error_class;
}

bool is_known(int code) {
  return code == MPI_ERR_LASTCODE || library_class_of(code) || user_errors().find(code) != nullptr;
}

ErrorClass nearest_class(int code) {
  return library_class_of(is_known(code) ? class_of(code) : code).value_or(ErrorClass::kOther);
}

std::string describe_code(int code) {
  return is_known(code) ? absl::StrCat(code, " (", error_string(code), ")") : absl::StrCat(code);
}

std::string innermost_line(const CodeStack& stack) {
  for (const SourceFrame& frame : symbolize(stack)) {
    if (frame.line != 0)
      return absl::StrCat(" at ", std::filesystem::path(frame.file).filename().string(), ":", frame.line);
  }
  return "";
}

// If the text exceeds MPI_MAX_ERROR_STRING, the call's arguments are dropped first and the message is cut next, so that
// the source location always survives.
std::string describe(const ErrorRecord& record) {
  constexpr std::size_t kRoom = MPI_MAX_ERROR_STRING - 1;
  std::string cause = absl::StrCat(name_of(record.error_class), ": ", record.message, " [", record.entry->id, "]");
  if (record.locations.empty()) return cause;

  const Location& location = record.locations.front();
  const std::string line = innermost_line(location.stack);
  std::string place = absl::StrCat(" in ", location.call, line);
  if (cause.size() + place.size() > kRoom) place = absl::StrCat(" in ", location.function(), line);
  return cause.substr(0, kRoom - std::min(kRoom, place.size())) + place;
}

}  // namespace

int class_to_abi(ErrorClass error_class) {
  return kErrorClassConstants[static_cast<std::size_t>(error_class)];
}

int make_error_code(const Problem& problem) {
  const std::shared_ptr<const ErrorRecord> cause = problem.program_code ? record_of(*problem.program_code) : nullptr;
  // A bare class or one of the program's own codes is returned unchanged, since the program will compare with it.
  if (problem.program_code && !cause && is_known(*problem.program_code)) return *problem.program_code;
  return encode_code({class_to_abi(problem.error_class), record_error(problem, cause)});
}

std::shared_ptr<const ErrorRecord> record_of(int code) {
  const std::optional<ErrorClass> error_class = library_class_of(code);
  const std::optional<CodeParts> parts = decode_code(code);
  return error_class && parts ? find_error(*error_class, parts->slot) : nullptr;
}

Problem callback_failure(const char* callback, int code) {
  Problem failure = problem::CallbackFailed{nearest_class(code), callback, describe_code(code)};
  failure.program_code = code;
  return failure;
}

Problem raised_by_program(int code) {
  return problem::CodeRaised{nearest_class(code), describe_code(code)};
}

UserErrors& user_errors() {
  static auto* const errors = new UserErrors(MPI_ERR_LASTCODE);
  return *errors;
}

int known_code(int code, Name name) {
  if (!is_known(code)) refuse(problem::CodeUnknown{.parameter = name.text(), .value = code});
  return code;
}

int known_class(int code, Name name) {
  if (class_of(known_code(code, name)) == code && code != MPI_SUCCESS) return code;
  refuse(problem::CodeNotClass{.parameter = name.text(), .value = code});
}

int user_code(int code, Name name) {
  if (user_errors().find(known_code(code, name)) != nullptr) return code;
  refuse(problem::CodePredefined{.parameter = name.text(), .value = code});
}

void can_remove_class(int error_class) {
  known_class(error_class, "errorclass");
  if (user_errors().has_codes(error_class) || user_errors().find(error_class)->text) {
    refuse(problem::CodeInUse{.value = error_class});
  }
}

void can_remove_code(int code) {
  if (user_errors().is_class(code)) refuse(problem::CodeIsClass{.value = code});
  if (user_errors().find(code)->text) refuse(problem::CodeInUse{.value = code});
}

void has_string(int code) {
  if (!user_errors().find(code)->text) refuse(problem::CodeNoString{.value = code});
}

int class_of(int code) {
  if (const UserErrors::Entry* entry = user_errors().find(code)) return entry->error_class;
  const std::optional<ErrorClass> error_class = library_class_of(code);
  return error_class ? class_to_abi(*error_class) : code;
}

std::string error_string(int code) {
  if (const UserErrors::Entry* entry = user_errors().find(code)) return entry->text.value_or("");
  if (const auto record = record_of(code)) return describe(*record);
  const std::optional<ErrorClass> error_class = library_class_of(code);
  return error_class ? absl::StrCat(name_of(*error_class), ": ", description_of(*error_class)) : "MPI_ERR_LASTCODE";
}

std::string name_of_class(int code) {
  const std::optional<ErrorClass> error_class = library_class_of(code);
  return error_class ? name_of(*error_class) : std::to_string(code);
}

}  // namespace strictmpi::api
