#include "formats/image/libtiff.h"

#include "core/status.h"

#include <pthread.h>
#include <string.h>

struct libtiff libtiff;

static _Thread_local bool complained, warnings_count, dropped_tag;

__attribute__((format(printf, 2, 0))) static void hear_error(const char *module, const char *format,
                                                             va_list arguments)
{
    (void)module;
    if (complained)
        return;
    char cause[256];
    vsnprintf(cause, sizeof cause, format, arguments);
    set_message("cannot be read as TIFF: %s", cause);
    complained = true;
}

/* libtiff goes on without a tag that is malformed, even one that the pixels depend on. */
__attribute__((format(printf, 1, 0))) static void hear_of_tags(const char *format,
                                                               va_list arguments)
{
    static const char *const vital[] = {"Predictor", "ColorMap", "Photometric", "Orientation",
                                        "FillOrder"};
    char cause[256];
    vsnprintf(cause, sizeof cause, format, arguments);
    for (size_t i = 0; i < sizeof vital / sizeof *vital; i++) {
        if (strstr(cause, vital[i]) && strstr(cause, "tag ignored")) {
            set_message("cannot be read as TIFF: its %s tag is malformed", vital[i]);
            complained = dropped_tag = true;
        }
    }
}

__attribute__((format(printf, 2, 0))) static void
hear_warning(const char *module, const char *format, va_list arguments)
{
    /* The steps before decoding remark on old or odd encoders, whose pixels are sound, but also on
     * a JPEG that is too small for its strip or tile. */
    bool is_remark = module && (strstr(module, "PreDecode") || strstr(module, "SetupDecode")) &&
                     !strstr(format, "Improper JPEG strip/tile size");
    if (!warnings_count)
        hear_of_tags(format, arguments);
    else if (!is_remark)
        hear_error(module, format, arguments);
}

static void set_handlers(void)
{
    libtiff.TIFFSetErrorHandler(hear_error);
    libtiff.TIFFSetWarningHandler(hear_warning);
}

anyn_status libtiff_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    TRY(load_library(LIBTIFF_FILE, FOR_EACH_TIFF_CALL(CALL_NAME), &libtiff));
    pthread_once(&once, set_handlers);
    return ANYN_OK;
}

void libtiff_listen(bool decoding_pixels)
{
    set_message("cannot be read as TIFF: it is cut short or damaged"); /* some failures are mute */
    complained = dropped_tag = false;
    warnings_count = decoding_pixels;
}

void libtiff_keep_message(void)
{
    complained = true;
}

bool libtiff_complained(void)
{
    return complained;
}

bool libtiff_dropped_tag(void)
{
    return dropped_tag;
}
