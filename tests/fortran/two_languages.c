#include "../programs/check.h"

// NOLINTNEXTLINE(readability-identifier-naming): gfortran adds an underscore
void continue_in_c_(const int* keyval, const MPI_Aint* largest_tag, const MPI_Fint* status, const MPI_Fint* ignored,
                    MPI_Fint* comm, MPI_Aint* address) {
  int found = 0;
  int* bound = NULL;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &bound, &found);
  CHECK(found && *bound == *largest_tag);

  MPI_Status converted;
  MPI_Status_f2c(status, &converted);
  CHECK(converted.MPI_TAG == 9 && ignored == MPI_F_STATUS_IGNORE);

  MPI_Comm copy;
  MPI_Aint* stored = NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  MPI_Comm_get_attr(copy, *keyval, &stored, &found);
  CHECK(found && *stored == 77);

  MPI_Comm_set_attr(copy, *keyval, &rank);
  *address = (MPI_Aint)&rank;
  *comm = MPI_Comm_c2f(copy);
}
