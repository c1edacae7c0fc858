#include "jobs/find/find.h"

#include "server/api/picture.h"
#include "server/api/sides.h"

static const struct setting picture_settings[] = {
    {"mark", NULL, "draw the image with a frame around each match, in mark.file", set_flag,
     offsetof(struct call, wants_picture)},
    {0},
};

static anyn_status answer(const struct call *call, struct find_report *report)
{
    if (call->format == AS_PNG)
        return answer_picture(call, &report->png);
    char *url;
    TRY(picture_url(&report->png, &url));
    report->picture_name = url;
    (call->format == AS_JSON ? find_write_json : find_write_text)(call->reply->out, report);
    free(url);
    return ANYN_OK;
}

static anyn_status run(const struct call *call)
{
    struct find_request request = *(const struct find_request *)call->request;
    name_sides(call, request.paths, &request.reading);
    request.picture_name = picture_name_for(call);
    request.device = call->device;
    request.listener = call->listener;
    struct find_report report;
    TRY(find_run(&request, &report));
    anyn_status status = answer(call, &report);
    find_free(&report);
    return status;
}

static uint128 weigh(const void *request, const struct array *array)
{
    enum { WORKING_BYTES = 16 }; /* for each pixel, roughly: its sums, and its dot in the picture */
    const struct shape *shape = &array->shape;
    uint64_t pixels = shape->axes == 3 ? shape->extents[0] * shape->extents[1] : array->count;
    uint64_t matches = min_u64(((const struct find_request *)request)->rule.top, pixels);
    return (array->held ? 0 : array_bytes(array)) + (uint128)pixels * WORKING_BYTES +
           (uint128)matches * sizeof(anyn_match);
}

const struct endpoint find_endpoint = {
    .path = "/api/find",
    .summary = "Where a small picture best fits in a larger one",
    .example = "-F sample=@sample.png -F image=@image.png 'URL?top=3'",
    .schema = "Find",
    .takes_files = true,
    .operands = {{"sample", "what to look for"}, {"image", "where to look"}},
    .groups = {{find_settings, offsetof(struct find_request, rule)},
               {reading_settings, offsetof(struct find_request, reading), sided_reading_apply}},
    .picture = picture_settings,
    .request_bytes = sizeof(struct find_request),
    .weigh = weigh,
    .run = run,
};
