/* The OpenAPI document: openapi.json, with an operation added for each endpoint. */
#ifndef ANYN_SERVER_OPENAPI_H
#define ANYN_SERVER_OPENAPI_H

#include "jobs/shared/json.h"

/* `origin` is for the examples, as "http://127.0.0.1:8470". */
json_object *openapi_json(const char *origin);

#endif
