#include "testing.h"

#include <fnmatch.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct test_extent test_extent = {.every = 1};
static int32_t device = ANYN_CPU;

int32_t test_device(void)
{
    return device;
}

bool have_gpu(void)
{
    int count;
    return anyn_gpu_count(&count) == ANYN_OK;
}

void need_gpu(void)
{
    if (have_gpu())
        return;
    if (test_setting("ANYN_REQUIRE_GPU", 0) == 1)
        fail_msg("ANYN_REQUIRE_GPU is set, but: %s", anyn_message());
    print_message("The GPU's part is skipped: %s\n", anyn_message());
    skip();
}

void run_on_gpu(void **state)
{
    need_gpu();
    device = ANYN_GPU(0);
    ((CMUnitTestFunction)*state)(state);
}

int leave_gpu(void **state)
{
    device = ANYN_CPU;
    return 0;
}

uint64_t test_setting(const char *name, uint64_t usual)
{
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 0) : usual;
}

struct choice {
    const char *only;
    char pattern[200];
};

static bool read_arguments(struct choice *choice, int argc, char **argv)
{
    static const struct option options[] = {{"only", required_argument, NULL, 'o'},
                                            {"quick", no_argument, NULL, 'q'},
                                            {"every", required_argument, NULL, 'e'},
                                            {0}};
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        switch (option) {
        case 'o': choice->only = optarg; break;
        case 'q': test_extent.quick = true; break;
        case 'e': test_extent.every = strtoull(optarg, NULL, 0); break;
        default: return false;
        }
    }
    snprintf(choice->pattern, sizeof choice->pattern, "*%s*", optind < argc ? argv[optind] : "");
    return optind + 1 >= argc && test_extent.every != 0;
}

static bool is_chosen(const struct choice *choice, const struct CMUnitTest *test)
{
    const char *its_device = test->test_func == run_on_gpu ? "gpu" : "cpu";
    return (!choice->only || strcmp(choice->only, its_device) == 0) &&
           fnmatch(choice->pattern, test->name, 0) == 0;
}

int run_chosen(const struct CMUnitTest *tests, size_t count, int argc, char **argv)
{
    struct choice choice = {0};
    struct CMUnitTest *chosen = allocate(count * sizeof *chosen);
    size_t chosen_count = 0;
    if (read_arguments(&choice, argc, argv))
        for (size_t i = 0; i < count; i++)
            if (is_chosen(&choice, &tests[i]))
                chosen[chosen_count++] = tests[i];
    if (chosen_count == 0)
        fprintf(stderr, "No test is picked. Usage: %s %s\n", argv[0],
                "[--only cpu|gpu] [--quick] [--every N] [PATTERN]");
    bool has_failed =
        chosen_count == 0 || _cmocka_run_group_tests(argv[0], chosen, chosen_count, NULL, NULL);
    free(chosen);
    return has_failed;
}
