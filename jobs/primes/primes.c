#include "jobs/primes/primes.h"

#include "core/shared.h"
#include "jobs/devices/devices.h"
#include "jobs/primes/printer.h"
#include "jobs/shared/number.h"

#include <errno.h>
#include <inttypes.h>

static anyn_status set_method(void *field, const char *text)
{
    static const char *const names[] = {
        "auto", [ANYN_SIEVE] = "sieve", [ANYN_COMBINATORIAL] = "combinatorial", NULL};
    int index;
    TRY(parse_choice(text, names, &index));
    *(uint32_t *)field = index;
    return ANYN_OK;
}

const struct setting count_settings[] = {
    {"method", "METHOD", "how to count: auto (whichever is cheaper), sieve or combinatorial",
     set_method, offsetof(struct primes_request, count_method)},
    {0},
};

static anyn_options options_for(const struct primes_request *request)
{
    return (anyn_options){.device = request->device,
                          .count_method = request->count_method,
                          .progress = pass_on_progress,
                          .progress_context = (void *)&request->listener};
}

anyn_status prime_range_parse(struct prime_range *range, const char *lo, const char *hi)
{
    TRY(parse_number(lo ? lo : "0", UINT64_MAX, &range->lo));
    TRY(parse_number(hi, UINT64_MAX, &range->hi));
    if (range->lo > range->hi)
        return FAIL(ANYN_INVALID, "the range starts at '%s', which is after its end at '%s'", lo,
                    hi);
    return ANYN_OK;
}

anyn_status primes_count(const struct primes_request *request, struct prime_range range,
                         anyn_primes *found)
{
    anyn_options options = options_for(request);
    struct team *team = request->team;
    if (!team)
        return anyn_primes_count(range.lo, range.hi, found, &options);
    TRY(anyn_primes_count_share(range.lo, range.hi, team->rank, team->size, found, &options));
    return team_add(team, &found->count, sizeof found->count);
}

anyn_status primes_nth(const struct primes_request *request, const char *n, uint64_t *prime,
                       anyn_primes *found)
{
    uint64_t number;
    anyn_options options = options_for(request);
    TRY(parse_number(n, UINT64_MAX, &number));
    return anyn_primes_nth(number, prime, found, &options);
}

struct listing {
    const struct primes_request *request;
    struct printer printer;
    int error; /* errno, from a write that failed */
};

/* The sieve can hand over more at once than a slow reader takes in a second. */
static int print_primes(const uint64_t *primes, size_t count, void *context)
{
    struct listing *listing = context;
    for (size_t done = 0; done < count; done += PRINTER_BATCH) {
        if (check_not_stopped(&listing->request->listener) != ANYN_OK)
            return 1;
        if (!printer_write(&listing->printer, primes + done,
                           min_u64(count - done, PRINTER_BATCH))) {
            listing->error = errno;
            return 1;
        }
    }
    return 0;
}

/* The count and the device are known only at the end, so they follow the list. */
anyn_status primes_list(const struct primes_request *request, struct prime_range range,
                        bool as_json, FILE *out, const char *out_name)
{
    static const struct list_style lines = {"", "", '\n'};
    static const struct list_style json = {"{\n  \"primes\": [\n    ", ",\n    ", '\0'};
    struct listing *listing = malloc(sizeof *listing);
    if (!listing)
        return out_of_memory();
    listing->request = request;
    listing->error = 0;
    printer_start(&listing->printer, out, as_json ? json : lines);

    anyn_primes found;
    anyn_options options = options_for(request);
    anyn_status status =
        anyn_primes_stream(range.lo, range.hi, print_primes, listing, &found, &options);
    if (listing->error != 0)
        status = FAIL(ANYN_CANCELLED, "cannot write to %s: %s", out_name, strerror(listing->error));
    free(listing);
    if (status == ANYN_OK && as_json)
        fprintf(out, "%s],\n  \"count\": %" PRIu64 ",\n  \"device\": \"%s\"\n}\n",
                found.count != 0 ? "\n  " : "{\n  \"primes\": [", found.count,
                device_name(found.device).text);
    return status;
}

static anyn_status test_typed(const struct primes_request *request, char *const *texts,
                              struct verdicts *verdicts)
{
    if (!verdicts->numbers || !verdicts->flags)
        return out_of_memory();
    for (size_t i = 0; i < verdicts->count; i++)
        TRY(parse_number(texts[i], UINT64_MAX, &verdicts->numbers[i]));
    anyn_options options = options_for(request);
    return anyn_primes_test(verdicts->numbers, verdicts->count, ANYN_U64, verdicts->flags,
                            &verdicts->found, &options);
}

anyn_status primes_test_typed(const struct primes_request *request, char *const *texts,
                              size_t count, struct verdicts *verdicts)
{
    *verdicts = (struct verdicts){.numbers = calloc(count, sizeof *verdicts->numbers),
                                  .flags = calloc(count, sizeof *verdicts->flags),
                                  .count = count};
    anyn_status status = test_typed(request, texts, verdicts);
    if (status != ANYN_OK)
        verdicts_free(verdicts);
    return status;
}

void verdicts_free(struct verdicts *verdicts)
{
    free(verdicts->numbers);
    free(verdicts->flags);
}
