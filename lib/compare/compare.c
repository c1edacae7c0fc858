/* The entry points: they check their arguments and hand the work to a device. */
#include "compare/backends.h"
#include "compare/internal.h"
#include "compare/leads.h"
#include "compare/marks.h"
#include "compare/strided.h"
#include "compare/terms.h"
#include "core/status.h"

#include <inttypes.h>

/* Marks a started partial. It changes with the layout, so a stale one is refused, not misread. */
static const uint64_t partial_tag = 0x31706d636e796e61;

/* What an anyn_compare_partial holds. */
struct __attribute__((may_alias)) stored_comparison {
    uint64_t tag;
    struct comparison comparison;
};
_Static_assert(sizeof(struct stored_comparison) <= sizeof(anyn_compare_partial),
               "anyn_compare_partial is too small");

static anyn_status check_pairs(const struct terms *terms, struct pairs pairs)
{
    uint64_t length = terms->layout.periods[0];
    TRY(check_elements(pairs.count, terms->rule.a_dtype));
    TRY(check_elements(pairs.count, terms->rule.b_dtype));
    if (pairs.first > length || pairs.count > length - pairs.first)
        return FAIL(ANYN_INVALID, "the pairs end past the shape's %" PRIu64 " elements", length);
    if (pairs.count != 0 && !(pairs.a && pairs.b))
        return FAIL(ANYN_INVALID, "`%s` is NULL", pairs.a ? "b" : "a");
    return ANYN_OK;
}

static anyn_status terms_for_whole(struct terms *terms, const anyn_comparison *comparison,
                                   struct pairs pairs)
{
    TRY(terms_of(terms, comparison));
    if (comparison->axes != 0 && pairs.count != terms->layout.periods[0])
        return FAIL(ANYN_INVALID, "the shape has %" PRIu64 " elements, but the count is %" PRIu64,
                    terms->layout.periods[0], pairs.count);
    return check_pairs(terms, pairs);
}

/* On a failure, `comparison` may hold some of the pairs. */
static anyn_status compare_placed(struct comparison *comparison, struct pairs pairs,
                                  const struct placement *placement)
{
    if (pairs.count == 0)
        return ANYN_OK;
    if (placement->gpu != ANYN_CPU)
        return compare_with_gpu(comparison, pairs, placement, NULL);
    compare_on_cpu(comparison, pairs, placement->threads);
    return ANYN_OK;
}

static anyn_status compare(struct comparison *comparison, int *device, struct pairs pairs,
                           const anyn_options *options)
{
    const struct terms *terms = &comparison->terms;
    struct placement placement;
    struct array_bytes arrays[] = {{pairs.a, pairs.count * size_of(terms->rule.a_dtype)},
                                   {pairs.b, pairs.count * size_of(terms->rule.b_dtype)}};
    TRY(check_options(&options));
    TRY(place(&placement, arrays, 2, options));
    *device = placement.device;
    return compare_placed(comparison, pairs, &placement);
}

anyn_status anyn_compare(const void *a, const void *b, uint64_t count,
                         const anyn_comparison *comparison, anyn_report *report,
                         const anyn_options *options)
{
    struct pairs pairs = {a, b, count, 0};
    struct terms terms;
    struct comparison whole;
    int device;
    TRY(check_on_host(report, "report"));
    TRY(terms_for_whole(&terms, comparison, pairs));
    comparison_start(&whole, &terms);
    TRY(compare(&whole, &device, pairs, options));
    report_on_cpu(&whole, report);
    report->device = device;
    return ANYN_OK;
}

/* Starts `whole`, and adds all the pairs. */
static anyn_status compare_views(struct comparison *whole, int *device, const anyn_view *a,
                                 const anyn_view *b, const anyn_comparison *comparison,
                                 const anyn_options *options)
{
    struct view_pair pair;
    struct terms terms;
    TRY(view_pair_of(&pair, a, b, options));
    anyn_comparison asked = comparison ? *comparison : (anyn_comparison){0};
    asked.a_dtype = a->dtype;
    asked.b_dtype = b->dtype;
    asked.axes = a->axes;
    asked.shape = a->shape;
    TRY(terms_of(&terms, &asked));
    comparison_start(whole, &terms);
    *device = pair.placement.device;
    if (view_is_contiguous(&pair.views[0]) && view_is_contiguous(&pair.views[1]))
        return compare_placed(whole, (struct pairs){a->data, b->data, pair.views->count, 0},
                              &pair.placement);
    return compare_strided(whole, &pair);
}

anyn_status anyn_compare_views(const anyn_view *a, const anyn_view *b,
                               const anyn_comparison *comparison, anyn_report *report,
                               const anyn_options *options)
{
    struct comparison whole;
    int device;
    TRY(check_on_host(report, "report"));
    TRY(compare_views(&whole, &device, a, b, comparison, options));
    report_on_cpu(&whole, report);
    report->device = device;
    return ANYN_OK;
}

anyn_status anyn_count_unequal_of(const void *a, anyn_dtype a_dtype, const void *b,
                                  anyn_dtype b_dtype, uint64_t count, uint64_t *unequal)
{
    anyn_comparison comparison = {.a_dtype = a_dtype, .b_dtype = b_dtype, .flags = ANYN_COUNT_ONLY};
    anyn_report report;
    TRY(check_on_host(unequal, "unequal"));
    TRY(anyn_compare(a, b, count, &comparison, &report, NULL));
    *unequal = report.unequal;
    return ANYN_OK;
}

anyn_status anyn_compare_async(const void *a, const void *b, uint64_t count,
                               const anyn_comparison *comparison, anyn_report *report,
                               anyn_workspace *workspace, const anyn_options *options)
{
    struct pairs pairs = {a, b, count, 0};
    struct terms terms;
    REQUIRE(report);
    REQUIRE(workspace);
    TRY(check_options(&options));
    TRY(terms_for_whole(&terms, comparison, pairs));
    return compare_enqueue(&terms, pairs, report, workspace, options);
}

anyn_status compare_mark(uint64_t *marks, const void *a, const void *b, uint64_t count,
                         const anyn_comparison *comparison)
{
    struct pairs pairs = {a, b, count, 0};
    struct terms terms;
    TRY(terms_of(&terms, comparison));
    TRY(check_pairs(&terms, pairs));
    mark_on_cpu(marks, &terms, pairs);
    return ANYN_OK;
}

static struct comparison *inside(anyn_compare_partial *partial)
{
    return &((struct stored_comparison *)partial)->comparison;
}

static const struct comparison *inside_const(const anyn_compare_partial *partial)
{
    return &((const struct stored_comparison *)partial)->comparison;
}

static anyn_status check_started(const anyn_compare_partial *partial)
{
    REQUIRE(partial);
    if (partial->opaque[0] != partial_tag)
        return FAIL(ANYN_INVALID,
                    "the partial does not come from this version's anyn_compare_start");
    return ANYN_OK;
}

anyn_status anyn_compare_start(anyn_compare_partial *partial, const anyn_comparison *comparison)
{
    struct terms terms;
    REQUIRE(partial);
    TRY(terms_of(&terms, comparison));
    *partial = (anyn_compare_partial){{partial_tag}};
    comparison_start(inside(partial), &terms);
    return ANYN_OK;
}

anyn_status anyn_compare_add(anyn_compare_partial *partial, const void *a, const void *b,
                             uint64_t count, uint64_t first, const anyn_options *options)
{
    struct pairs pairs = {a, b, count, first};
    struct comparison chunk;
    int device;
    TRY(check_started(partial));
    TRY(check_pairs(&inside(partial)->terms, pairs));
    TRY(check_total(inside(partial)->count, count));
    comparison_start_after(&chunk, inside(partial), first);
    TRY(compare(&chunk, &device, pairs, options));
    merge_on_cpu(inside(partial), &chunk);
    return ANYN_OK;
}

anyn_status anyn_compare_merge(anyn_compare_partial *partial, const anyn_compare_partial *other)
{
    TRY(check_started(partial));
    TRY(check_started(other));
    const struct comparison *theirs = inside_const(other);
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): each tolerance has one form */
    if (memcmp(&inside(partial)->terms, &theirs->terms, sizeof theirs->terms) != 0)
        return FAIL(ANYN_INVALID, "the two partials differ in types, rule or shape");
    TRY(check_total(inside(partial)->count, theirs->count));
    merge_on_cpu(inside(partial), theirs);
    return ANYN_OK;
}

anyn_status compare_take_views(anyn_compare_partial *partial, const anyn_view *a,
                               const anyn_view *b, const anyn_comparison *comparison,
                               const anyn_options *options)
{
    int device;
    *partial = (anyn_compare_partial){{partial_tag}};
    TRY(compare_views(inside(partial), &device, a, b, comparison, options));
    return layout_of(&inside(partial)->terms.layout, NULL, 0);
}

anyn_status compare_append(anyn_compare_partial *partial, const anyn_compare_partial *other)
{
    anyn_compare_partial moved = *other;
    for (int lead = 0; lead < COMPARE_LEADS; lead++) {
        uint64_t *index = &witness_of(inside(&moved), lead)->index;
        *index += *index != ANYN_NO_INDEX ? inside(partial)->count : 0;
    }
    return anyn_compare_merge(partial, &moved);
}

anyn_status anyn_compare_finish(const anyn_compare_partial *partial, anyn_report *report)
{
    TRY(check_started(partial));
    TRY(check_on_host(report, "report"));
    struct comparison copy = *inside_const(partial);
    report_on_cpu(&copy, report);
    return ANYN_OK;
}
