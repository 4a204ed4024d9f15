// gfortran's library is not instrumented, so these wrappers report the stores and loads of a READ or WRITE statement at
// the calls that it makes for its items.

#include "interposers/hooks/wrap.h"
#include "runtime/calls/array_descriptor.h"

using strictmpi::ArrayDescriptor;
using strictmpi::Count;

#define WRAP_ITEM(name, Size, parts, touch)                                                          \
  WRAP(name, void, void* statement, void* item, Size size) {                                         \
    STRICTMPI_TOUCH(item, static_cast<std::size_t>(size) * (parts), strictmpi::hooks::Touch::touch); \
    REAL(name)(statement, item, size);                                                               \
  }

WRAP_ITEM(_gfortran_transfer_integer, int, 1, kStore)
WRAP_ITEM(_gfortran_transfer_integer_write, int, 1, kLoad)
WRAP_ITEM(_gfortran_transfer_logical, int, 1, kStore)
WRAP_ITEM(_gfortran_transfer_logical_write, int, 1, kLoad)
WRAP_ITEM(_gfortran_transfer_real, int, 1, kStore)
WRAP_ITEM(_gfortran_transfer_real_write, int, 1, kLoad)
WRAP_ITEM(_gfortran_transfer_complex, int, 2, kStore)
WRAP_ITEM(_gfortran_transfer_complex_write, int, 2, kLoad)
WRAP_ITEM(_gfortran_transfer_character, std::size_t, 1, kStore)
WRAP_ITEM(_gfortran_transfer_character_write, std::size_t, 1, kLoad)

#define WRAP_ARRAY(name, touch)                                                                    \
  WRAP(name, void, void* statement, const ArrayDescriptor* array, int kind, std::size_t length) {  \
    const Count runs = array->is_contiguous() ? std::min<Count>(array->size(), 1) : array->size(); \
    for (Count run = 0; run < runs && strictmpi_hook_is_watching != 0; ++run) {                    \
      STRICTMPI_TOUCH(array->element(run), array->size() / runs * array->element_bytes,            \
                      strictmpi::hooks::Touch::touch);                                             \
    }                                                                                              \
    REAL(name)(statement, array, kind, length);                                                    \
  }

WRAP_ARRAY(_gfortran_transfer_array, kStore)
WRAP_ARRAY(_gfortran_transfer_array_write, kLoad)
