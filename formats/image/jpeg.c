/* JPEG, through libjpeg-turbo with its default, accurate decoding. */
#include "formats/image/image.h"
#include "formats/image/orientation.h"
#include "formats/loader.h"

#include <jpeglib.h>

#include <jerror.h>
#include <setjmp.h>

/* clang-format off */
#define FOR_EACH_JPEG_CALL(X)                                                                      \
    X(jpeg_start_decompress) X(jpeg_read_scanlines) X(jpeg_finish_decompress)                      \
    X(jpeg_CreateDecompress) X(jpeg_mem_src) X(jpeg_read_header) X(jpeg_std_error)                 \
    X(jpeg_destroy_decompress)
/* clang-format on */
static struct {
    FOR_EACH_JPEG_CALL(CALL_POINTER)
} libjpeg;

enum { MAX_SCANS = 500 }; /* encoders write about ten, and each may cost a pass over the image */

struct decoder {
    struct jpeg_decompress_struct jpeg; /* first, so that a callback's argument is the decoder */
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf exit;
};

static bool recognises(const struct source *source, const struct reading *reading)
{
    (void)reading;
    return source_starts_with(source, "\xff\xd8\xff", 3);
}

static void give_up(j_common_ptr jpeg)
{
    char cause[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, cause);
    set_message("cannot be read as JPEG: %s",
                jpeg->err->msg_code == JWRN_JPEG_EOF ? "it is cut short" : cause);
    longjmp(((struct decoder *)jpeg)->exit, 1);
}

/* After most warnings, libjpeg makes pixels up and carries on. */
static void judge_message(j_common_ptr jpeg, int level)
{
    int code = jpeg->err->msg_code;
    bool before_pixels = ((struct decoder *)jpeg)->jpeg.input_scan_number == 0;
    bool harmless = code == JWRN_JFIF_MAJOR || code == JWRN_NOT_SEQUENTIAL ||
                    (code == JWRN_EXTRANEOUS_DATA && before_pixels);
    if (level < 0 && !harmless)
        give_up(jpeg);
}

static void limit_scans(j_common_ptr jpeg)
{
    struct decoder *decoder = (struct decoder *)jpeg;
    if (decoder->jpeg.input_scan_number > MAX_SCANS) {
        set_message("has more than the limit of %d JPEG scans", MAX_SCANS);
        longjmp(decoder->exit, 1);
    }
}

/* Once every scan is in. libjpeg makes a channel that has had none gray, and does not warn. */
static anyn_status check_channels(const struct jpeg_decompress_struct *jpeg)
{
    for (int i = 0; i < jpeg->num_components; i++)
        if (!jpeg->comp_info[i].quant_table)
            return FAIL(ANYN_INVALID, "cut short: it has no scan for channel %d", i + 1);
    return ANYN_OK;
}

static anyn_status read_pixels(struct jpeg_decompress_struct *jpeg, struct image *image,
                               size_t file_bytes)
{
    *image = (struct image){jpeg->image_height, jpeg->image_width, jpeg->num_components,
                            .dtype = ANYN_U8};
    /* Huffman coding spends a bit on every block; arithmetic coding need not. */
    TRY(image_check_claim(image, !jpeg->arith_code, DCTSIZE2, file_bytes));
    TRY(image_allocate(image));
    libjpeg.jpeg_start_decompress(jpeg);
    TRY(check_channels(jpeg));
    while (jpeg->output_scanline < image->height) {
        JSAMPROW row = image->samples + jpeg->output_scanline * image_row_bytes(image);
        libjpeg.jpeg_read_scanlines(jpeg, &row, 1);
    }
    image->is_cmyk = jpeg->out_color_space == JCS_CMYK;
    bool inks_are_inverted = image->is_cmyk && jpeg->saw_Adobe_marker;
    for (size_t i = 0; inks_are_inverted && i < image->height * image_row_bytes(image); i++)
        image->samples[i] = ~image->samples[i];
    libjpeg.jpeg_finish_decompress(jpeg);
    return ANYN_OK;
}

static anyn_status read_or_give_up(struct decoder *decoder, struct image *image,
                                   const struct buffer *bytes)
{
    if (setjmp(decoder->exit))
        return ANYN_INVALID;
    libjpeg.jpeg_CreateDecompress(&decoder->jpeg, JPEG_LIB_VERSION, sizeof decoder->jpeg);
    decoder->jpeg.progress = &decoder->progress;
    libjpeg.jpeg_mem_src(&decoder->jpeg, (const unsigned char *)bytes->data, bytes->size);
    libjpeg.jpeg_read_header(&decoder->jpeg, TRUE);
    return read_pixels(&decoder->jpeg, image, bytes->size);
}

static anyn_status decode(struct image *image, const struct buffer *bytes)
{
    struct decoder decoder = {.progress.progress_monitor = limit_scans};
    decoder.jpeg.err = libjpeg.jpeg_std_error(&decoder.errors);
    decoder.errors.error_exit = give_up;
    decoder.errors.emit_message = judge_message;
    anyn_status status = read_or_give_up(&decoder, image, bytes);
    libjpeg.jpeg_destroy_decompress(&decoder.jpeg);
    image->orientation = exif_orientation(bytes);
    return status;
}

static anyn_status list_arrays(struct array_file *file, const struct reading *reading)
{
    (void)reading;
    TRY(load_library(LIBJPEG_FILE, FOR_EACH_JPEG_CALL(CALL_NAME), &libjpeg));
    return image_list(file, decode);
}

const struct format jpeg_format = {.recognises = recognises, .list_arrays = list_arrays};
