#include "jobs/shared/two_inputs.h"

#include "cpu/threads.h"
#include "formats/blame.h"
#include "jobs/shared/failure.h"
#include "jobs/shared/names.h"

struct listing {
    struct array_file *files;
    struct sided_reading *reading;
    struct failure failures[SIDES];
};

static anyn_status blame_side(const struct two_inputs *request, int side, anyn_status status)
{
    return blame(input_name(request->paths[side]), status);
}

/* Each side would get some of the bytes. */
static anyn_status check_not_one_stream(const char *const paths[SIDES])
{
    struct stat a;
    struct stat b;
    if (is_standard_input(paths[0]) && is_standard_input(paths[1]))
        return FAIL(ANYN_INVALID, "standard input can be read only once");
    if (stat_input(paths[0], &a) && stat_input(paths[1], &b) && is_same_file(&a, &b) &&
        S_ISFIFO(a.st_mode))
        return blame(input_name(paths[1]),
                     FAIL(ANYN_INVALID, "is one pipe on both sides, and can be read only once"));
    return ANYN_OK;
}

static void list_side(void *context, uint64_t side, unsigned worker)
{
    (void)worker;
    struct listing *listing = context;
    anyn_status status = array_file_list(&listing->files[side], &listing->reading->all[side]);
    failure_note(&listing->failures[side], advise_for_side((int)side, status));
}

/* Raw numbers may look like text, so a table must answer for a type unless the other file, which
 * has been listed, explains why it was given. */
static void settle_dtype_of_table(const struct listing *listing, int side)
{
    struct reading *all = &listing->reading->all[side];
    struct reading *own = &listing->reading->own[side];
    if (array_file_needs_dtype(&listing->files[!side]))
        all->dtype = own->dtype;
    else
        own->dtype = all->dtype;
}

static anyn_status list_both(const struct two_inputs *request, struct listing *listing)
{
    const struct array_file *files = listing->files;
    int tables = array_file_is_table(&files[0]) + array_file_is_table(&files[1]);
    if (tables == 1) {
        int table = array_file_is_table(&files[1]);
        list_side(listing, !table, 0);
        TRY(blame_side(request, !table, failure_status(&listing->failures[!table])));
        settle_dtype_of_table(listing, table);
        list_side(listing, table, 0);
    } else {
        /* Listing an image decodes it. A table takes every thread, unless a supplier lists it. */
        bool takes_long = !array_file_is_plain(&files[0]) && !array_file_is_plain(&files[1]);
        bool is_worth_a_thread = takes_long && (tables == 0 || listing->reading->all[0].supplier);
        parallel_for(SIDES, is_worth_a_thread ? SIDES : 1, list_side, listing);
    }
    for (int side = 0; side < SIDES; side++)
        TRY(blame_side(request, side, failure_status(&listing->failures[side])));
    return ANYN_OK;
}

static anyn_status check_patterns(const struct two_inputs *request,
                                  const struct array_file files[SIDES])
{
    const struct selection *selection = &request->reading->all[0].arrays;
    uint64_t matches =
        array_file_matches(&files[0], selection) | array_file_matches(&files[1], selection);
    int side = array_file_is_unnamed(&files[0]) && !array_file_is_unnamed(&files[1]);
    return blame_side(request, side, array_file_check_matches(&files[side], selection, matches));
}

static anyn_status check_options_suit(const struct two_inputs *request,
                                      const struct listing *listing)
{
    const struct array_file *files = listing->files;
    const struct sided_reading *reading = listing->reading;
    for (int side = 0; side < SIDES; side++)
        TRY(blame_side(request, side, array_file_check_agrees(&files[side], &reading->own[side])));
    if (array_file_check_agrees(&files[1], &reading->all[1]) == ANYN_OK)
        return ANYN_OK;
    return blame_side(request, 0, array_file_check_agrees(&files[0], &reading->all[0]));
}

anyn_status open_two_inputs(const struct two_inputs *request, struct array_file files[SIDES])
{
    struct sided_reading reading = *request->reading;
    struct listing listing = {.files = files, .reading = &reading};
    bool has_paths = !reading.all[0].supplier;
    if (has_paths)
        TRY(check_not_one_stream(request->paths));
    /* A program that feeds two named pipes may open both before it writes to either. */
    for (int side = 0; side < SIDES; side++)
        TRY(blame_side(request, side,
                       array_file_connect(&files[side], request->paths[side], &reading.all[side])));
    for (int side = 0; side < SIDES; side++) {
        anyn_status status = array_file_recognise(&files[side], &reading.all[side]);
        TRY(blame_side(request, side, advise_for_side(side, status)));
    }
    TRY(list_both(request, &listing));
    for (int side = 0; has_paths && request->picture_name && side < SIDES; side++)
        TRY(blame(request->picture_name,
                  array_file_check_spared(&files[side], request->picture_name)));
    TRY(check_patterns(request, files));
    return check_options_suit(request, &listing);
}
