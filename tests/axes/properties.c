/* On every back end, each line of a random view has the figure that it has alone. */
#include "axes/axes.h"
#include "core/dtype.h"
#include "cpu/isa.h"
#include "cuda/gpu.h"
#include "expected.h"
#include "places.h"
#include "random.h"
#include "samples.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_AXES = 4, MOST_ELEMENTS = 1 << 19, MOST_BYTES = 3 * MOST_ELEMENTS * 8 };
enum { GUARD_BYTES = 16, OUT_BYTES = 8 * MOST_ELEMENTS + GUARD_BYTES, POISON = 0xa5 };

struct trial {
    struct asked asked;
    int axes;
    uint64_t reduced, lines, length;
    uint64_t shape[MOST_AXES];
    int64_t strides[MOST_AXES];
    size_t origin, bytes; /* in the buffer: where element 0 is, and where they all end */
};

static uint64_t random_extent(uint64_t *random, uint64_t most)
{
    uint64_t extent = (uint64_t)1 << random_below(random, highest_bit(most) + 1);
    if (one_in(random, 2))
        extent += random_below(random, extent);
    return one_in(random, 80) ? 0 : min_u64(extent, most);
}

static void choose_shape(struct trial *trial, uint64_t *random, uint64_t most)
{
    trial->axes = one_in(random, 2) ? 2 : (int)random_below(random, MOST_AXES + 1);
    trial->reduced = trial->axes == 2 && !one_in(random, 8)
                         ? 1 + random_below(random, 2)
                         : random_below(random, 1 << trial->axes);
    trial->lines = trial->length = 1;
    int first = (int)random_below(random, MOST_AXES);
    for (int i = 0; i < trial->axes; i++) {
        int axis = (first + i) % trial->axes;
        bool fills_up = i == trial->axes - 1 && !one_in(random, 4);
        uint64_t extent = fills_up ? most - random_below(random, 2) * random_below(random, most / 2)
                                   : random_extent(random, most);
        trial->shape[axis] = extent;
        most /= max_u64(extent, 1);
        *(trial->reduced >> axis & 1 ? &trial->length : &trial->lines) *= extent;
    }
}

/* Half are dense. The rest have axes in any order, reversed, repeating or overlapping, with a gap
 * somewhere. */
static void choose_strides(struct trial *trial, uint64_t *random)
{
    bool plain = one_in(random, 2);
    int order[MOST_AXES] = {0};
    for (int i = 0; i < trial->axes; i++) {
        int other = plain ? i : (int)random_below(random, i + 1);
        order[i] = order[other];
        order[other] = trial->axes - 1 - i;
    }
    uint64_t size = size_of(trial->asked.dtype);
    uint64_t stride = size;
    uint64_t gap_at = plain ? MOST_AXES : random_below(random, MOST_AXES);
    trial->origin = plain ? 0 : random_below(random, 4) * (one_in(random, 4) ? 1 : size);
    trial->bytes = trial->origin + size;
    for (int i = 0; i < trial->axes; i++) {
        uint64_t last = max_u64(trial->shape[order[i]], 1) - 1;
        stride += (uint64_t)i != gap_at ? 0 : one_in(random, 8) ? 1 : size;
        trial->strides[order[i]] = 0;
        if (!plain && one_in(random, 8))
            continue;
        bool reversed = !plain && one_in(random, 4);
        trial->strides[order[i]] = reversed ? -(int64_t)stride : (int64_t)stride;
        trial->origin += reversed ? last * stride : 0;
        trial->bytes += last * stride;
        stride *= !plain && one_in(random, 4) ? 1 : last + 1;
    }
}

static struct asked random_question(uint64_t *random)
{
    static const unsigned figures[] = {ANYN_MIN, ANYN_MAX,  ANYN_ARGMIN,   ANYN_ARGMAX, ANYN_SUM,
                                       ANYN_SUM, ANYN_MEAN, ANYN_VARIANCE, ANYN_STD};
    static const anyn_dtype sum_types[] = {ANYN_F32, ANYN_F64, ANYN_I64, ANYN_U64};
    struct asked asked = {.figure = figures[random_below(random, COUNT_OF(figures))]};
    asked.dtype = one_in(random, 3) ? ANYN_F32 + random_below(random, 2)
                                    : ANYN_BOOL + random_below(random, DTYPE_END - ANYN_BOOL);
    bool whole = asked.figure == ANYN_SUM && !is_float(asked.dtype);
    asked.out_dtype = sum_types[random_below(random, whole ? 4 : 2)];
    if (asked.figure & (ANYN_MIN | ANYN_MAX))
        asked.out_dtype = asked.dtype;
    if (asked.figure & (ANYN_ARGMIN | ANYN_ARGMAX))
        asked.out_dtype = ANYN_I64;
    asked.options.skip_nan = one_in(random, 3);
    asked.options.ddof = one_in(random, 3) ? random_below(random, 3) : 0;
    return asked;
}

static int64_t offset_of(const struct trial *trial, uint64_t axes, uint64_t index)
{
    int64_t offset = 0;
    for (int axis = trial->axes - 1; axis >= 0; axis--) {
        if (axes >> axis & 1) {
            offset += (int64_t)(index % trial->shape[axis]) * trial->strides[axis];
            index /= trial->shape[axis];
        }
    }
    return offset;
}

static _Alignas(64) char buffer[MOST_BYTES], line[8 * MOST_ELEMENTS];
static _Alignas(64) char wanted[OUT_BYTES], got[OUT_BYTES];

static void move_line(const struct trial *trial, uint64_t number, bool into_buffer)
{
    size_t size = size_of(trial->asked.dtype);
    for (uint64_t i = 0; i < trial->length; i++) {
        char *element = buffer + trial->origin + offset_of(trial, ~trial->reduced, number) +
                        offset_of(trial, trial->reduced, i);
        memcpy(into_buffer ? element : line + i * size, into_buffer ? line + i * size : element,
               size);
    }
}

/* Some lines are samples of their own, since only a whole one cancels. */
static void fill(const struct trial *trial, uint64_t *random)
{
    anyn_dtype dtype = trial->asked.dtype;
    struct sample sample = random_sample(dtype, divide_up(trial->bytes, size_of(dtype)), random);
    fill_sample(buffer, &sample);
    for (uint64_t i = 0; i < min_u64(trial->lines, 20) && trial->length != 0; i += 2) {
        sample = random_sample(dtype, trial->length, random);
        fill_sample(line, &sample);
        move_line(trial, random_below(random, trial->lines), true);
    }
}

static anyn_status expect(const struct trial *trial)
{
    anyn_dtype out_dtype = trial->asked.out_dtype;
    memset(wanted, POISON, trial->lines * size_of(out_dtype) + GUARD_BYTES);
    for (uint64_t number = 0; number < trial->lines; number++) {
        uint64_t bits = 0;
        move_line(trial, number, false);
        anyn_status status = expected_figure(&trial->asked, line, trial->length, &bits);
        if (status != ANYN_OK)
            return status;
        put_element(out_dtype, wanted, number, bits);
    }
    return ANYN_OK;
}

static void check(const struct trial *trial, uint64_t seed, const char *data, void *out,
                  anyn_status want, __typeof__(anyn_reduce_axes) *reduce)
{
    struct asked asked = trial->asked;
    anyn_view view = {data + trial->origin, asked.dtype, trial->axes, trial->shape, trial->strides};
    size_t bytes = trial->lines * size_of(asked.out_dtype) + GUARD_BYTES;
    memset(got, POISON, bytes);
    if (out != got)
        assert_ok(anyn_copy(out, got, bytes));
    anyn_status status =
        reduce(&view, trial->reduced, asked.figure, out, asked.out_dtype, &asked.options);
    if (status != want)
        fail_msg("seed %" PRIu64 ": status %d, not %d: %s", seed, status, want, anyn_message());
    if (out != got)
        assert_ok(anyn_copy(got, out, bytes));
    for (uint64_t i = 0; want == ANYN_OK && i < bytes / size_of(asked.out_dtype); i++)
        if (element_at(asked.out_dtype, got, i) != element_at(asked.out_dtype, wanted, i))
            fail_msg("seed %" PRIu64 ": figure %#x of %s as %s, line %" PRIu64 " of %" PRIu64
                     " by %" PRIu64 ": %#" PRIx64 ", not %#" PRIx64,
                     seed, asked.figure, anyn_dtype_name(asked.dtype),
                     anyn_dtype_name(asked.out_dtype), i, trial->lines, trial->length,
                     element_at(asked.out_dtype, got, i), element_at(asked.out_dtype, wanted, i));
}

/* Most are small. A few are large enough for several threads, or several blocks to a line. */
static anyn_status prepare(struct trial *trial, uint64_t seed)
{
    uint64_t random = seed;
    *trial = (struct trial){.asked = random_question(&random)};
    uint64_t most = seed % 200 == 0 ? MOST_ELEMENTS : seed % 20 == 0 ? 1 << 15 : 1 << 11;
    choose_shape(trial, &random, most);
    choose_strides(trial, &random);
    fill(trial, &random);
    return expect(trial);
}

static uint64_t trial_count(void)
{
    return test_setting("ANYN_TRIALS", 2000);
}

static void on_the_cpu(void **state)
{
    enum isa usual = current_isa();
    for (uint64_t seed = 1; seed <= trial_count(); seed++) {
        struct trial trial;
        anyn_status want = prepare(&trial, seed);
        for (enum isa isa = ISA_BASELINE; isa < ISA_COUNT; isa++)
            if (use_isa(isa))
                check(&trial, seed, buffer, got, want, anyn_reduce_axes);
    }
    use_isa(usual);
}

static void on_the_gpu(void **state)
{
    char *inputs[PLACES];
    char *outputs[PLACES];
    for (enum place place = IN_HOST; place < PLACES; place++) {
        inputs[place] = allocate_in(place, MOST_BYTES);
        outputs[place] = allocate_in(place, OUT_BYTES);
    }
    for (uint64_t seed = 1; seed <= trial_count(); seed++) {
        struct trial trial;
        anyn_status want = prepare(&trial, seed);
        assert_ok(anyn_copy(inputs[IN_DEVICE], buffer, trial.bytes));
        for (int pass = 0; pass < 2; pass++) {
            gpu_limit_grids(pass == 0 ? 1 : UINT32_MAX);
            check(&trial, seed, inputs[IN_DEVICE], outputs[IN_DEVICE], want,
                  (pass + seed) % 2 ? reduce_axes_in_stream : anyn_reduce_axes);
        }
        enum place from = seed % PLACES;
        assert_ok(anyn_copy(inputs[from], buffer, trial.bytes));
        trial.asked.options.device = ANYN_CPU + (int)(seed / PLACES / PLACES % 3);
        check(&trial, seed, inputs[from], outputs[seed / PLACES % PLACES], want, anyn_reduce_axes);
    }
    for (enum place place = IN_HOST; place < PLACES; place++) {
        assert_ok(anyn_free(inputs[place]));
        assert_ok(anyn_free(outputs[place]));
    }
}

/* A long line of one value, between large ones that cancel and so spoil the proof. Its leading
 * digits all go to the same cells of the exact kernel, where some exponents make them widest. */
static void many_like_digits_on_the_gpu(void **state)
{
    static float values[MOST_ELEMENTS];
    const uint64_t length = MOST_ELEMENTS;
    anyn_view view = {allocate_in(IN_DEVICE, sizeof values), ANYN_F32, 1, &length, NULL};
    gpu_limit_grids(1);
    for (int exponent = 0; exponent < 16; exponent++) {
        const float value = 1.75F * (float)(1 << exponent);
        for (uint64_t i = 0; i < length; i++)
            values[i] = value;
        values[0] = -(values[length - 1] = 0x1p127F);
        values[1] = -(values[length - 2] = 0x1p72F);
        double sum;
        assert_ok(anyn_copy((void *)view.data, values, sizeof values));
        assert_ok(anyn_reduce_axes(&view, 1, ANYN_SUM, &sum, ANYN_F64, NULL));
        assert_int_equal(f64_bits(sum), f64_bits((double)(length - 4) * value));
    }
    gpu_limit_grids(UINT32_MAX);
    assert_ok(anyn_free((void *)view.data));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(on_the_cpu), ON_GPU(on_the_gpu),
                                       ON_GPU(many_like_digits_on_the_gpu)};
    return run_chosen(tests, COUNT_OF(tests), argc, argv);
}
