#include "jobs/primes/primes.h"

#include "server/endpoint.h"

static struct primes_request request_for(const struct call *call)
{
    struct primes_request request = *(const struct primes_request *)call->request;
    request.device = call->device;
    request.listener = call->listener;
    return request;
}

#define RANGE_OPERANDS                                                                             \
    {                                                                                              \
        {"lo", "where the range starts; 0 by default", .is_optional = true},                       \
        {                                                                                          \
            "hi", "where it ends. Both ends are included"                                          \
        }                                                                                          \
    }

static anyn_status parse_range(struct prime_range *range, const struct call *call)
{
    return prime_range_parse(range, operand_value(call, 0), operand_value(call, 1));
}

static anyn_status count(const struct call *call)
{
    struct primes_request request = request_for(call);
    struct prime_range range;
    anyn_primes found;
    TRY(parse_range(&range, call));
    TRY(primes_count(&request, range, &found));
    primes_write_count(call->reply->out, call->format == AS_JSON, found);
    return ANYN_OK;
}

const struct endpoint count_endpoint = {
    .path = "/api/primes/count",
    .summary = "How many primes a range holds",
    .example = "'URL?hi=10!'",
    .schema = "PrimeCount",
    .operands = RANGE_OPERANDS,
    .groups = {{count_settings}},
    .request_bytes = sizeof(struct primes_request),
    .run = count,
};

static anyn_status nth(const struct call *call)
{
    struct primes_request request = request_for(call);
    uint64_t prime;
    anyn_primes found;
    TRY(primes_nth(&request, operand_value(call, 0), &prime, &found));
    primes_write_nth(call->reply->out, call->format == AS_JSON, prime, found);
    return ANYN_OK;
}

const struct endpoint nth_endpoint = {
    .path = "/api/primes/nth",
    .summary = "The n-th prime",
    .example = "'URL?n=1e6'",
    .schema = "NthPrime",
    .operands = {{"n", "from 1, which gives 2"}},
    .groups = {{count_settings}},
    .request_bytes = sizeof(struct primes_request),
    .run = nth,
};

/* Primes near x are ln x apart and have log10 x digits, so a list takes 0.43 bytes for each number
 * in its range, at any height. Only in a narrow range can chance take much off that. */
static uint64_t fewest_bytes_to_list(struct prime_range range)
{
    enum { WIDE = 1000000 };
    uint64_t width = range.hi - range.lo;
    return width >= WIDE ? width / 5 * 2 : 0;
}

static anyn_status list(const struct call *call)
{
    struct primes_request request = request_for(call);
    struct prime_range range;
    TRY(parse_range(&range, call));
    if (!reply_has_room(call->reply, fewest_bytes_to_list(range)))
        return ANYN_OVERFLOW;
    return primes_list(&request, range, call->format == AS_JSON, call->reply->out, "the answer");
}

const struct endpoint list_endpoint = {
    .path = "/api/primes/list",
    .summary = "The primes of a range, in order",
    .example = "'URL?lo=2^64-100&hi=2^64-1'",
    .schema = "PrimeList",
    .operands = RANGE_OPERANDS,
    .request_bytes = sizeof(struct primes_request),
    .run = list,
};

static anyn_status test(const struct call *call)
{
    struct primes_request request = request_for(call);
    struct verdicts verdicts;
    TRY(primes_test_typed(&request, operand_values(call, 0), operand_count(call, 0), &verdicts));
    (call->format == AS_JSON ? verdicts_write_json : verdicts_write_text)(call->reply->out,
                                                                          &verdicts);
    verdicts_free(&verdicts);
    return ANYN_OK;
}

const struct endpoint test_endpoint = {
    .path = "/api/primes/test",
    .summary = "Whether each number is prime",
    .example = "'URL?n=4033&n=2^61-1'",
    .schema = "PrimeTest",
    .operands = {{"n", "a number below 2^64", .may_repeat = true}},
    .request_bytes = sizeof(struct primes_request),
    .run = test,
};

struct file_request {
    struct primes_request primes; /* first, as in the others */
    struct reading reading;
};

static anyn_status test_file(const struct call *call)
{
    struct primes_request request = request_for(call);
    struct reading reading = ((const struct file_request *)call->request)->reading;
    reading.supplier = call->uploads;
    struct file_primes report;
    TRY(primes_test_file(&request, operand_value(call, 0), &reading, &report));
    (call->format == AS_JSON ? file_primes_write_json : file_primes_write_text)(call->reply->out,
                                                                                &report);
    file_primes_free(&report);
    return ANYN_OK;
}

const struct endpoint test_file_endpoint = {
    .path = "/api/primes/test",
    .summary = "How many of the integers in a file are prime",
    .example = "-F file=@keys.bin 'URL?dtype=u64'",
    .schema = "PrimeFile",
    .takes_files = true,
    .operands = {{"file", "of integers, in any format that anyn reads"}},
    .groups = {{reading_settings, offsetof(struct file_request, reading)}},
    .request_bytes = sizeof(struct file_request),
    .run = test_file,
};
