/* The OpenAPI document: the parts in openapi/, with an operation added for each endpoint. */
#ifndef ANYN_SERVER_OPENAPI_H
#define ANYN_SERVER_OPENAPI_H

#include <stdio.h>

/* `origin` is for the examples, as "http://127.0.0.1:8470". */
void openapi_write(FILE *out, const char *origin);

#endif
