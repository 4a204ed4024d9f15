// Converts the C descriptors that gfortran passes to BIND(C) procedures into its native array descriptors, which the
// rest of the library reads.

#include <numeric>

#include "api/fortran/passing.h"

namespace strictmpi::api::fortran {
namespace {

// A copy of gfortran's CFI_cdesc_t, since ISO_Fortran_binding.h is not available without gfortran.
struct CDescriptor {
  struct Dimension {
    Count lower_bound;
    Count length;
    Count stride_bytes;
  };

  void* first_element;
  Count element_bytes;
  std::int32_t version;
  std::int8_t rank;
  std::int8_t attribute;
  // The numeric types have the same codes as in gfortran's native descriptor.
  std::int8_t type;
  std::int8_t kind;
  Dimension dimensions[15];
};

}  // namespace

ArrayDescriptor from_c_descriptor(const void* raw) {
  using Type = ArrayDescriptor::Type;
  const auto& given = *static_cast<const CDescriptor*>(raw);
  ArrayDescriptor converted;
  converted.first_element = given.first_element;
  converted.offset = 0;
  converted.element_bytes = converted.span = given.element_bytes;
  converted.version = 0;
  converted.attribute = 0;
  converted.rank = given.rank;
  converted.type = given.type >= 1 && static_cast<Type>(given.type) <= Type::kComplex ? static_cast<Type>(given.type)
                                                                                      : Type::kDerived;

  // All strides are multiples of the span, which for a component is the size of the whole element.
  const std::span dimensions(given.dimensions, given.rank);
  Count span = 0;
  for (const CDescriptor::Dimension& each : dimensions) span = std::gcd(span, each.stride_bytes);
  if (span != 0) converted.span = span;
  for (std::size_t index = 0; index < dimensions.size(); ++index) {
    const auto [lower_bound, length, stride_bytes] = dimensions[index];
    converted.dimensions[index] = {span != 0 ? stride_bytes / span : 0, 1, length};
  }
  return converted;
}

}  // namespace strictmpi::api::fortran
