#include "jobs/compare/compare.h"

#include "server/api/picture.h"
#include "server/api/sides.h"

static const struct setting picture_settings[] = {
    {"diff", NULL, "draw where an image, or an array's last two axes, mismatch, in diff.file",
     set_flag, offsetof(struct call, wants_picture)},
    {0},
};

static anyn_status answer(const struct call *call, struct compare_report *report)
{
    if (call->format == AS_PNG)
        return answer_picture(call, &report->picture.png);
    char *url;
    TRY(picture_url(&report->picture.png, &url));
    report->picture_name = url ? url : report->picture_name;
    (call->format == AS_JSON ? compare_write_json : compare_write_text)(call->reply->out, report);
    free(url);
    return ANYN_OK;
}

static anyn_status run(const struct call *call)
{
    struct compare_request request = *(const struct compare_request *)call->request;
    name_sides(call, request.paths, &request.reading);
    request.picture_name = picture_name_for(call);
    request.device = call->device;
    request.listener = call->listener;
    struct compare_report report;
    TRY(compare_run(&request, &report));
    anyn_status status = answer(call, &report);
    compare_free(&report);
    return status;
}

const struct endpoint compare_endpoint = {
    .path = "/api/compare",
    .summary = "Whether two arrays, images or checkpoints match, and where not",
    .example = "-F a=@got.npy -F b=@ref.npy 'URL?tol=auto'",
    .schema = "Compare",
    .takes_files = true,
    .operands = {{"a", "the file to check"}, {"b", "the reference"}},
    .groups = {{compare_settings, offsetof(struct compare_request, rule)},
               {reading_settings, offsetof(struct compare_request, reading), sided_reading_apply}},
    .picture = picture_settings,
    .request_bytes = sizeof(struct compare_request),
    .run = run,
};
