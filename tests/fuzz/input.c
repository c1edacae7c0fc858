#include "tests/fuzz/input.h"

#include "cli/options.h"

#include <fcntl.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void require(bool holds, const char *claim)
{
    if (holds)
        return;
    fprintf(stderr, "it is false that %s; the latest message was: %s\n", claim, anyn_message());
    abort();
}

struct input input_split(const uint8_t *data, size_t size)
{
    struct input input = {.words = {"anyn"}, .word_count = 1, .copy = calloc(size + 1, 1)};
    require(input.copy, "there is memory");
    char *end = mempcpy(input.copy, data, size);
    char *newline = memchr(input.copy, '\n', size);
    input.content = newline ? newline + 1 : end;
    input.content_bytes = end - input.content;
    if (newline)
        *newline = '\0';
    for (char *rest = input.copy; rest && *rest && input.word_count <= MAX_WORDS;)
        input.words[input.word_count++] = strsep(&rest, "\t");
    return input;
}

void input_free(struct input *input)
{
    free(input->copy);
}

bool input_parse(struct input *input, int first, const struct option_group *groups, int group_count,
                 struct invocation *call)
{
    struct command command = {.name = "fuzz", .most_operands = ANY_NUMBER};
    memcpy(command.options, groups, group_count * sizeof *groups);
    optind = 0; /* starts getopt afresh */
    return parse_arguments(&command, input->word_count - (first - 1), input->words + (first - 1),
                           call) == ANYN_OK;
}

static void make_standard_input(int descriptor)
{
    require(dup2(descriptor, STDIN_FILENO) == STDIN_FILENO, "standard input can be replaced");
    close(descriptor);
}

void feed_as_file(const void *data, size_t size)
{
    int file = memfd_create("input", 0);
    require(pwrite(file, data, size, 0) == (ssize_t)size, "a file can be written");
    make_standard_input(file);
}

void feed_as_pipe(const void *data, size_t size)
{
    int ends[2];
    require(pipe2(ends, O_NONBLOCK) == 0 && write(ends[1], data, size) == (ssize_t)size,
            "the input fits in a pipe");
    close(ends[1]);
    make_standard_input(ends[0]);
}
