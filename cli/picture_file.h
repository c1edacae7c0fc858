/* A picture that the user asks for is written whole or not at all. The job sees to it that the
 * path is no input's, since only it knows a checkpoint's shards. */
#ifndef ANYN_CLI_PICTURE_FILE_H
#define ANYN_CLI_PICTURE_FILE_H

#include "formats/buffer.h"

/* Call it before the work, so that a bad path costs no wait. */
anyn_status picture_file_check(const char *path);

anyn_status picture_file_write(const char *path, const struct buffer *png);

#endif
