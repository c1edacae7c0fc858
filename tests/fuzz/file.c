#include "tests/fuzz/file.h"

#include "formats/image/image.h"
#include "tests/fuzz/reports.h"

enum { MOST_IMAGE_BYTES = 1 << 18, MOST_BINS = 1 << 10 }; /* more would only be slower */

static bool is_among(const struct format *const *formats, const struct reading *reading)
{
    struct array_file file;
    if (array_file_connect(&file, "-", reading) == ANYN_OK)
        (void)array_file_recognise(&file, reading);
    while (*formats && *formats != file.format)
        formats++;
    array_file_free(&file);
    return *formats;
}

static void compare_with_itself(const struct reading *reading)
{
    try_compare(&(struct compare_request){.paths = {"/dev/stdin", "-"},
                                          .reading.all = {*reading, *reading},
                                          .picture_name = "diff.png",
                                          .device = ANYN_CPU});
}

static void read_each_way(const struct input *input, const struct stats_request *request)
{
    char *from_file = try_stats(request);
    if (from_file)
        compare_with_itself(&request->reading);
    feed_as_pipe(input->content, input->content_bytes);
    char *from_pipe = try_stats(request);
    require(from_file && from_pipe ? strcmp(from_file, from_pipe) == 0 : from_file == from_pipe,
            "a file and a pipe give the same report");
    free(from_file);
    free(from_pipe);
}

int try_file(struct input input, const struct format *const *formats)
{
    struct stats_request request = {.paths = (char *[]){"-"}, .path_count = 1, .device = ANYN_CPU};
    const struct option_group groups[] = {{axis_settings, &request.axes, NULL},
                                          {histogram_settings, &request.histogram, NULL},
                                          {reading_settings, &request.reading, NULL}};
    struct invocation call;
    image_limit_bytes(MOST_IMAGE_BYTES);
    feed_as_file(input.content, input.content_bytes);
    if (input_parse(&input, 1, groups, 3, &call) && request.histogram.bins <= MOST_BINS &&
        is_among(formats, &request.reading))
        read_each_way(&input, &request);
    input_free(&input);
    return 0;
}
