/* The server believes nothing that a decoder wrote, since an upload may have taken it over. */
#include "server/decoded_copy.h"
#include "testing.h"

struct forgery {
    struct decoder_order order;
    struct decoder_outcome outcome;
    int16_t elements[8];
    struct array_record record;
    uint64_t extents[2];
    char name[8];
};

static struct forgery honest(void)
{
    return (struct forgery){
        .outcome = {.arrays = 1, .first_record = offsetof(struct forgery, record)},
        .elements = {1, 2, 3, 4, 5, 6},
        .record = {.home = HELD,
                   .dtype = ANYN_I16,
                   .axes = 2,
                   .count = 6,
                   .offset = ELEMENTS_OFFSET,
                   .text_bytes = {2}},
        .extents = {2, 3},
        .name = "x",
    };
}

static enum refusal list(const struct forgery *forgery, size_t bytes)
{
    struct decoded_copy copy = {.is_open = true};
    struct array_file file = {.source.descriptor = -1};
    assert_ok(source_open_temporary(&copy.file, bytes));
    assert_ok(source_write(&copy.file, 0, forgery, bytes));
    enum refusal refusal = decoded_copy_list(&copy, &file, &forgery->order.reading);
    if (refusal == ACCEPTED)
        assert_memory_equal(file.arrays->held, forgery->elements, array_bytes(file.arrays));
    array_file_free(&file);
    decoded_copy_free(&copy);
    return refusal;
}

static void an_honest_copy_is_taken_only_whole(void **state)
{
    struct forgery forgery = honest();
    assert_int_equal(list(&forgery, sizeof forgery), ACCEPTED);
    for (size_t bytes = 0; bytes < offsetof(struct forgery, name) + 2; bytes += 7)
        assert_int_equal(list(&forgery, bytes), DECODER_FAILED);
}

static void each_lie_is_refused(void **state)
{
    struct forgery lies[16];
    for (size_t i = 0; i < COUNT_OF(lies); i++)
        lies[i] = honest();
    lies[0].outcome.arrays = UINT64_MAX;
    lies[1].outcome.first_record = UINT64_MAX;
    lies[2].record.dtype = 99;
    lies[3].record.axes = MAX_AXES + 1;
    lies[4].record.axes = UINT32_MAX;
    lies[5].extents[0] = (UINT64_C(1) << 63) + 2; /* 6 again, modulo 2^64 */
    lies[6].record.count = 5;
    lies[7].record.offset = UINT64_MAX - 3;
    lies[8].record.offset = sizeof lies[8] - 2;
    lies[9].record.is_image = true;
    lies[10].record.is_complex = true;
    lies[11].record.text_bytes[NAME_TEXT] = 1;
    lies[12].record.text_bytes[DETAIL_TEXT] = UINT32_MAX;
    lies[13].record.text_bytes[CONTENT_TEXT] = 1;
    lies[14].record.home = IN_UPLOAD;
    lies[15].record.dtype = 0;
    for (size_t i = 0; i < COUNT_OF(lies); i++)
        if (list(&lies[i], sizeof lies[i]) != DECODER_FAILED)
            fail_msg("lie %zu was believed", i);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_honest_copy_is_taken_only_whole),
        cmocka_unit_test(each_lie_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
