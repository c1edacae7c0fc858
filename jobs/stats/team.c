#include "jobs/stats/team.h"

#include "core/shared.h"
#include "jobs/shared/division.h"
#include "jobs/shared/parcel.h"
#include "jobs/stats/along_team.h"

#include <fnmatch.h>

/* ---- Dealing ------------------------------------------------------------------------------- */

/* The bytes of a file that any rank can open, and 0 for anything else. */
static uint64_t size_at(const char *path)
{
    struct stat facts;
    bool is_file = !is_standard_input(path) && stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
    return is_file ? facts.st_size : 0;
}

static unsigned least_loaded(const uint64_t *loads, unsigned ranks)
{
    unsigned least = 0;
    for (unsigned rank = 1; rank < ranks; rank++)
        if (loads[rank] < loads[least])
            least = rank;
    return least;
}

static void deal(const struct stats_request *request, uint64_t *readers, uint64_t *loads)
{
    /* Files that go whole leave the ranks' loads within a quarter of each other. */
    enum { WHOLE_FILES_PER_RANK = 4 };
    unsigned ranks = request->team->size;
    uint64_t *sizes = readers;
    uint128 total = 0;
    for (size_t i = 0; i < request->path_count; i++)
        total += sizes[i] = size_at(request->paths[i]);
    for (size_t i = 0; i < request->path_count; i++) {
        const char *path = request->paths[i];
        uint64_t size = sizes[i];
        /* The size of a checkpoint's folder or index says nothing. */
        bool may_be_large = size == 0 || fnmatch("*.json", path, 0) == 0 ||
                            (uint128)size * ranks * WHOLE_FILES_PER_RANK > total;
        /* Lines may keep an array on one rank, and then the other files would wait for it. */
        bool may_be_even = request->axes.count == 0 || request->path_count == 1;
        if (may_be_large && may_be_even && input_is_divisible(path, &request->reading)) {
            readers[i] = EVERY_RANK;
        } else {
            readers[i] = size != 0 ? least_loaded(loads, ranks) : 0;
            loads[readers[i]] += size;
        }
    }
}

anyn_status stats_deal_files(const struct stats_request *request, uint64_t *readers)
{
    struct team *team = request->team;
    if (team && team->rank == 0) {
        uint64_t *loads = calloc(team->size, sizeof *loads);
        if (!loads)
            return out_of_memory();
        deal(request, readers, loads);
        free(loads);
    }
    return team_add(team, readers, request->path_count * sizeof *readers);
}

static anyn_status join_bits(void *bits, const void *others)
{
    *(uint64_t *)bits |= *(const uint64_t *)others;
    return ANYN_OK;
}

anyn_status stats_join_matches(struct team *team, uint64_t *matches)
{
    return team_merge(team, matches, 1, sizeof *matches, join_bits);
}

/* ---- Files that are divided ---------------------------------------------------------------- */

static anyn_status carry_counts(struct parcel *parcel, struct file_stats *stats)
{
    for (size_t i = 0; i < stats->file.array_count; i++) {
        struct histogram *histogram = &stats->histograms[i];
        if (histogram->bins != 0)
            TRY(parcel_field(parcel, (void *)histogram->counts,
                             histogram->bins * sizeof *histogram->counts));
    }
    return ANYN_OK;
}

anyn_status stats_add_histograms(struct team *team, struct file_stats *stats)
{
    if (!team)
        return ANYN_OK;
    struct parcel parcel = {0};
    anyn_status status = carry_counts(&parcel, stats);
    if (status == ANYN_OK)
        status = team_add(team, parcel.contents.data, parcel.contents.size);
    parcel.is_unpacked = true;
    if (status == ANYN_OK)
        status = carry_counts(&parcel, stats);
    free(parcel.contents.data);
    return status;
}

/* ---- Files that one rank has read ---------------------------------------------------------- */

static anyn_status carry_shape(struct parcel *parcel, struct shape *shape)
{
    TRY(parcel_field(parcel, &shape->axes, sizeof shape->axes));
    return parcel_field(parcel, shape->extents, shape->axes * sizeof *shape->extents);
}

static anyn_status carry_array(struct parcel *parcel, struct array *array)
{
    const size_t plain = offsetof(struct array, not_numbers) - offsetof(struct array, count);
    TRY(parcel_text(parcel, &array->name));
    TRY(parcel_field(parcel, &array->dtype, sizeof array->dtype));
    TRY(carry_shape(parcel, &array->shape));
    TRY(parcel_field(parcel, (char *)array + offsetof(struct array, count), plain));
    TRY(parcel_lent_text(parcel, &array->not_numbers));
    return parcel_text(parcel, &array->detail);
}

static anyn_status carry_histogram(struct parcel *parcel, struct histogram *histogram)
{
    TRY(parcel_field(parcel, histogram, offsetof(struct histogram, edges)));
    TRY(parcel_block(parcel, &histogram->edges, (histogram->bins + 1) * sizeof(double)));
    return parcel_block(parcel, &histogram->counts, histogram->bins * sizeof(uint64_t));
}

/* The lists that a file's report has, each with an entry for every array. */
struct lists {
    size_t count;
    bool has_histograms, has_alongs;
};

static anyn_status make_lists(struct file_stats *stats, struct lists lists)
{
    stats->file.arrays = calloc(lists.count, sizeof *stats->file.arrays);
    stats->histograms = lists.has_histograms ? calloc(lists.count, sizeof(struct histogram)) : NULL;
    stats->alongs = lists.has_alongs ? calloc(lists.count, sizeof *stats->alongs) : NULL;
    if (!stats->file.arrays || (lists.has_histograms && !stats->histograms) ||
        (lists.has_alongs && !stats->alongs))
        return out_of_memory();
    stats->file.array_count = lists.count;
    return ANYN_OK;
}

static anyn_status carry_file(struct parcel *parcel, struct stats_report *report, size_t number)
{
    TRY(parcel_field(parcel, &number, sizeof number));
    struct file_stats *stats = &report->files[number];
    struct lists lists = {stats->file.array_count, stats->histograms, stats->alongs};
    TRY(parcel_field(parcel, &lists, sizeof lists));
    if (parcel->is_unpacked)
        TRY(make_lists(stats, lists));
    TRY(parcel_block(parcel, &stats->results, lists.count * sizeof *stats->results));
    for (size_t i = 0; i < lists.count; i++) {
        TRY(carry_array(parcel, &stats->file.arrays[i]));
        if (lists.has_histograms)
            TRY(carry_histogram(parcel, &stats->histograms[i]));
        if (lists.has_alongs)
            TRY(along_carry(parcel, &stats->alongs[i]));
    }
    return ANYN_OK;
}

static anyn_status collect(struct team *team, struct stats_report *report, const uint64_t *readers,
                           struct parcel *parcel)
{
    for (size_t i = 0; i < report->file_count && team->rank != 0; i++)
        if (readers[i] == team->rank)
            TRY(carry_file(parcel, report, i));
    TRY(parcel_gather(parcel, team));
    while (parcel_has_more(parcel))
        TRY(carry_file(parcel, report, 0));
    return ANYN_OK;
}

anyn_status stats_collect(struct team *team, struct stats_report *report, const uint64_t *readers)
{
    if (!team)
        return ANYN_OK;
    struct parcel parcel = {0};
    anyn_status status = collect(team, report, readers, &parcel);
    report->received = parcel.contents;
    return status;
}
