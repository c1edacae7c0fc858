/* TIFF and BigTIFF, through libtiff. Each page is an array. */
#include "formats/image/tiff_page.h"

#include <inttypes.h>

struct input {
    struct source *source;
    uint64_t position;
    bool overran; /* libtiff asked for bytes past the end */
};

static bool recognises(const struct source *source, const struct reading *reading)
{
    (void)reading;
    return source_starts_with(source, "II*\0", 4) || source_starts_with(source, "MM\0*", 4) ||
           source_starts_with(source, "II+\0", 4) || source_starts_with(source, "MM\0+", 4);
}

static tmsize_t read_input(thandle_t handle, void *buffer, tmsize_t bytes)
{
    struct input *input = handle;
    size_t got;
    if (source_read(input->source, input->position, buffer, bytes, &got) != ANYN_OK) {
        libtiff_keep_message();
        return -1;
    }
    input->position += got;
    input->overran |= got < (size_t)bytes;
    return (tmsize_t)got;
}

static toff_t seek_input(thandle_t handle, toff_t offset, int whence)
{
    struct input *input = handle;
    input->position = source_position(input->source, input->position, offset, whence);
    return input->position;
}

static toff_t size_of_input(thandle_t handle)
{
    return ((struct input *)handle)->source->size;
}

/* The source is the file's to close. */
static int leave_open(thandle_t handle)
{
    (void)handle;
    return 0;
}

static anyn_status add_page(struct array_file *file, TIFF *tiff, uint64_t *held_bytes)
{
    if (libtiff_dropped_tag())
        return ANYN_INVALID;
    struct image image = {0};
    anyn_status status = tiff_read_samples(tiff, &file->source, &image);
    image.is_cmyk = tiff_short(tiff, TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_SEPARATED;
    if (status == ANYN_OK)
        status = tiff_interpret_samples(tiff, &image);
    if (status == ANYN_OK)
        status = image_add(file, &image);
    free(image.samples);
    TRY(status);
    *held_bytes += image.height * image_row_bytes(&image);
    if (*held_bytes > MAX_HELD_BYTES)
        return FAIL(ANYN_INVALID, "its pages take more than the limit of %" PRIu64 " bytes",
                    MAX_HELD_BYTES);
    return ANYN_OK;
}

/* ImageJ gives a stack of over 4 GiB a directory for its first image alone, and tifffile does so on
 * request. Only the description tells of the rest. A page that was split from a stack keeps that,
 * but its file has no room for them. */
static anyn_status check_no_pages_are_hidden(TIFF *tiff, uint64_t file_bytes)
{
    static const char imagej[] = "ImageJ=";
    static const char count[] = "\nimages=";
    const char *text = "";
    libtiff.TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &text);
    const char *at = strncmp(text, imagej, strlen(imagej)) == 0 ? strstr(text, count) : NULL;
    uint64_t images = at ? strtoull(at + strlen(count), NULL, 10) : 1;
    bool hides = images > 1 && libtiff.TIFFLastDirectory(tiff) &&
                 libtiff.TIFFScanlineSize64(tiff) * tiff_long(tiff, TIFFTAG_IMAGELENGTH) <=
                     file_bytes / images;
    if (hides || strstr(text, "\"truncated\": true"))
        return FAIL(ANYN_INVALID, "is a stack with a TIFF page for only its first image, which "
                                  "anyn does not read: save it as BigTIFF or npy");
    return ANYN_OK;
}

static anyn_status add_pages(struct array_file *file, TIFF *tiff)
{
    TRY(check_no_pages_are_hidden(tiff, file->source.size));
    for (uint64_t held_bytes = 0;;) {
        bool is_preview = tiff_long(tiff, TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE;
        if (!is_preview)
            TRY(add_page(file, tiff, &held_bytes));
        if (libtiff.TIFFLastDirectory(tiff))
            return ANYN_OK;
        libtiff_listen(false);
        if (!libtiff.TIFFReadDirectory(tiff))
            return ANYN_INVALID;
    }
}

static anyn_status name_pages(struct array_file *file)
{
    for (size_t i = 0; i < file->array_count; i++) {
        char *name;
        if (asprintf(&name, "page%zu", i + 1) < 0)
            return out_of_memory();
        file->arrays[i].name = name;
    }
    return ANYN_OK;
}

static anyn_status list_arrays(struct array_file *file, const struct reading *reading)
{
    (void)reading;
    TRY(libtiff_load());
    TRY(source_make_seekable(&file->source));
    struct input input = {.source = &file->source};
    libtiff_listen(false);
    /* In mode "r" it never writes, and with "m" it never maps. */
    TIFF *tiff = libtiff.TIFFClientOpen("TIFF", "rm", &input, read_input, read_input, seek_input,
                                        leave_open, size_of_input, NULL, NULL);
    anyn_status status = tiff ? add_pages(file, tiff) : ANYN_INVALID;
    if (tiff)
        libtiff.TIFFClose(tiff);
    /* libtiff carries on without a tag or a later page that it cannot reach. */
    if (input.overran)
        return FAIL(ANYN_INVALID, "cut short: its TIFF structure points past its %" PRIu64 " bytes",
                    file->source.size);
    TRY(status);
    return file->array_count > 1 ? name_pages(file) : ANYN_OK;
}

const struct format tiff_format = {.recognises = recognises, .list_arrays = list_arrays};
