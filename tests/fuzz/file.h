#ifndef ANYN_TESTS_FUZZ_FILE_H
#define ANYN_TESTS_FUZZ_FILE_H

#include "formats/format.h"
#include "tests/fuzz/input.h"

/* Takes the content through `stats` with the words as its options, from a file and from a pipe,
 * which must agree; and compares it with itself. Content in none of the formats, whose list ends
 * with NULL, is passed over, so that each target keeps to its own. Frees the input. */
int try_file(struct input input, const struct format *const *formats);

#endif
