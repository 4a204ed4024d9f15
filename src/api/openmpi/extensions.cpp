// Defines the functions that programs built for Open MPI import besides the standard's.

#include "api/c/extension_functions.h"

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): Open MPI's names
extern "C" {

[[gnu::visibility("default")]] int OMPI_C_MPI_COMM_DUP_FN(MPI_Comm /*object*/, int /*keyval*/, void* /*state*/,
                                                          void* in, void* out, int* flag) {
  *static_cast<void**>(out) = in;
  *flag = 1;
  return MPI_SUCCESS;
}

[[gnu::visibility("default")]] int OMPI_C_MPI_COMM_NULL_COPY_FN(MPI_Comm /*object*/, int /*keyval*/, void* /*state*/,
                                                                void* /*in*/, void* /*out*/, int* flag) {
  *flag = 0;
  return MPI_SUCCESS;
}

[[gnu::visibility("default")]] int OMPI_C_MPI_COMM_NULL_DELETE_FN(MPI_Comm /*object*/, int /*keyval*/, void* /*value*/,
                                                                  void* /*state*/) {
  return MPI_SUCCESS;
}

#define STRICTMPI_FOR_OTHER_OBJECTS(callback)                              \
  STRICTMPI_ALIAS(OMPI_C_MPI_##callback, OMPI_C_MPI_COMM_##callback);      \
  STRICTMPI_ALIAS(OMPI_C_MPI_TYPE_##callback, OMPI_C_MPI_COMM_##callback); \
  STRICTMPI_ALIAS(OMPI_C_MPI_WIN_##callback, OMPI_C_MPI_COMM_##callback)

STRICTMPI_FOR_OTHER_OBJECTS(DUP_FN);
STRICTMPI_FOR_OTHER_OBJECTS(NULL_COPY_FN);
STRICTMPI_FOR_OTHER_OBJECTS(NULL_DELETE_FN);

// No buffer can be in a device's memory.
int MPIX_Query_cuda_support() {
  return 0;
}
STRICTMPI_ALIAS(MPIX_Query_rocm_support, MPIX_Query_cuda_support);

// Version 4's mpi.h makes every C++ file import these parts of the C++ bindings, used or not. They are
// MPI::Comm::Comm(), MPI::Win::Free(), MPI::Datatype::Free() and two functions behind MPI::Op::Init().
void ompi_op_set_cxx_callback() {
  strictmpi::api::end_for_cxx_bindings();
}
STRICTMPI_ALIAS(ompi_mpi_cxx_op_intercept, ompi_op_set_cxx_callback);
STRICTMPI_ALIAS(_ZN3MPI4CommC2Ev, ompi_op_set_cxx_callback);
STRICTMPI_ALIAS(_ZN3MPI3Win4FreeEv, ompi_op_set_cxx_callback);
STRICTMPI_ALIAS(_ZN3MPI8Datatype4FreeEv, ompi_op_set_cxx_callback);

int strictmpi_unsupported_extension() {
  return MPI_ERR_UNSUPPORTED_OPERATION;
}

STRICTMPI_UNSUPPORTED(MPIX_Comm_ack_failed)
STRICTMPI_UNSUPPORTED(MPIX_Comm_agree)
STRICTMPI_UNSUPPORTED(MPIX_Comm_failure_ack)
STRICTMPI_UNSUPPORTED(MPIX_Comm_failure_get_acked)
STRICTMPI_UNSUPPORTED(MPIX_Comm_get_failed)
STRICTMPI_UNSUPPORTED(MPIX_Comm_iagree)
STRICTMPI_UNSUPPORTED(MPIX_Comm_is_revoked)
STRICTMPI_UNSUPPORTED(MPIX_Comm_revoke)
STRICTMPI_UNSUPPORTED(MPIX_Comm_shrink)
STRICTMPI_UNSUPPORTED(OMPI_Affinity_str)

}  // extern "C"
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
#pragma GCC visibility pop
