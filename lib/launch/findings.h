#ifndef ANYN_LAUNCH_FINDINGS_H
#define ANYN_LAUNCH_FINDINGS_H

#include "launch/target.h"

/* Adds to the verdict all that is wrong with a launch, or unwise. */
void find_faults(anyn_verdict *verdict, const anyn_launch *launch, const anyn_limits *limits);

#endif
