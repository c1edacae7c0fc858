// What the tables of bench-gpu share.
#pragma once

#include "bench/measure.h"

constexpr size_t array_bytes = size_t{2} << 30;

inline char *array; // with a little to spare at its end
inline anyn_workspace *workspace;
inline double ceiling; // bytes a second

// The speed of queued work, as a percentage of the ceiling.
inline std::string share(size_t bytes, const std::function<void()> &enqueue)
{
    return format("%.1f", 100 * bytes / device_seconds(enqueue) / ceiling);
}

void axes_tables();
void compare_tables();
