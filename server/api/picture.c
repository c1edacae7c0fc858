#include "server/api/picture.h"

const char *picture_name_for(const struct call *call)
{
    return call->wants_picture || call->format == AS_PNG ? "the picture" : NULL;
}

static void write_base64(char *out, const unsigned char *data, size_t bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < bytes; at += 3) {
        unsigned char group[3] = {0};
        size_t length = min_u64(sizeof group, bytes - at);
        memcpy(group, data + at, length);
        uint32_t bits = group[0] << 16 | group[1] << 8 | group[2];
        for (size_t i = 0; i < 4; i++)
            *out++ = i <= length ? digits[bits >> (18 - 6 * i) & 63] : '=';
    }
    *out = '\0';
}

anyn_status picture_url(const struct buffer *png, char **url)
{
    static const char scheme[] = "data:image/png;base64,";
    *url = NULL;
    if (png->size == 0)
        return ANYN_OK;
    *url = malloc(sizeof scheme + 4 * divide_up(png->size, 3));
    if (!*url)
        return out_of_memory();
    write_base64(stpcpy(*url, scheme), (const unsigned char *)png->data, png->size);
    return ANYN_OK;
}

anyn_status answer_picture(const struct call *call, const struct buffer *png)
{
    if (png->size == 0)
        return FAIL(ANYN_INVALID, "no arrays of numbers were compared, so there is no picture");
    fwrite(png->data, 1, png->size, call->reply->out);
    return ANYN_OK;
}
