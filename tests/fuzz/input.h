/* What the fuzz targets share: libFuzzer's entry points, and making its bytes into input. */
#ifndef ANYN_TESTS_FUZZ_INPUT_H
#define ANYN_TESTS_FUZZ_INPUT_H

#include "cli/command.h"

/* NOLINTBEGIN(readability-identifier-naming) */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
/* NOLINTEND(readability-identifier-naming) */

enum { MAX_WORDS = 80 }; /* more than any option may be repeated */

/* An input starts with a line of words between tabs. */
struct input {
    char *words[MAX_WORDS + 2];
    int word_count; /* a program's name, which comes first, included */
    char *content;  /* what follows the line */
    size_t content_bytes;
    char *copy;
};

struct input input_split(const uint8_t *data, size_t size);
void input_free(struct input *input);

/* Whether the words from `first` on are options that the groups take. */
bool input_parse(struct input *input, int first, const struct option_group *groups, int group_count,
                 struct invocation *call);

/* Puts the bytes on standard input. A pipe holds 64 KiB. */
void feed_as_file(const void *data, size_t size);
void feed_as_pipe(const void *data, size_t size);

/* Aborts, which is how libFuzzer hears of a fault. */
void require(bool holds, const char *claim);

#endif
