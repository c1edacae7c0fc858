/* What a checkpoint, whose shards are safetensors files, shares with safetensors. */
#ifndef ANYN_FORMATS_SAFETENSORS_H
#define ANYN_FORMATS_SAFETENSORS_H

#include "formats/file.h"

/* Adds the tensors in `source` to the file, and gives the size that the source should have. */
anyn_status safetensors_list(struct array_file *file, struct source *source, uint64_t *size);

anyn_status safetensors_check_size(struct source *source, uint64_t size);

#endif
