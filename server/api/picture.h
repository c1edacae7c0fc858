/* The command writes a picture to a file, and its report names that file. Here the name is a data:
 * URL, which is the picture itself. */
#ifndef ANYN_SERVER_API_PICTURE_H
#define ANYN_SERVER_API_PICTURE_H

#include "server/endpoint.h"

/* For the request: NULL if none is wanted. */
const char *picture_name_for(const struct call *call);

/* For the report. It is to be freed, and is NULL if there is no picture. */
anyn_status picture_url(const struct buffer *png, char **url);

/* Makes it the whole answer. */
anyn_status answer_picture(const struct call *call, const struct buffer *png);

#endif
