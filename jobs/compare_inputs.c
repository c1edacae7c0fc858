#include "jobs/compare_inputs.h"

#include "cpu/threads.h"
#include "formats/blame.h"
#include "jobs/failure.h"
#include "jobs/names.h"

struct listing {
    struct array_file *files;
    struct reading readings[SIDES];
    struct failure failures[SIDES];
};

static anyn_status blame_side(const struct compare_request *request, int side, anyn_status status)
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
    failure_note(&listing->failures[side],
                 array_file_list(&listing->files[side], &listing->readings[side]));
}

/* At the same time, since listing an image decodes it. */
static anyn_status list_both(const struct compare_request *request, struct array_file files[SIDES])
{
    struct listing listing = {.files = files, .readings = {request->reading, request->reading}};
    int tables = array_file_is_table(&files[0]) + array_file_is_table(&files[1]);
    for (int side = 0; side < SIDES; side++)
        if (tables == 1 && array_file_is_table(&files[side]))
            listing.readings[side].dtype = 0; /* it is for the other file */
    parallel_for(SIDES, tables ? 1 : SIDES, list_side, &listing);
    for (int side = 0; side < SIDES; side++)
        TRY(blame_side(request, side, failure_status(&listing.failures[side])));
    return ANYN_OK;
}

static bool has_named_array(const struct array_file *file)
{
    for (size_t i = 0; i < file->array_count; i++)
        if (file->arrays[i].name)
            return true;
    return false;
}

static anyn_status check_chosen(const struct compare_request *request,
                                const struct array_file files[SIDES])
{
    if (request->reading.arrays.count == 0 || has_named_array(&files[0]) ||
        has_named_array(&files[1]))
        return ANYN_OK;
    for (int side = 0; side < SIDES; side++)
        TRY(blame_side(request, side, array_file_check_chosen(&files[side])));
    return blame_side(request, 0,
                      FAIL(ANYN_INVALID, "its array has no name for --array to choose by"));
}

anyn_status compare_open(const struct compare_request *request, struct array_file files[SIDES])
{
    const struct reading *reading = &request->reading;
    TRY(check_not_one_stream(request->paths));
    for (int side = 0; side < SIDES; side++)
        TRY(blame_side(request, side,
                       array_file_recognise(&files[side], request->paths[side], reading)));
    TRY(list_both(request, files));
    TRY(check_chosen(request, files));
    if (array_file_check_agrees(&files[1], reading) == ANYN_OK)
        return ANYN_OK;
    return blame_side(request, 0, array_file_check_agrees(&files[0], reading));
}
