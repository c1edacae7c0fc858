#include "jobs/compare/compare.h"

#include "compare/marks.h"
#include "formats/blame.h"
#include "jobs/compare/marks.h"
#include "jobs/compare/pairs.h"
#include "jobs/compare/team.h"
#include "jobs/compare/tiles.h"
#include "jobs/devices/devices.h"
#include "jobs/shared/fold.h"
#include "jobs/shared/names.h"
#include "jobs/shared/two_inputs.h"

/* ---- The elements of a pair ---------------------------------------------------------------- */

struct tally {
    anyn_compare_partial partial;
    uint64_t mismatches_marked, pixel_mismatches;
    bool is_tiled;
    anyn_report places; /* if so */
};

static bool is_drawn(const struct compare_report *report, const struct pair *pair)
{
    return report->picture_name && pair_has_figures(pair);
}

static anyn_comparison comparison_for(const struct compare_report *report, const struct item *item)
{
    return comparison_of(&report->rule, item->arrays[0], item->arrays[1]);
}

static anyn_status start(void *context, void *partial, const struct item *item)
{
    struct tally *tally = partial;
    anyn_comparison comparison = comparison_for(context, item);
    tally->mismatches_marked = tally->pixel_mismatches = 0;
    tally->is_tiled = item_is_tiled(item);
    return tally->is_tiled ? tiles_start(&tally->partial, &tally->places, item, comparison)
                           : anyn_compare_start(&tally->partial, &comparison);
}

static anyn_status mark_run(struct compare_report *report, struct tally *tally, struct chunk run)
{
    anyn_comparison comparison = comparison_for(report, run.item);
    uint64_t *marks = run.spare;
    TRY(compare_mark(marks, run.data[0], run.data[1], run.count, &comparison));
    uint64_t channels = item_channels(run.item);
    uint64_t pixels = run.count / channels;
    marks_to_pixels(marks, pixels, channels);
    tally->pixel_mismatches += marks_count(marks, 0, pixels);
    if (is_drawn(report, run.item->owner))
        picture_mark(&report->picture, marks, run.first / channels, pixels);
    return ANYN_OK;
}

/* Counts the pixels of the chunk just added and draws them, if it had any mismatch. */
static anyn_status mark(struct compare_report *report, struct tally *tally, struct chunk chunk)
{
    anyn_report so_far;
    TRY(anyn_compare_finish(&tally->partial, &so_far));
    if (so_far.mismatches == tally->mismatches_marked)
        return ANYN_OK;
    tally->mismatches_marked = so_far.mismatches;
    if (!chunk.tile)
        return mark_run(report, tally, chunk);

    struct chunk run = chunk;
    run.count = chunk.tile->run_count;
    for (uint64_t at = 0; at < chunk.count; at += run.count) {
        run.first = tile_locate(chunk.tile, at);
        for (int side = 0; side < SIDES; side++)
            run.data[side] =
                (const char *)chunk.data[side] + at * size_of(chunk.item->arrays[side]->dtype);
        TRY(mark_run(report, tally, run));
    }
    return ANYN_OK;
}

static anyn_status add(void *context, void *partial, struct chunk chunk)
{
    struct compare_report *report = context;
    struct tally *tally = partial;
    anyn_options options = worker_options(report->device);
    if (chunk.tile)
        TRY(tiles_add(&tally->partial, &tally->places, chunk, comparison_for(report, chunk.item),
                      &options));
    else
        TRY(anyn_compare_add(&tally->partial, chunk.data[0], chunk.data[1], chunk.count,
                             chunk.first, &options));
    return chunk.item->is_marked ? mark(report, tally, chunk) : ANYN_OK;
}

static anyn_status merge(void *partial, const void *other)
{
    struct tally *tally = partial;
    const struct tally *more = other;
    tally->pixel_mismatches += more->pixel_mismatches;
    if (tally->is_tiled)
        tiles_merge_places(&tally->places, &more->places);
    return anyn_compare_merge(&tally->partial, &more->partial);
}

static anyn_status finish(const void *partial, const struct item *item)
{
    const struct tally *tally = partial;
    struct pair *pair = item->owner;
    anyn_report figures;
    TRY(anyn_compare_finish(&tally->partial, &figures));
    if (tally->is_tiled)
        tiles_finish(&figures, &tally->places, item);
    pair->pixel_mismatches = tally->pixel_mismatches;
    return pair_keep_figures(pair, &figures);
}

/* ---- The route through the files ----------------------------------------------------------- */

static bool is_piped(const struct route *route, int side)
{
    const struct array_file *file = route->files[side];
    return file->source.is_stream && array_is_streamed(file->arrays);
}

static anyn_status make_seekable(const struct route *route, int side)
{
    return blame(route->names[side], array_file_make_seekable(route->files[side]));
}

static int order_as_in_b(const void *first, const void *second)
{
    const struct array *a = ((const struct item *)first)->arrays[1];
    const struct array *b = ((const struct item *)second)->arrays[1];
    return (a > b) - (a < b);
}

/* The items start in a's order, but a pipe can be read only in its own. */
static anyn_status suit_pipes(struct route *route)
{
    bool is_in_order = true;
    for (size_t i = 1; i < route->item_count; i++)
        is_in_order &= order_as_in_b(&route->items[i - 1], &route->items[i]) < 0;
    if (is_in_order || !is_piped(route, 1))
        return ANYN_OK;
    if (is_piped(route, 0))
        return make_seekable(route, 1);
    qsort(route->items, route->item_count, sizeof *route->items, order_as_in_b);
    return ANYN_OK;
}

static anyn_status start_picture(struct compare_report *report, const struct route *route)
{
    struct item *drawn = NULL;
    for (struct item *item = route->items; item < route->items + route->item_count; item++) {
        if (!is_drawn(report, item->owner))
            continue;
        if (drawn)
            return FAIL(ANYN_INVALID,
                        "%s: has several arrays, such as '%.60s', and --diff draws one: choose it "
                        "with --array",
                        route->names[0], pair_name(item->owner));
        drawn = item;
    }
    if (!drawn)
        return ANYN_OK;
    /* The scale depends on the length, and the reference is the likelier to have an end. */
    if (item_count(drawn) == UNKNOWN_SIZE)
        TRY(make_seekable(route, 1));
    const struct array *a = drawn->arrays[0];
    const struct array *b = drawn->arrays[1];
    const struct array *model = b->is_image || b->is_complex || a->count == UNKNOWN_SIZE ? b : a;
    drawn->whole_pixels = a->count != UNKNOWN_SIZE && (model->is_image || model->is_complex);
    return picture_start(&report->picture, model);
}

static bool may_be_endless(const struct route *route, int side)
{
    const struct array_file *file = route->files[side];
    return array_has_open_end(file->arrays) && file->source.size == UNKNOWN_SIZE;
}

/* If it may be endless, the other side must have been finished. */
static anyn_status finish_side(const struct route *route, int side)
{
    if (!may_be_endless(route, side))
        return array_file_finish(route->files[side]);
    const struct array_file *other = route->files[!side];
    uint64_t longest = 0;
    for (size_t i = 0; i < other->array_count; i++)
        longest = max_u64(longest, other->arrays[i].count);
    return array_file_finish_within(route->files[side], longest);
}

static anyn_status compare_along(struct compare_report *report, struct route *route,
                                 struct scanner *scanner)
{
    static const struct reducer reducer = {sizeof(struct tally), start, add, merge, finish};
    for (struct pair *pair = report->pairs; pair < report->pairs + report->pair_count; pair++)
        if (pair->was_compared)
            route->items[route->item_count++] = (struct item){
                .arrays = {pair->arrays[0], pair->arrays[1]},
                .whole_pixels = pair_has_pixels(pair),
                .is_marked = pair_has_pixels(pair) || is_drawn(report, pair),
                .owner = pair,
            };
    TRY(start_picture(report, route));
    TRY(suit_pipes(route));
    TRY(fold(scanner, route, &reducer, report));
    TRY(compare_collect(scanner->team, report));
    for (size_t i = 0; i < report->pair_count; i++)
        TRY(pair_keep_differing_fields(&report->pairs[i]));
    int last = may_be_endless(route, 0) ? 0 : 1;
    TRY(blame(route->names[!last], finish_side(route, !last)));
    return blame(route->names[last], finish_side(route, last));
}

static anyn_status compare_pairs(const struct compare_request *request, struct team *team,
                                 struct compare_report *report)
{
    struct route route = {
        .files = {&report->files[0], &report->files[1]},
        .names = {input_name(request->paths[0]), input_name(request->paths[1])},
        .items = calloc(report->pair_count, sizeof *route.items),
        .in_c_order = true,
    };
    struct scanner scanner = {
        .device = report->device, .listener = request->listener, .team = team};
    anyn_status status = route.items ? compare_along(report, &route, &scanner) : out_of_memory();
    scanner_free(&scanner);
    free(route.items);
    return status;
}

/* ---- The job ------------------------------------------------------------------------------- */

static anyn_status fill_report(const struct compare_request *request, struct compare_report *report)
{
    TRY(compare_rule_check(&request->rule));
    TRY(check_device(report->device));
    bool is_shared;
    TRY(compare_is_shared(request, &is_shared));
    bool is_leader = team_is_led_here(request->team);
    if (!is_shared && !is_leader)
        return ANYN_OK;
    TRY(open_two_inputs(
        &(struct two_inputs){request->paths, &request->reading, request->picture_name},
        report->files));
    TRY(pairs_make(report));
    TRY(compare_pairs(request, is_shared ? request->team : NULL, report));
    if (!is_leader)
        return ANYN_OK;
    TRY(pairs_judge(report));
    for (size_t i = 0; i < report->pair_count; i++)
        if (is_drawn(report, &report->pairs[i]))
            return picture_finish(&report->picture);
    return ANYN_OK;
}

anyn_status compare_run(const struct compare_request *request, struct compare_report *report)
{
    *report = (struct compare_report){
        .device = device_for_files(request->device),
        .rule = request->rule,
        .files = {{.source.descriptor = -1}, {.source.descriptor = -1}},
        .picture_name = request->picture_name,
    };
    anyn_status status = fill_report(request, report);
    if (status == ANYN_OK)
        status = team_meet(request->team, 0);
    if (status != ANYN_OK)
        compare_free(report);
    return status;
}

void compare_free(struct compare_report *report)
{
    for (int side = 0; side < SIDES; side++) {
        array_file_free(&report->files[side]);
        for (size_t i = 0; i < report->pair_count; i++)
            free(report->pairs[i].fields[side]);
    }
    for (size_t i = 0; i < report->pair_count; i++)
        free(report->pairs[i].figures.region);
    free(report->pairs);
    free(report->worst_first);
    picture_free(&report->picture);
}
