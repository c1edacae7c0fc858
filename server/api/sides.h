/* For the endpoints that take two files. */
#ifndef ANYN_SERVER_API_SIDES_H
#define ANYN_SERVER_API_SIDES_H

#include "jobs/shared/sided_reading.h"
#include "server/endpoint.h"

static inline void name_sides(const struct call *call, const char *paths[SIDES],
                              struct sided_reading *reading)
{
    for (int side = 0; side < SIDES; side++) {
        paths[side] = operand_value(call, side);
        reading->all[side].supplier = call->uploads;
    }
}

#endif
