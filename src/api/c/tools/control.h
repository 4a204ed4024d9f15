// The control variables of MPI_T, which are StrictMPI's options.
#pragma once

#include "api/c/tools/interface.h"
#include "runtime/config/options.h"

namespace strictmpi::api {

// An option as a control variable: an MPI_INT with an enumeration if the option has a fixed set of choices, and
// otherwise text.
class ControlVariable {
 public:
  static constexpr int kTextCapacity = 4096;

  explicit ControlVariable(const Option& option);

  MPI_Datatype datatype() const { return choices_.empty() ? MPI_CHAR : MPI_INT; }
  int count() const { return choices_.empty() ? kTextCapacity : 1; }
  MPI_T_enum enumeration() const {
    return choices_.empty() ? MPI_T_ENUM_NULL : api::enumeration(option.name, choices_);
  }
  int scope() const { return option.is_changeable ? MPI_T_SCOPE_LOCAL : MPI_T_SCOPE_READONLY; }

  void read(void* to) const;
  void write(const void* from) const;

  const Option& option;

 private:
  std::vector<std::string> choices_;
};

class ControlHandle : public ToolObject {
 public:
  static constexpr const char* kTypeName = "MPI_T_cvar_handle";
  static constexpr int kError = MPI_T_ERR_INVALID_HANDLE;

  explicit ControlHandle(ControlVariable variable) : variable(std::move(variable)) {}

  const ControlVariable variable;
};

}  // namespace strictmpi::api
