// Helpers for the API table's MPI-IO functions, including the closures that wrap the callbacks of MPI_Register_datarep.
#pragma once

#include <absl/cleanup/cleanup.h>
#include "api/c/callbacks.h"
#include "checks/common/user_operation.h"
#include "checks/files/accesses.h"
#include "generated/catalogue.h"
#include "runtime/files/file.h"

namespace strictmpi::api {

inline ErrorTarget& file_or_null(MPI_File raw, Name name) {
  return raw == MPI_FILE_NULL ? file_null() : object<File>(raw, name);
}

inline Ref<Request> access_file(const FileData& data, Positioning positioning) {
  checks::can_access(data, positioning);
  return make_file_access(data, positioning);
}

inline void require_conversion(int code, const char* callback) {
  if (code != MPI_SUCCESS) refuse(problem::CallbackFailed{ErrorClass::kConversion, callback, code});
}

template <class Items>
using ConversionFunction = int(void*, MPI_Datatype, Items, void*, MPI_Offset, void*);

template <class Items>
Representation::Convert make_converter(ConversionFunction<Items>* function, void* state, const char* callback) {
  if (function == nullptr) return nullptr;
  return [convert = Callback(function), state, callback](const Conversion& conversion) {
    if (!std::in_range<Items>(conversion.items)) require_conversion(MPI_ERR_VALUE_TOO_LARGE, callback);
    // The program's function could not find the elements of a noncontiguous Fortran array section.
    if (conversion.data.layout->slicer()) require_conversion(MPI_ERR_CONVERSION, callback);
    const TemporaryHandle type(conversion.type);
    const checks::BufferCallbackScope on_buffer;
    const Datatype* const outer = std::exchange(checks::converted_datatype, &conversion.type);
    const absl::Cleanup restore = [outer] { checks::converted_datatype = outer; };
    require_conversion(
        convert(ByAddress<void>{pointer_to(conversion.data.address)},
                convert.template handle<MPI_Datatype>(conversion.type), static_cast<Items>(conversion.items),
                ByAddress<void>{conversion.in_file.data()}, conversion.first_item, state),
        callback);
  };
}

// Wraps the program's extent function, which is called only once for each basic type.
inline auto make_measurer(MPI_Datarep_extent_function* function, void* state) {
  return [measure = Callback(function), state, known = std::map<const Basic*, Count>()](const Basic& type) mutable {
    if (known.contains(&type)) return known.at(&type);
    MPI_Aint extent = 0;
    const int code =
        measure(measure.handle<MPI_Datatype>(named_datatype(type.name)), ByAddress<MPI_Aint>{&extent}, state);
    if (code == MPI_SUCCESS && extent == MPI_UNDEFINED)
      refuse(problem::CallbackFailed{ErrorClass::kValueTooLarge, "dtype_file_extent_fn", MPI_ERR_VALUE_TOO_LARGE});
    require_conversion(code == MPI_SUCCESS && extent <= 0 ? MPI_ERR_SIZE : code, "dtype_file_extent_fn");
    return known[&type] = extent;
  };
}

template <class Items>
void register_representation(std::string_view name, ConversionFunction<Items>* read, ConversionFunction<Items>* write,
                             MPI_Datarep_extent_function* extent, void* state) {
  add_representation({std::string(name), make_measurer(extent, state),
                      make_converter<Items>(read, state, "read_conversion_fn"),
                      make_converter<Items>(write, state, "write_conversion_fn")});
}

}  // namespace strictmpi::api
