/* The same checks, through the C++ half of the header. */
#include "macros.c" /* NOLINT(bugprone-suspicious-include) */
