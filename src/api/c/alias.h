#pragma once

// Declares another symbol for a function that the same file defines.
#define STRICTMPI_ALIAS(name, original) [[gnu::alias(#original)]] decltype(original) name
