/* The words are a command and its arguments. Whatever operands they name, a job's files are the
 * small pictures that seeds.py has put in the working folder. */
#include "jobs/bench/bench.h"
#include "jobs/primes/primes.h"
#include "jobs/shared/number.h"
#include "server/settings.h"
#include "tests/fuzz/input.h"
#include "tests/fuzz/reports.h"

#include <inttypes.h>

enum { FIRST_ARGUMENT = 2, MOST_BINS = 1 << 10 };

static void stats(struct input *input, struct invocation *call)
{
    struct stats_request request = {.paths = (char *[]){"a"}, .path_count = 1, .device = ANYN_CPU};
    const struct option_group groups[] = {{axis_settings, &request.axes, NULL},
                                          {histogram_settings, &request.histogram, NULL},
                                          {reading_settings, &request.reading, NULL}};
    if (input_parse(input, FIRST_ARGUMENT, groups, 3, call) && request.histogram.bins <= MOST_BINS)
        free(try_stats(&request));
}

static void compare(struct input *input, struct invocation *call)
{
    struct compare_request request = {.paths = {"a", "b"}, .device = ANYN_CPU};
    const struct option_group groups[] = {
        {compare_settings, &request.rule, NULL},
        {reading_settings, &request.reading, sided_reading_apply}};
    if (input_parse(input, FIRST_ARGUMENT, groups, 2, call))
        try_compare(&request);
}

static void find(struct input *input, struct invocation *call)
{
    struct find_request request = {.paths = {"sample", "a"}, .device = ANYN_CPU};
    const struct option_group groups[] = {
        {find_settings, &request.rule, NULL},
        {reading_settings, &request.reading, sided_reading_apply}};
    if (input_parse(input, FIRST_ARGUMENT, groups, 2, call))
        try_find(&request);
}

static void plan(struct input *input, struct invocation *call)
{
    struct plan_request request = {.device = ANYN_CPU};
    const struct option_group group = {plan_settings, &request, NULL};
    if (input_parse(input, FIRST_ARGUMENT, &group, 1, call) && call->operand_count != 0 &&
        set_count(&request.count, call->operands[0]) == ANYN_OK)
        try_plan(&request);
}

/* Their jobs take too long to run. */
static void others(struct input *input, struct invocation *call)
{
    struct server_settings server = SERVER_DEFAULTS;
    struct primes_request primes = {0};
    struct bench_request bench = {0};
    const struct option_group groups[] = {{listening_settings, &server, NULL},
                                          {limit_settings, &server.limits, NULL},
                                          {count_settings, &primes, NULL},
                                          {bench_settings, &bench, NULL}};
    if (!input_parse(input, FIRST_ARGUMENT, groups, 3, call))
        input_parse(input, FIRST_ARGUMENT, groups + 3, 1, call);
}

static void check_number(const char *word)
{
    uint64_t number;
    uint64_t again;
    char digits[24];
    struct prime_range range;
    (void)prime_range_parse(&range, word, word);
    if (parse_number(word, UINT64_MAX, &number) != ANYN_OK)
        return;
    snprintf(digits, sizeof digits, "%" PRIu64, number);
    require(parse_number(digits, number, &again) == ANYN_OK && again == number,
            "a number's digits read as that number");
    require(number == 0 || parse_number(word, number - 1, &again) == ANYN_OVERFLOW,
            "a number past the most is refused");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct input input = input_split(data, size);
    struct invocation call;
    for (int i = 1; i < input.word_count; i++)
        check_number(input.words[i]);
    if (input.word_count >= FIRST_ARGUMENT) {
        const char *name = input.words[1];
        (strcmp(name, "stats") == 0     ? stats
         : strcmp(name, "compare") == 0 ? compare
         : strcmp(name, "find") == 0    ? find
         : strcmp(name, "plan") == 0    ? plan
                                        : others)(&input, &call);
    }
    input_free(&input);
    return 0;
}
