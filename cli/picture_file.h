/* A picture that the user asks for is written whole or not at all, and never over an input. */
#ifndef ANYN_CLI_PICTURE_FILE_H
#define ANYN_CLI_PICTURE_FILE_H

#include "formats/buffer.h"

/* Call it before the work, so that a bad path costs no wait. */
anyn_status picture_file_check(const char *path, char *const *inputs, int input_count);

anyn_status picture_file_write(const char *path, const struct buffer *png);

#endif
