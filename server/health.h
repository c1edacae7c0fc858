/* Keeping the GPU warm, and knowing whether it still works. After some errors a CUDA context fails
 * every call, and only a new process cures that. */
#ifndef ANYN_SERVER_HEALTH_H
#define ANYN_SERVER_HEALTH_H

#include "jobs/shared/json.h"

/* Warms the CPU's threads and the device: for ANYN_AUTO, gpu:0 if there is one. Only a GPU that was
 * asked for must work. */
anyn_status health_start(int device);

/* From now on, a job's GPU is among those that are checked. It may be any device. */
anyn_status health_watch(int device);

/* Gives each of them a sum to do, and lists how they did. Returns whether all are well, within two
 * seconds. */
bool health_check(struct json *json);

#endif
