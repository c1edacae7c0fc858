#include "server/form.h"

#include <errno.h>
#include <inttypes.h>
#include <strings.h>

enum {
    PARSER_BYTES = 32 << 10,
    WRITE_BYTES = 128 << 10, /* a socket gives far less at a time, and small writes are dear */
    LONGEST_TEXT = 4096
};

static enum refusal check_length(const struct form *form, uint64_t bytes)
{
    uint64_t limit = form->uploads->limits->upload_bytes;
    if (bytes <= limit)
        return ACCEPTED;
    return FAIL(UPLOAD_LIMIT,
                "the upload is larger than the limit of %" PRIu64 " bytes (--max-upload)", limit);
}

/* libmicrohttpd undoes no coding but `chunked` alone, and hands over any other as the data. */
static enum refusal check_coding(const char *coding, const char *const *harmless)
{
    for (; coding && *harmless; harmless++)
        if (strcasecmp(coding, *harmless) == 0)
            return ACCEPTED;
    return coding ? FAIL(BAD_REQUEST, "the upload is encoded as '%.100s': send it as it is", coding)
                  : ACCEPTED;
}

/* The parser goes on without a part's name or coding if it has no memory to copy that. */
static enum refusal check_parser_had_memory(void)
{
    return errno == ENOMEM ? refusal_for(out_of_memory()) : ACCEPTED;
}

static enum refusal add_file(struct form *form, int operand, const char *claimed)
{
    char *name;
    form->part = FILE_PART;
    ADMIT(uploads_add(form->uploads, claimed, &name));
    return arguments_add_operand(form->arguments, operand, name);
}

static enum refusal write_pending(struct form *form)
{
    size_t bytes = form->pending.size;
    form->pending.size = 0;
    return uploads_append(form->uploads, form->pending.data, bytes);
}

static enum refusal add_to_file(struct form *form, const char *data, size_t bytes)
{
    size_t room = min_u64(bytes, WRITE_BYTES - form->pending.size);
    ADMIT(refusal_for(buffer_append(&form->pending, data, room)));
    if (form->pending.size < WRITE_BYTES)
        return ACCEPTED;
    ADMIT(write_pending(form));
    return add_to_file(form, data + room, bytes - room);
}

/* ---- Parts --------------------------------------------------------------------------------- */

static enum refusal end_part(struct form *form)
{
    if (form->part != TEXT_PART)
        return form->part == FILE_PART ? write_pending(form) : ACCEPTED;
    return arguments_take(form->arguments, form->field.data, form->pending.data,
                          form->pending.size);
}

static enum refusal begin_part(struct form *form, const char *field, const char *file)
{
    ADMIT(end_part(form));
    form->part = TEXT_PART;
    form->field.size = form->pending.size = 0;
    if (!file)
        return refusal_for(buffer_append_string(&form->field, field, strlen(field)));
    const struct endpoint *endpoint = form->arguments->endpoint;
    int operand = operand_named(endpoint, field);
    if (operand >= 0)
        return add_file(form, operand, file);
    const char *second = endpoint->operands[1].name;
    return FAIL(BAD_REQUEST, "%s takes no file as '%.100s', only as `%s`%s%s%s", endpoint->path,
                field, endpoint->operands[0].name, second ? " and `" : "", second ? second : "",
                second ? "`" : "");
}

static enum refusal take_piece(struct form *form, const char *field, const char *file,
                               const char *data, uint64_t offset, size_t bytes)
{
    if (!field)
        return FAIL(BAD_REQUEST, "a part of the form has no name, or none in quotes");
    if (offset == 0 && (bytes == 0 || !form->is_in_doubt))
        ADMIT(begin_part(form, field, file));
    form->part_is_empty = offset + bytes == 0;
    if (form->part == FILE_PART)
        return add_to_file(form, data, bytes);
    if (form->pending.size + bytes > LONGEST_TEXT)
        return FAIL(BAD_REQUEST, "'%.100s' is too long for a parameter, and has no file name",
                    field);
    return refusal_for(buffer_append(&form->pending, data ? data : "", bytes));
}

static enum MHD_Result hear_piece(void *context, enum MHD_ValueKind kind, const char *field,
                                  const char *file, const char *type, const char *encoding,
                                  const char *data, uint64_t offset, size_t bytes)
{
    (void)kind, (void)type;
    struct form *form = context;
    if (form->refusal == ACCEPTED)
        form->refusal = check_parser_had_memory();
    if (form->refusal == ACCEPTED)
        form->refusal = check_coding(encoding, (const char *[]){"binary", "8bit", "7bit", NULL});
    if (form->refusal == ACCEPTED)
        form->refusal = take_piece(form, field, file, data, offset, bytes);
    return form->refusal == ACCEPTED ? MHD_YES : MHD_NO;
}

/* ---- The body ------------------------------------------------------------------------------ */

static enum refusal malformed(const struct form *form)
{
    return form->refusal != ACCEPTED
               ? form->refusal
               : FAIL(BAD_REQUEST, "the multipart form is malformed or cut short");
}

/* The parser does not announce a part. It gives a piece at offset 0, which is empty if the part is,
 * but also if none of its data has come yet; and then the data too is at offset 0. Fed a byte at a
 * time, it starts every part with an empty piece, which settles the doubt. */
static enum refusal parse(struct form *form, const char *data, size_t bytes)
{
    for (size_t step; bytes != 0; data += step, bytes -= step) {
        step = form->is_in_doubt ? 1 : bytes;
        errno = 0;
        bool is_parsed = http.post_process(form->parser, data, step) == MHD_YES;
        ADMIT(check_parser_had_memory());
        if (!is_parsed || form->refusal != ACCEPTED)
            return malformed(form);
        form->is_in_doubt = form->part_is_empty;
    }
    return ACCEPTED;
}

static bool is_of_type(const char *header, const char *type)
{
    return header && strncasecmp(header, type, strlen(type)) == 0;
}

enum refusal form_start(struct form *form, struct MHD_Connection *connection)
{
    const char *length = header_of(connection, MHD_HTTP_HEADER_CONTENT_LENGTH);
    const char *type = header_of(connection, MHD_HTTP_HEADER_CONTENT_TYPE);
    ADMIT(check_length(form, length ? strtoull(length, NULL, 10) : 0));
    ADMIT(check_coding(header_of(connection, MHD_HTTP_HEADER_TRANSFER_ENCODING),
                       (const char *[]){"chunked", NULL}));
    ADMIT(check_coding(header_of(connection, MHD_HTTP_HEADER_CONTENT_ENCODING),
                       (const char *[]){"identity", "", NULL}));
    form->may_be_joined = is_of_type(type, MHD_HTTP_POST_ENCODING_FORM_URLENCODED);
    if (!is_of_type(type, MHD_HTTP_POST_ENCODING_MULTIPART_FORMDATA))
        return ACCEPTED;
    const char *boundary = strstr(type, "boundary=");
    if (boundary && strchr(boundary, ';')) /* the parser would take the rest for part of it */
        return FAIL(BAD_REQUEST, "the form's boundary must come last in its Content-Type");
    errno = 0;
    form->parser = http.create_post_processor(connection, PARSER_BYTES, hear_piece, form);
    ADMIT(check_parser_had_memory());
    return form->parser ? ACCEPTED : FAIL(BAD_REQUEST, "the multipart form has no boundary");
}

enum refusal form_take(struct form *form, const char *data, size_t bytes)
{
    ADMIT(check_length(form, form->received += bytes));
    if (form->parser)
        return parse(form, data, bytes);
    if (form->part == NO_PART)
        ADMIT(add_file(form, 0, ""));
    form->may_be_joined = form->may_be_joined && !memchr(data, '\n', bytes);
    return add_to_file(form, data, bytes);
}

/* Returns whether the form ended where it should. */
static bool end_parsing(struct form *form)
{
    struct MHD_PostProcessor *parser = form->parser;
    form->parser = NULL;
    errno = 0;
    return !parser || http.destroy_post_processor(parser) == MHD_YES;
}

enum refusal form_finish(struct form *form)
{
    if (form->may_be_joined && form->received != 0)
        return FAIL(BAD_REQUEST,
                    "the upload is marked as URL-encoded and has no line ends, which `curl -d` "
                    "removes: send it with -F or -T, or with another Content-Type");
    return end_parsing(form) ? end_part(form) : malformed(form);
}

void form_free(struct form *form)
{
    end_parsing(form);
    free(form->field.data);
    free(form->pending.data);
}
