#include "jobs/primes/primes.h"

#include "cli/command.h"
#include "cli/interrupt.h"
#include "cli/progress_bar.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *path;
static struct reading reading;
static struct primes_request chosen;

static const struct setting file_settings[] = {
    {"file", "FILE", "with test: count the primes among the integers in a file", set_text, 0},
    {0},
};

/* One of count, list, nth and test, with the operands after that word. */
struct action {
    struct primes_request request;
    struct progress_bar bar;
    char **numbers;
    int number_count;
    bool json;
};

/* Every job's status goes through here, before anything is printed. */
static anyn_status ended(struct action *action, anyn_status status)
{
    progress_bar_clear(&action->bar);
    interrupt_obey();
    return status;
}

static anyn_status misuse(const char *what)
{
    return FAIL(ANYN_INVALID, "%s; see `anyn primes --help`", what);
}

static anyn_status parse_range(struct prime_range *range, const struct action *action)
{
    if (action->number_count != 1 && action->number_count != 2)
        return misuse("a range is one number or two: [LO] HI");
    return prime_range_parse(range, action->number_count == 2 ? action->numbers[0] : NULL,
                             action->numbers[action->number_count - 1]);
}

static anyn_status count(struct action *action)
{
    struct prime_range range;
    anyn_primes found;
    TRY(parse_range(&range, action));
    TRY(ended(action, primes_count(&action->request, range, &found)));
    if (!team_is_led_here(action->request.team))
        return ANYN_OK;
    primes_write_count(stdout, action->json, found);
    return ANYN_OK;
}

static anyn_status nth(struct action *action)
{
    uint64_t prime;
    anyn_primes found;
    if (action->number_count != 1)
        return misuse("nth takes one number: N");
    TRY(ended(action, primes_nth(&action->request, action->numbers[0], &prime, &found)));
    primes_write_nth(stdout, action->json, prime, found);
    return ANYN_OK;
}

static anyn_status list(struct action *action)
{
    enum { PIPE_BYTES = 1 << 20 }; /* the most that Linux gives by default; fewer wake-ups */
    struct prime_range range;
    struct stat output;
    TRY(parse_range(&range, action));
    bool is_pipe = fstat(STDOUT_FILENO, &output) == 0 && S_ISFIFO(output.st_mode);
    if (is_pipe)
        fcntl(STDOUT_FILENO, F_SETPIPE_SZ, PIPE_BYTES);
    /* The primes may well be on their way to the bar's terminal. */
    if (is_pipe || isatty(STDOUT_FILENO))
        action->request.listener.notify = NULL;
    signal(SIGPIPE, SIG_DFL); /* a reader that has had enough is no error to report */
    setvbuf(stdout, NULL, _IONBF, 0);
    return ended(action,
                 primes_list(&action->request, range, action->json, stdout, "standard output"));
}

static anyn_status test_typed(struct action *action)
{
    struct verdicts verdicts;
    if (action->number_count == 0)
        return misuse("test needs N... or --file FILE");
    TRY(ended(action, primes_test_typed(&action->request, action->numbers, action->number_count,
                                        &verdicts)));
    (action->json ? verdicts_write_json : verdicts_write_text)(stdout, &verdicts);
    verdicts_free(&verdicts);
    return ANYN_OK;
}

static anyn_status test_file(struct action *action)
{
    struct file_primes report;
    if (action->number_count != 0)
        return misuse("test takes numbers or --file, not both");
    TRY(ended(action, primes_test_file(&action->request, path, &reading, &report)));
    (action->json ? file_primes_write_json : file_primes_write_text)(stdout, &report);
    file_primes_free(&report);
    return ANYN_OK;
}

static anyn_status act(struct action *action, const char *word)
{
    static const struct reading none;
    bool tests = strcmp(word, "test") == 0;
    bool lists = strcmp(word, "list") == 0;
    bool is_nth = strcmp(word, "nth") == 0;
    if (!tests && !lists && !is_nth && strcmp(word, "count") != 0)
        return FAIL(ANYN_INVALID,
                    "'%s' is not one of count, list, nth and test, as in `anyn primes count 100`; "
                    "see `anyn primes --help`",
                    word);
    if (chosen.count_method != 0 && (tests || lists))
        return misuse("--method goes only with count and nth");
    if (path)
        return tests ? test_file(action) : misuse("--file goes only with test");
    /* NOLINTNEXTLINE(*suspicious-memory-comparison,cert-*): both are static, so padding is zero */
    if (memcmp(&reading, &none, sizeof none) != 0)
        return misuse("the options for reading go only with test --file");
    if (tests)
        return test_typed(action);
    if (is_nth)
        return nth(action);
    return lists ? list(action) : count(action);
}

static enum exit_status run(const struct invocation *call)
{
    struct action action = {.request = {.device = call->device},
                            .numbers = call->operands + 1,
                            .number_count = call->operand_count - 1,
                            .json = call->json};
    action.request.count_method = chosen.count_method;
    action.request.team = call->team;
    action.request.listener = progress_bar_start(&action.bar);
    action.request.listener.stop = interrupt_catch();
    anyn_status status = act(&action, call->operands[0]);
    interrupt_obey();
    return status == ANYN_OK ? EXIT_YES : complain();
}

const struct command primes_command = {
    .name = "primes",
    .summary = "count or list primes, find the n-th, or test numbers",
    .operands = "count|list [LO] HI, nth N, or test N...",
    .fewest_operands = 1,
    .most_operands = ANY_NUMBER,
    .details =
        "count prints how many primes there are from LO, or 0, to HI, both included, and list\n"
        "prints them in order, one a line. nth prints the N-th prime; the first is 2. test says\n"
        "whether each N is prime; with --file it counts the primes among the integers of any\n"
        "file that `anyn stats` reads. Numbers go up to 2^64-1, and every answer is certain.\n"
        "Unless --device says otherwise, only work that repays starting a GPU goes to one.\n",
    .examples = "  anyn primes count 10!\n"
                "  anyn primes count 1e18 1e18+1e10 --device gpu --json\n"
                "  anyn primes nth 1e12\n"
                "  anyn primes list 2^64-100 2^64-1\n"
                "  anyn primes test 4033 2^61-1 1e18+3\n"
                "  anyn primes test --file keys.bin --dtype u64\n",
    .options = {{count_settings, &chosen}, {file_settings, &path}, {reading_settings, &reading}},
    .run = run,
};
