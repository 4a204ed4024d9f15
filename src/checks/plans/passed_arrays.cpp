#include "checks/plans/passed_arrays.h"

namespace strictmpi::checks {

PassedArray array_passed_for(const BufferUse& use) {
  const FortranCall* const fortran = fortran_call();
  if (const ArrayDescriptor* given = fortran != nullptr ? fortran->argument(use.name.parameter()).descriptor : nullptr)
    return FortranArray{Section(*given), given->type, given->element_bytes};
  if (const std::optional<PythonArray> array = python_array_at(use.buffer.address)) return *array;
  return {};
}

}  // namespace strictmpi::checks
