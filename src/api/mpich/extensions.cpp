// Defines the symbols that programs built for MPICH import besides the standard's functions.

#include "api/c/extension_functions.h"

namespace {

int unweighted;
int no_weights;
int all_performance_handles;

}  // namespace

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming): MPICH's names
extern "C" {

[[gnu::visibility("default")]] extern int* const MPI_UNWEIGHTED = &unweighted;
[[gnu::visibility("default")]] extern int* const MPI_WEIGHTS_EMPTY = &no_weights;
[[gnu::visibility("default")]] extern MPI_ABI_T_pvar_handle* const MPI_T_PVAR_ALL_HANDLES =
    reinterpret_cast<MPI_T_pvar_handle>(&all_performance_handles);

[[gnu::visibility("default")]] int MPIR_Dup_fn(int /*object*/, int /*keyval*/, void* /*state*/, void* in, void* out,
                                               int* flag) {
  *static_cast<void**>(out) = in;
  *flag = 1;
  return MPI_SUCCESS;
}

// No buffer can be in a device's memory.
int MPIX_GPU_query_support(int /*kind_of_device*/, int* is_supported) {
  *is_supported = 0;
  return MPI_SUCCESS;
}
int MPIX_Query_cuda_support() {
  return 0;
}
[[gnu::alias("MPIX_Query_cuda_support")]] int MPIX_Query_hip_support();
[[gnu::alias("MPIX_Query_cuda_support")]] int MPIX_Query_ze_support();

// MPICH's C++ library, which mpicxx links into every program, imports the next three functions.
void MPII_Errhandler_set_cxx() {
  strictmpi::api::end_for_cxx_bindings();
}
[[gnu::alias("MPII_Errhandler_set_cxx")]] void MPII_Keyval_set_proxy();
[[gnu::alias("MPII_Errhandler_set_cxx")]] void MPII_Op_set_cxx();

int strictmpi_unsupported_extension() {
  return MPI_ERR_UNSUPPORTED_OPERATION;
}

STRICTMPI_UNSUPPORTED(MPIX_Allreduce_enqueue)
STRICTMPI_UNSUPPORTED(MPIX_Allreduce_enqueue_c)
STRICTMPI_UNSUPPORTED(MPIX_Async_spawn)
STRICTMPI_UNSUPPORTED(MPIX_Async_start)
STRICTMPI_UNSUPPORTED(MPIX_Comm_agree)
STRICTMPI_UNSUPPORTED(MPIX_Comm_create_errhandler_x)
STRICTMPI_UNSUPPORTED(MPIX_Comm_failure_ack)
STRICTMPI_UNSUPPORTED(MPIX_Comm_failure_get_acked)
STRICTMPI_UNSUPPORTED(MPIX_Comm_get_failed)
STRICTMPI_UNSUPPORTED(MPIX_Comm_get_stream)
STRICTMPI_UNSUPPORTED(MPIX_Comm_revoke)
STRICTMPI_UNSUPPORTED(MPIX_Comm_shrink)
STRICTMPI_UNSUPPORTED(MPIX_Comm_test_threadcomm)
STRICTMPI_UNSUPPORTED(MPIX_Delete_error_class)
STRICTMPI_UNSUPPORTED(MPIX_Delete_error_code)
STRICTMPI_UNSUPPORTED(MPIX_Delete_error_string)
STRICTMPI_UNSUPPORTED(MPIX_File_create_errhandler_x)
STRICTMPI_UNSUPPORTED(MPIX_Grequest_class_allocate)
STRICTMPI_UNSUPPORTED(MPIX_Grequest_class_create)
STRICTMPI_UNSUPPORTED(MPIX_Grequest_start)
STRICTMPI_UNSUPPORTED(MPIX_Info_set_hex)
STRICTMPI_UNSUPPORTED(MPIX_Irecv_enqueue)
STRICTMPI_UNSUPPORTED(MPIX_Irecv_enqueue_c)
STRICTMPI_UNSUPPORTED(MPIX_Isend_enqueue)
STRICTMPI_UNSUPPORTED(MPIX_Isend_enqueue_c)
STRICTMPI_UNSUPPORTED(MPIX_Op_create_x)
STRICTMPI_UNSUPPORTED(MPIX_Recv_enqueue)
STRICTMPI_UNSUPPORTED(MPIX_Recv_enqueue_c)
STRICTMPI_UNSUPPORTED(MPIX_Send_enqueue)
STRICTMPI_UNSUPPORTED(MPIX_Send_enqueue_c)
STRICTMPI_UNSUPPORTED(MPIX_Session_create_errhandler_x)
STRICTMPI_UNSUPPORTED(MPIX_Start_progress_thread)
STRICTMPI_UNSUPPORTED(MPIX_Stop_progress_thread)
STRICTMPI_UNSUPPORTED(MPIX_Stream_comm_create)
STRICTMPI_UNSUPPORTED(MPIX_Stream_comm_create_multiplex)
STRICTMPI_UNSUPPORTED(MPIX_Stream_create)
STRICTMPI_UNSUPPORTED(MPIX_Stream_free)
STRICTMPI_UNSUPPORTED(MPIX_Stream_irecv)
STRICTMPI_UNSUPPORTED(MPIX_Stream_irecv_c)
STRICTMPI_UNSUPPORTED(MPIX_Stream_isend)
STRICTMPI_UNSUPPORTED(MPIX_Stream_isend_c)
STRICTMPI_UNSUPPORTED(MPIX_Stream_progress)
STRICTMPI_UNSUPPORTED(MPIX_Stream_recv)
STRICTMPI_UNSUPPORTED(MPIX_Stream_recv_c)
STRICTMPI_UNSUPPORTED(MPIX_Stream_send)
STRICTMPI_UNSUPPORTED(MPIX_Stream_send_c)
STRICTMPI_UNSUPPORTED(MPIX_Threadcomm_finish)
STRICTMPI_UNSUPPORTED(MPIX_Threadcomm_free)
STRICTMPI_UNSUPPORTED(MPIX_Threadcomm_init)
STRICTMPI_UNSUPPORTED(MPIX_Threadcomm_start)
STRICTMPI_UNSUPPORTED(MPIX_Type_iov)
STRICTMPI_UNSUPPORTED(MPIX_Type_iov_len)
STRICTMPI_UNSUPPORTED(MPIX_Wait_enqueue)
STRICTMPI_UNSUPPORTED(MPIX_Waitall_enqueue)
STRICTMPI_UNSUPPORTED(MPIX_Win_create_errhandler_x)

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
#pragma GCC visibility pop
