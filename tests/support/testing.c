#include "testing.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void check_status(anyn_status got, anyn_status want, const char *file, int line)
{
    if (got == want)
        return;
    print_error("status %d, not %d: %s\n", got, want, got == ANYN_OK ? "ok" : anyn_message());
    _fail(file, line);
}

void check_refusal(anyn_status got, anyn_status want, const char *cause, const char *file, int line)
{
    check_status(got, want, file, line);
    if (strcasestr(anyn_message(), cause))
        return;
    print_error("\"%s\" does not mention \"%s\"\n", anyn_message(), cause);
    _fail(file, line);
}

void check_result(const anyn_result *got, const anyn_result *want, const char *file, int line)
{
    struct difference difference = first_difference(got, want);
    if (!difference.field)
        return;
    print_error("%s is %#" PRIx64 ", not %#" PRIx64 "\n", difference.field, difference.got,
                difference.want);
    _fail(file, line);
}

struct difference first_difference(const anyn_result *got, const anyn_result *want)
{
    /* clang-format off */
#define FIELD(name) {#name, offsetof(anyn_result, name), sizeof got->name}
    static const struct {
        const char *name;
        size_t offset, size;
    } fields[] = {
        FIELD(count), FIELD(missing), FIELD(device), FIELD(nan_count), FIELD(inf_count),
        FIELD(first_nan), FIELD(min), FIELD(max), FIELD(argmin), FIELD(argmax),
        FIELD(sum_integer.low), FIELD(sum_integer.high), FIELD(sum), FIELD(sum_f32), FIELD(mean),
        FIELD(variance), FIELD(std), FIELD(padding)};
    /* clang-format on */
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        struct difference difference = {fields[i].name, 0, 0};
        memcpy(&difference.got, (const char *)got + fields[i].offset, fields[i].size);
        memcpy(&difference.want, (const char *)want + fields[i].offset, fields[i].size);
        if (difference.got != difference.want)
            return difference;
    }
    return (struct difference){0};
}

void assert_in_child(bool (*holds)(void))
{
    enum { PATIENCE_SECONDS = 120 };
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        alarm(PATIENCE_SECONDS);
        _exit(!holds());
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

void *allocate(size_t bytes)
{
    void *memory = malloc(bytes ? bytes : 1);
    if (!memory)
        abort();
    return memory;
}
