/* The child process that reads one upload. Whatever goes wrong here ends only that request. */
#include "server/decoded.h"

#include "core/dtype.h"
#include "cpu/threads.h"
#include "formats/image/image.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>

enum { BLOCK_BYTES = 256 << 10 };

struct decoding {
    struct decoder_order order;
    struct source output; /* its size is what has been written */
    struct array_file file;
};

static anyn_status lower_limit(int resource, uint64_t most)
{
    struct rlimit limit;
    getrlimit(resource, &limit);
    limit.rlim_cur = limit.rlim_max = min_u64(most, limit.rlim_cur);
    return setrlimit(resource, &limit) == 0 ? ANYN_OK
                                            : FAIL(ANYN_INVALID, "cannot limit its decoder");
}

static anyn_status confine(const struct decoder_order *order)
{
    enum { DESCRIPTORS = 16 }; /* libtiff and iconv load their parts */
    image_limit_bytes(order->most_bytes);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_DUMPABLE, 0);
    TRY(lower_limit(RLIMIT_NOFILE, DESCRIPTORS));
    TRY(lower_limit(RLIMIT_FSIZE, ELEMENTS_OFFSET + order->most_bytes));
#if !defined(WITH_ASAN) && !defined(__SANITIZE_THREAD__) /* they map terabytes */
    /* A progressive JPEG takes three times its samples, and each thread has a stack and blocks. */
    uint64_t working_bytes = (UINT64_C(64) + 4 * thread_count()) << 20;
    TRY(lower_limit(RLIMIT_DATA, 3 * order->most_bytes + working_bytes));
#endif
    return lower_limit(RLIMIT_CPU, order->most_seconds * thread_count() + 1);
}

static anyn_status check_room(const struct decoding *decoding, uint64_t bytes)
{
    uint64_t used = decoding->output.size - ELEMENTS_OFFSET;
    return bytes <= decoding->order.most_bytes - used ? ANYN_OK : ANYN_OVERFLOW;
}

static anyn_status put(struct decoding *decoding, const void *data, size_t bytes)
{
    TRY(check_room(decoding, bytes));
    TRY(source_write(&decoding->output, decoding->output.size, data, bytes));
    decoding->output.size += bytes;
    return ANYN_OK;
}

static enum home home_of(const struct array_file *file, const struct array *array)
{
    if (array >= file->arrays + file->array_count)
        return NOWHERE;
    if (!array->source)
        return HELD;
    return array->source == &file->source ? IN_UPLOAD : IN_COPY;
}

static anyn_status copy_streamed(struct decoding *decoding, struct array *array)
{
    static char block[BLOCK_BYTES];
    TRY(array_begin(&decoding->file, array));
    struct array bytes = {.dtype = ANYN_U8, .source = array->source, .offset = array->offset};
    size_t got = 1;
    for (uint64_t done = 0; done < array_bytes(array) && got != 0; done += got) {
        TRY(array_read(&bytes, done, min_u64(sizeof block, array_bytes(array) - done), block,
                       &got));
        TRY(put(decoding, block, got));
    }
    return array_end(&decoding->file, array);
}

/* Each array's offset becomes that of its copy. */
static anyn_status copy_elements(struct decoding *decoding)
{
    struct array_file *file = &decoding->file;
    struct array *end = file->arrays + file->array_count;
    uint64_t claimed = 0;
    for (const struct array *array = file->arrays; array < end; array++)
        if (home_of(file, array) != IN_UPLOAD)
            TRY(check_room(decoding, claimed += array_bytes(array)));

    for (struct array *array = file->arrays; array < end; array++) {
        if (home_of(file, array) == IN_UPLOAD)
            continue;
        uint64_t offset = decoding->output.size;
        TRY(array->source ? copy_streamed(decoding, array)
                          : put(decoding, array->held, array_bytes(array)));
        array->offset = offset;
    }
    return ANYN_OK;
}

static anyn_status describe(struct buffer *records, const struct array *array, enum home home)
{
    const char *texts[TEXTS] = {array->name, array->not_numbers, array->detail};
    struct array_record record = {.home = home,
                                  .dtype = array->dtype,
                                  .big_endian = array->big_endian,
                                  .fortran_order = array->fortran_order,
                                  .is_complex = array->is_complex,
                                  .is_image = array->is_image,
                                  .is_cmyk = array->is_cmyk,
                                  .white = array->white,
                                  .orientation = array->orientation,
                                  .axes = array->shape.axes,
                                  .count = array->count,
                                  .offset = array->offset};
    for (int i = 0; i < TEXTS; i++)
        record.text_bytes[i] = texts[i] ? strlen(texts[i]) + 1 : 0;
    TRY(buffer_append(records, &record, sizeof record));
    TRY(buffer_append(records, array->shape.extents, record.axes * sizeof(uint64_t)));
    for (int i = 0; i < TEXTS; i++)
        if (texts[i])
            TRY(buffer_append(records, texts[i], record.text_bytes[i]));
    return ANYN_OK;
}

static anyn_status decode(struct decoding *decoding, struct decoder_outcome *outcome)
{
    static struct buffer records;
    struct array_file *file = &decoding->file;
    const struct reading *reading = &decoding->order.reading;
    TRY(confine(&decoding->order));
    TRY(array_file_connect(file, "-", reading));
    TRY(array_file_recognise(file, reading));
    TRY(array_file_list(file, reading));
    TRY(copy_elements(decoding));

    outcome->arrays = file->array_count + file->unwanted_count;
    outcome->first_record = decoding->output.size;
    outcome->header_line = file->header_line;
    memcpy(outcome->omissions, file->omissions, sizeof file->omissions);
    for (struct array *array = file->arrays; array < file->arrays + outcome->arrays; array++)
        TRY(describe(&records, array, home_of(file, array)));
    return put(decoding, records.data, records.size);
}

anyn_status decoder_main(int pattern_count, char **patterns)
{
    static struct decoding decoding = {
        .output = {.descriptor = DECODED_DESCRIPTOR, .size = ELEMENTS_OFFSET}};
    static struct decoder_outcome outcome;
    struct reading *reading = &decoding.order.reading;
    size_t got;
    if (source_read(&decoding.output, 0, &decoding.order, sizeof decoding.order, &got) != ANYN_OK ||
        pattern_count > MAX_PATTERNS)
        return FAIL(ANYN_INVALID, DECODER_OPTION " is only for `anyn serve` to use");
    reading->supplier = NULL;
    reading->arrays.count = pattern_count;
    memcpy(reading->arrays.patterns, patterns, pattern_count * sizeof *patterns);

    outcome.status = decode(&decoding, &outcome);
    if (outcome.status == ANYN_NO_MEMORY)
        outcome.status = ANYN_OVERFLOW;
    snprintf(outcome.message, sizeof outcome.message, "%s", anyn_message());
    TRY(source_write(&decoding.output, OUTCOME_OFFSET, &outcome, sizeof outcome));
    _exit(EXIT_SUCCESS); /* the server is waiting, and nothing here needs tidying */
}
