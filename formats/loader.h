/* Libraries that are loaded on first use. Linking them would make every command take several times
 * as long to start. List a library's calls once, and make both its pointers and its names of that:
 *
 *     #define FOR_EACH_CALL(X) X(inflate) X(inflateEnd)
 *     static struct { FOR_EACH_CALL(CALL_POINTER) } libz;
 *     load_library(LIBZ_FILE, FOR_EACH_CALL(CALL_NAME), &libz); */
#ifndef ANYN_FORMATS_LOADER_H
#define ANYN_FORMATS_LOADER_H

#include "anyn.h"

#define CALL_POINTER(name) __typeof__(name) *(name);
#define CALL_NAME(name) #name "\0"

/* Sets the pointers, unless that has been done. Any threads may call it at once. */
anyn_status load_library(const char *file, const char *names, void *pointers);

#endif
