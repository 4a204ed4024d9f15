#pragma once

// A message passes through some two hundred small functions, and calling them would cost more than their work does.
// So a function that is HOT has all that it calls inlined, as far as the compiler can see, apart from what is RARE.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define STRICTMPI_HOT
#else
#define STRICTMPI_HOT [[gnu::hot, gnu::flatten]]
#endif

#define STRICTMPI_RARE [[gnu::cold, gnu::noinline]]
