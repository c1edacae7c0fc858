/* A model's folder stands for the checkpoint in it. */
#ifndef ANYN_FORMATS_CHECKPOINT_H
#define ANYN_FORMATS_CHECKPOINT_H

#include "anyn.h"

/* The file to read for `path`, to be freed: the checkpoint in a folder, or else the path itself. */
anyn_status checkpoint_resolve(const char *path, char **file);

#endif
