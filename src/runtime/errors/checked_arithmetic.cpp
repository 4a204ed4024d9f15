#include "runtime/errors/checked_arithmetic.h"

#include "generated/catalogue.h"

namespace strictmpi {

void refuse_overflow(Count left, const char* operation, Count right) {
  refuse(problem::DatatypeOverflow{.left = left, .operation = operation, .right = right});
}

}  // namespace strictmpi
