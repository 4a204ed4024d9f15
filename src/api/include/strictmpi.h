/* What StrictMPI offers beyond the MPI standard. */
#ifndef STRICTMPI_H
#define STRICTMPI_H

#ifdef __cplusplus
extern "C" {
#endif

/* A frame of a call stack. An unknown function or file is "", and an unknown line 0. */
struct strictmpi_frame {
  const char* function;
  const char* file;
  int line;
  const char* module;
};

struct strictmpi_location {
  const char* role; /* "called", "freed", "made", ... */
  const char* call; /* The MPI call, with its arguments if they were kept. */
  int frame_count;
  const struct strictmpi_frame* frames; /* The innermost frame is first. */
};

/* The record of an error. Only the library makes such records, and later versions may add fields at the end. */
struct strictmpi_error {
  const char* id; /* Such as "rank.out-of-range". */
  int error_class;
  const char* message;
  const char* fix;
  int location_count;
  const struct strictmpi_location* locations; /* The call at fault is first. */
  const struct strictmpi_error* cause;        /* The error that a callback returned, or NULL. */
};

/* Returns the record behind an error code, or NULL if the code has none. The function can be called at any time. */
const struct strictmpi_error* strictmpi_error_get(int code);

/* Frees what strictmpi_error_get returned, with its causes. NULL is allowed. */
void strictmpi_error_free(const struct strictmpi_error* error);

/* Declares that this rank is about to cause one finding with this id, which is then suppressed, with its repeats.
   If the finding does not occur, that is an error. Returns 0, or -1 if there is no such id. The function can be called
   at any time. */
int strictmpi_expect(const char* id);

/* A place for a breakpoint. The library calls this function at each finding of a rank that is not suppressed. */
void strictmpi_on_finding(const char* id, const char* message);

#ifdef __cplusplus
}
#endif

#endif
