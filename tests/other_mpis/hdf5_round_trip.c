// Each rank writes a row of a dataset, and reads the whole back.

#include <hdf5.h>

#include "../programs/check.h"

enum { kColumns = 100, kMostRanks = 8 };

static void write_own_row(hid_t access, hid_t collectively) {
  int row[kColumns];
  for (int column = 0; column < kColumns; column++) row[column] = rank * kColumns + column;
  const hid_t file = H5Fcreate("rows.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);
  const hid_t in_file = H5Screate_simple(2, (hsize_t[]){size, kColumns}, NULL);
  const hid_t in_memory = H5Screate_simple(1, (hsize_t[]){kColumns}, NULL);
  const hid_t rows = H5Dcreate2(file, "rows", H5T_NATIVE_INT, in_file, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  H5Sselect_hyperslab(in_file, H5S_SELECT_SET, (hsize_t[]){rank, 0}, NULL, (hsize_t[]){1, kColumns}, NULL);
  CHECK(H5Dwrite(rows, H5T_NATIVE_INT, in_memory, in_file, collectively, row) >= 0);
  H5Dclose(rows);
  H5Sclose(in_memory);
  H5Sclose(in_file);
  CHECK(H5Fclose(file) >= 0);
}

static void read_all_rows(hid_t access, hid_t collectively) {
  int all[kMostRanks * kColumns];
  const hid_t file = H5Fopen("rows.h5", H5F_ACC_RDONLY, access);
  const hid_t rows = H5Dopen2(file, "rows", H5P_DEFAULT);
  CHECK(size <= kMostRanks && H5Dread(rows, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, collectively, all) >= 0);
  for (int index = 0; index < size * kColumns; index++) CHECK(all[index] == index);
  H5Dclose(rows);
  H5Fclose(file);
}

int main(void) {
  start_mpi(MPI_THREAD_SINGLE);
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  const hid_t collectively = H5Pcreate(H5P_DATASET_XFER);
  H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
  H5Pset_dxpl_mpio(collectively, H5FD_MPIO_COLLECTIVE);
  write_own_row(access, collectively);
  read_all_rows(access, collectively);
  H5Pclose(collectively);
  H5Pclose(access);

  char version[MPI_MAX_LIBRARY_VERSION_STRING];
  int length = 0;
  MPI_Get_library_version(version, &length);
  printf("read back on %.9s\n", version);
  MPI_Finalize();
}
