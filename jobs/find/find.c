#include "jobs/find/find.h"

#include "core/dtype.h"
#include "formats/blame.h"
#include "jobs/devices/devices.h"
#include "jobs/find/common.h"
#include "jobs/find/inputs.h"
#include "jobs/find/picture.h"
#include "jobs/shared/digits.h"
#include "jobs/shared/names.h"

/* How many boxes of the sample's size fit in the image without overlapping. */
static uint64_t room_for_matches(const anyn_image *sample, const anyn_image *image)
{
    return (image->width / sample->width) * (image->height / sample->height);
}

static anyn_status check_fits(const anyn_image *sample, const anyn_image *image)
{
    if (room_for_matches(sample, image) != 0)
        return ANYN_OK;
    return FAIL(ANYN_INVALID, "the sample, %s x %s, is larger than the image, %s x %s%s",
                count_text(sample->width).text, count_text(sample->height).text,
                count_text(image->width).text, count_text(image->height).text,
                room_for_matches(image, sample) != 0 ? "; the sample comes first" : "");
}

struct survey {
    uint64_t scored; /* pixels */
    bool is_flat;
};

static struct survey survey_of(const anyn_image *sample)
{
    struct survey survey = {0, true};
    uint64_t level = 0;
    for (uint64_t at = 0; at < pixel_count_of(sample) * sample->channels; at += sample->channels) {
        if (sample->has_alpha &&
            element_at(sample->dtype, sample->data, at + colours_of(sample)) == 0)
            continue;
        if (survey.scored++ == 0)
            level = element_at(sample->dtype, sample->data, at);
        for (unsigned colour = 0; colour < colours_of(sample); colour++)
            survey.is_flat &= element_at(sample->dtype, sample->data, at + colour) == level;
    }
    return survey;
}

static void note_what_is_scored(struct find_report *report, struct survey survey)
{
    const struct find_side *sides = report->sides;
    uint64_t left_out = pixel_count_of(&sides[SAMPLE].pixels) - survey.scored;
    for (int side = 0; side < SIDES; side++) {
        if (sides[side].pixels.has_alpha)
            find_note(&report->notes,
                      sides[side].is_image
                          ? "The %s's alpha was not scored."
                          : "The %s's last channel was taken as alpha; --no-alpha scores it.",
                      side_name(side));
    }
    if (left_out != 0)
        find_note(&report->notes, "Transparent pixels of the sample were left out: %s of them.",
                  count_text(left_out).text);
}

/* With no threshold, only an ncc that has no score anywhere finds nothing. */
static void note_what_is_flat(struct find_report *report, struct survey survey)
{
    if (report->search.metric == ANYN_NCC && report->found.count == 0 &&
        (survey.is_flat || !report->search.has_threshold))
        find_note(&report->notes, "The %s is flat, so it has no ncc; try --metric ssd.",
                  side_name(survey.is_flat ? SAMPLE : IMAGE));
}

static anyn_status search(const struct find_request *request, struct find_report *report)
{
    const anyn_image *sample = &report->sides[SAMPLE].pixels;
    const anyn_image *image = &report->sides[IMAGE].pixels;
    struct survey survey = survey_of(sample);
    if (survey.scored == 0)
        return blame(input_name(request->paths[SAMPLE]),
                     FAIL(ANYN_INVALID, "the sample is wholly transparent; if its last channel is "
                                        "not alpha, give --no-alpha"));
    TRY(find_rule_search(&request->rule, survey.scored, &report->search));
    note_what_is_scored(report, survey);

    uint64_t capacity = min_u64(max_u64(request->rule.top, 1), room_for_matches(sample, image));
    report->matches = reallocarray(NULL, capacity, sizeof *report->matches);
    if (!report->matches)
        return out_of_memory();
    anyn_options options = {.device = request->device,
                            .progress = pass_on_progress,
                            .progress_context = (void *)&request->listener};
    TRY(anyn_find(sample, image, &report->search, report->matches, capacity, &report->found,
                  &options));
    note_what_is_flat(report, survey);
    return ANYN_OK;
}

static anyn_status blame_both(const struct find_request *request, anyn_status status)
{
    if (status == ANYN_OK)
        return status;
    return FAIL(status, "%s in %s: %s", input_name(request->paths[SAMPLE]),
                input_name(request->paths[IMAGE]), anyn_message());
}

static anyn_status fill_report(const struct find_request *request, struct find_report *report,
                               struct canvas *canvas)
{
    struct find_side *sides = report->sides;
    TRY(find_rule_search(&request->rule, 0, &report->search)); /* before any wait */
    TRY(check_device(request->device));
    TRY(find_read(request, report));
    TRY(blame_both(request, check_fits(&sides[SAMPLE].pixels, &sides[IMAGE].pixels)));
    TRY(blame_both(request, find_match_types(sides, &report->notes)));
    if (request->picture_name) /* while the image still has its colours */
        TRY(canvas_start(canvas, &sides[IMAGE]));
    TRY(blame_both(request, find_match_colours(sides, &report->notes)));
    TRY(search(request, report));
    if (!request->picture_name)
        return ANYN_OK;
    canvas_mark(canvas, &sides[SAMPLE].pixels, report->matches, report->found.count);
    return blame(request->picture_name,
                 png_encode(&report->png, canvas->dots, min_u64(canvas->width, UINT32_MAX),
                            min_u64(canvas->height, UINT32_MAX), request->listener.stop));
}

anyn_status find_run(const struct find_request *request, struct find_report *report)
{
    *report = (struct find_report){.picture_name = request->picture_name};
    struct canvas canvas = {0};
    anyn_status status = fill_report(request, report, &canvas);
    free(canvas.dots);
    for (struct find_side *side = report->sides; side < report->sides + SIDES; side++) {
        free(side->owned);
        side->pixels.data = side->owned = NULL;
    }
    if (status != ANYN_OK)
        find_free(report);
    return status;
}

void find_free(struct find_report *report)
{
    free(report->matches);
    free(report->png.data);
}
