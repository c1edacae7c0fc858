/* On every back end, maps and matches are those of a brute force. ANYN_TRIALS sets how many seeds
 * are tried, and ANYN_SEED the first. */
#include "cpu/isa.h"
#include "expected.h"
#include "find/backends.h"
#include "places.h"
#include "random.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GUARD_BYTES = 16, POISON = 0xa5 };

struct answers {
    uint64_t pixels, positions;
    anyn_value *map;
    anyn_match *matches;
    uint64_t count;
};

/* Where one back end gets a trial. */
struct route {
    anyn_image sample, image;
    enum place map_place;
    anyn_options options;
    int device; /* that must do the work */
};

static const char *describe(const struct trial *trial, const struct route *route)
{
    static char text[256];
    const anyn_image *sample = &trial->sample.layout;
    const anyn_image *image = &trial->image.layout;
    snprintf(text, sizeof text,
             "seed %" PRIu64 " on %s: %s of %s, %" PRIu64 " x %" PRIu64
             " x %d (alpha %d) in %" PRIu64 " x %" PRIu64 " x %d",
             trial->seed, route->device == ANYN_CPU ? isa_name(current_isa()) : "the GPU",
             (const char *[]){"ssd", "sad", "equal", "ncc"}[trial->metric],
             anyn_dtype_name(sample->dtype), sample->width, sample->height, sample->channels,
             sample->has_alpha, image->width, image->height, image->channels);
    return text;
}

static anyn_image image_in(const struct picture *picture, const char *bytes)
{
    anyn_image image = picture->layout;
    image.data = bytes + picture->origin;
    return image;
}

static struct route cpu_route(const struct trial *trial)
{
    return (struct route){image_in(&trial->sample, trial->sample.bytes),
                          image_in(&trial->image, trial->image.bytes),
                          IN_HOST,
                          {.device = ANYN_CPU},
                          ANYN_CPU};
}

/* ---- What is right ------------------------------------------------------------------------- */

/* A map that would take the brute force too long is the CPU's, with the corners and as many other
 * scores as there is time for put right. Every back end must still agree with all of it. */
static struct answers answers_to(struct trial *trial)
{
    enum { PAIRS = 3000000, CORNERS = 4 };
    struct answers answers = {.pixels = scored_pixels(trial),
                              .positions = trial->across * trial->down};
    answers.map = allocate(answers.positions * sizeof *answers.map);
    uint64_t affordable =
        CORNERS + PAIRS / (trial->sample.width * trial->sample.height * trial->sample.colours);
    bool is_whole = affordable >= answers.positions;
    if (!is_whole) {
        struct route route = cpu_route(trial);
        assert_ok(anyn_find_map(&route.sample, &route.image, trial->metric, answers.map,
                                trial->metric == ANYN_NCC ? ANYN_F64 : ANYN_U64, &(anyn_found){0},
                                &route.options));
    }
    for (uint64_t i = 0; i < (is_whole ? answers.positions : affordable); i++) {
        uint64_t at = is_whole      ? i
                      : i < CORNERS ? i / 2 * (answers.positions - trial->across) +
                                          i % 2 * (trial->across - 1)
                                    : random_below(&trial->random, answers.positions);
        answers.map[at] =
            expected_score(trial, trial->metric, at % trial->across, at / trial->across);
    }
    answers.matches = expected_matches(trial, answers.map, &answers.count);
    for (anyn_match *match = answers.matches; match < answers.matches + answers.count; match++) {
        match->equal_pixels = expected_score(trial, ANYN_EQUAL, match->x, match->y).u;
        match->percent_equal = 100.0 * (double)match->equal_pixels / (double)answers.pixels;
    }
    return answers;
}

static bool can_overflow(const struct trial *trial, uint64_t pixels, anyn_dtype dtype)
{
    uint64_t each = (uint64_t)trial->sample.colours * trial->sample.white;
    uint64_t highest[] = {[ANYN_SSD] = each * trial->sample.white,
                          [ANYN_SAD] = each,
                          [ANYN_EQUAL] = 1,
                          [ANYN_NCC] = 0};
    return anyn_dtype_size(dtype) == 4 &&
           pixels * highest[trial->metric] > (dtype == ANYN_U32 ? UINT32_MAX : INT32_MAX);
}

/* ---- Checks -------------------------------------------------------------------------------- */

static void check_found(const struct trial *trial, const struct route *route, anyn_found got,
                        anyn_found want)
{
    if (got.count != want.count || got.pixels != want.pixels || got.device != route->device)
        fail_msg(
            "%s: count %" PRIu64 " of %" PRIu64 " pixels on device %d, not %" PRIu64 " of %" PRIu64,
            describe(trial, route), got.count, got.pixels, got.device, want.count, want.pixels);
}

static void check_map(struct trial *trial, const struct answers *answers, const struct route *route)
{
    static const anyn_dtype types[2][4] = {{ANYN_U64, ANYN_I64, ANYN_U32, ANYN_I32},
                                           {ANYN_F64, ANYN_F64, ANYN_F32, ANYN_F32}};
    const anyn_dtype *choices = types[trial->metric == ANYN_NCC];
    anyn_dtype dtype = choices[random_below(&trial->random, 4)];
    size_t bytes = answers->positions * sizeof(uint64_t) + GUARD_BYTES;
    char *got = memset(allocate(bytes), POISON, bytes);
    char *out = allocate_in(route->map_place, bytes);
    assert_ok(anyn_copy(out, got, bytes));
    anyn_found found;
    if (can_overflow(trial, answers->pixels, dtype)) {
        assert_refusal(anyn_find_map(&route->sample, &route->image, trial->metric, out, dtype,
                                     &found, &route->options),
                       ANYN_OVERFLOW, "cannot hold");
        dtype = choices[0];
    }
    if (anyn_find_map(&route->sample, &route->image, trial->metric, out, dtype, &found,
                      &route->options) != ANYN_OK)
        fail_msg("%s: %s", describe(trial, route), anyn_message());
    check_found(trial, route, found,
                (anyn_found){.count = answers->positions, .pixels = answers->pixels});
    assert_ok(anyn_copy(got, out, bytes));
    size_t size = anyn_dtype_size(dtype);
    for (uint64_t i = 0; i < answers->positions; i++) {
        anyn_value want = answers->map[i];
        anyn_value score = {.u = 0};
        if (dtype == ANYN_F32)
            memcpy(memset(&want, 0, sizeof want), &(float){(float)answers->map[i].f},
                   sizeof(float));
        memcpy(&score, got + i * size, size == 4 ? 4 : 8);
        if (score.u != want.u)
            fail_msg("%s: the %s at (%" PRIu64 ", %" PRIu64 ") is %#" PRIx64 ", not %#" PRIx64,
                     describe(trial, route), anyn_dtype_name(dtype), i % trial->across,
                     i / trial->across, score.u, want.u);
    }
    for (size_t i = answers->positions * size; i < answers->positions * size + GUARD_BYTES; i++)
        if (got[i] != (char)POISON)
            fail_msg("%s: it wrote past the map", describe(trial, route));
    free(got);
    assert_ok(anyn_free(out));
}

/* A threshold is some match's score, or just too good for it. */
static anyn_search random_search(struct trial *trial, const struct answers *answers)
{
    uint64_t *random = &trial->random;
    anyn_search search = {trial->metric, answers->count != 0 && one_in(random, 3), {0}, {0}};
    if (!search.has_threshold)
        return search;
    uint64_t among = one_in(random, 2) && answers->count > 3 ? 3 : answers->count;
    search.threshold = answers->matches[random_below(random, among)].score;
    if (one_in(random, 2))
        return search;
    if (trial->metric == ANYN_NCC)
        search.threshold.f = nextafter(search.threshold.f, 2);
    else
        search.threshold.u += trial->metric == ANYN_EQUAL ? 1 : -(search.threshold.u != 0);
    return search;
}

static void check_matches(struct trial *trial, const struct answers *answers,
                          const struct route *route, uint64_t capacity)
{
    anyn_search search = random_search(trial, answers);
    uint64_t count = 0;
    while (count < capacity && count < answers->count &&
           !(search.has_threshold &&
             is_better(trial->metric, search.threshold, answers->matches[count].score)))
        count++;
    anyn_match *matches = allocate(capacity * sizeof *matches);
    anyn_found found;
    if (anyn_find(&route->sample, &route->image, &search, matches, capacity, &found,
                  &route->options) != ANYN_OK)
        fail_msg("%s: %s", describe(trial, route), anyn_message());
    for (uint64_t i = 0; i < count && i < found.count; i++) {
        anyn_match got = matches[i];
        anyn_match want = answers->matches[i];
        if (got.x != want.x || got.y != want.y || got.score.u != want.score.u ||
            got.equal_pixels != want.equal_pixels || got.percent_equal != want.percent_equal)
            fail_msg("%s: match %" PRIu64 " of %" PRIu64 " is (%" PRIu64 ", %" PRIu64 ") %#" PRIx64
                     " with %" PRIu64 " equal, not (%" PRIu64 ", %" PRIu64 ") %#" PRIx64
                     " with %" PRIu64,
                     describe(trial, route), i, capacity, got.x, got.y, got.score.u,
                     got.equal_pixels, want.x, want.y, want.score.u, want.equal_pixels);
    }
    check_found(trial, route, found, (anyn_found){.count = count, .pixels = answers->pixels});
    free(matches);
}

static void check(struct trial *trial, const struct answers *answers, const struct route *route)
{
    check_map(trial, answers, route);
    check_matches(trial, answers, route, 1);
    check_matches(trial, answers, route,
                  one_in(&trial->random, 3) ? answers->count + 1
                                            : 2 + random_below(&trial->random, 6));
}

/* ---- Back ends ----------------------------------------------------------------------------- */

static void check_on_the_cpu(struct trial *trial, const struct answers *answers)
{
    enum isa usual = current_isa();
    struct route route = cpu_route(trial);
    for (enum isa isa = ISA_BASELINE; isa < ISA_COUNT; isa++) {
        route.options.threads = one_in(&trial->random, 2);
        if (use_isa(isa))
            check(trial, answers, &route);
    }
    use_isa(usual);
}

static char *copy_to(enum place place, const struct picture *picture)
{
    char *copy = allocate_in(place, picture->size);
    assert_ok(anyn_copy(copy, picture->bytes, picture->size));
    return copy;
}

/* First with everything on the GPU; then with each array anywhere, and at times on the CPU. */
static void check_on_the_gpu(struct trial *trial, const struct answers *answers)
{
    for (int is_mixed = 0; is_mixed < 2; is_mixed++) {
        enum place places[3];
        for (size_t i = 0; i < COUNT_OF(places); i++)
            places[i] = is_mixed ? random_below(&trial->random, PLACES) : IN_DEVICE;
        int device = is_mixed && one_in(&trial->random, 8) ? ANYN_CPU : ANYN_GPU(0);
        char *sample = copy_to(places[0], &trial->sample);
        char *image = copy_to(places[1], &trial->image);
        check(trial, answers,
              &(struct route){image_in(&trial->sample, sample),
                              image_in(&trial->image, image),
                              places[2],
                              {.device = is_mixed ? device : ANYN_AUTO},
                              device});
        assert_ok(anyn_free(sample));
        assert_ok(anyn_free(image));
    }
}

typedef void checker(struct trial *trial, const struct answers *answers);

static void run_trial(struct trial trial, checker *check_on)
{
    struct answers answers = answers_to(&trial);
    check_on(&trial, &answers);
    free(answers.map);
    free(answers.matches);
    trial_free(&trial);
}

static void run_trials(uint64_t count, checker *check_on)
{
    uint64_t first = test_setting("ANYN_SEED", 1);
    for (uint64_t seed = first; seed < first + test_setting("ANYN_TRIALS", count); seed++)
        run_trial(trial_of(seed, false), check_on);
}

static void on_the_cpu(void **state)
{
    run_trials(TRIALS, check_on_the_cpu);
}

/* A trial of any shape can be folded. Short segments cut most samples, and long ones few. */
static void check_folded(struct trial *trial, const struct answers *answers)
{
    uint64_t *random = &trial->random;
    uint64_t breadth = min_u64(trial->image.width, trial->image.height);
    find_force_fold((breadth < 100 ? 2 : 64) << random_below(random, one_in(random, 4) ? 12 : 4));
    (on_gpu() ? check_on_the_gpu : check_on_the_cpu)(trial, answers);
    find_force_fold(0);
}

static void folded(void **state)
{
    run_trials(TRIALS / 4, check_folded);
}

static void small_and_large_on_the_gpu(void **state)
{
    run_trials(TRIALS, check_on_the_gpu);
}

/* Every pair of lengths; and with no room, a band is one line and a batch one block. */
static void check_by_transforms(struct trial *trial, const struct answers *answers)
{
    uint64_t *random = &trial->random;
    bool is_shortest = one_in(random, 2);
    find_force_transforms(512 << (is_shortest ? 0 : random_below(random, 5)),
                          256 << (is_shortest ? 0 : random_below(random, 5)),
                          one_in(random, 2) ? 0 : 64 << 20);
    check_on_the_gpu(trial, answers);
    find_force_transforms(0, 0, 0);
}

/* The large trials, which have several blocks and pieces. */
static void by_transforms_on_the_gpu(void **state)
{
    for (uint64_t i = 0; i < test_setting("ANYN_TRIALS", TRIALS / 3); i++) {
        uint64_t seed = (test_setting("ANYN_SEED", 0) + i) * LARGE_EVERY;
        if (seed % 4 == ANYN_SSD || seed % 4 == ANYN_NCC)
            run_trial(trial_of(seed, false), check_by_transforms);
    }
}

/* Only these are worth bounds, Hopper's own kernel, or transforms that nothing forces. */
static void vast_on_the_gpu(void **state)
{
    enum { SEED_STEP = 13 }; /* with which a few have each metric, type and kind of alpha */
    for (uint64_t i = 0; i < test_setting("ANYN_TRIALS", 20); i++)
        run_trial(trial_of(test_setting("ANYN_SEED", 0) + i * SEED_STEP, true), check_on_the_gpu);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(on_the_cpu), ON_EACH_DEVICE(folded),
                                       ON_GPU(small_and_large_on_the_gpu),
                                       ON_GPU(by_transforms_on_the_gpu), ON_GPU(vast_on_the_gpu)};
    setenv("ANYN_THREADS", "3", 0);
    return run_chosen(tests, COUNT_OF(tests), argc, argv);
}
