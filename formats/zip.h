/* A zip archive, read through minizip one member at a time. */
#ifndef ANYN_FORMATS_ZIP_H
#define ANYN_FORMATS_ZIP_H

#include "formats/source.h"

#include <minizip/unzip.h>

/* Start from zeros. It must not be moved. */
struct zip {
    struct source *source;
    uint64_t position;
    bool source_failed; /* and has left a better message than minizip's code would give */
    unzFile archive;
    uint64_t member_count;
    struct source member; /* the content of the member that was last entered */
};

struct zip_entry {
    char name[UINT16_MAX + 1];
    uint64_t size; /* as the directory claims */
    unz64_file_pos place;
};

/* Close the archive even if this fails. */
anyn_status zip_open(struct zip *zip, struct source *source);
void zip_close(struct zip *zip);

/* Describes the first entry, or the one after that last described or entered. */
anyn_status zip_next_entry(struct zip *zip, bool first, struct zip_entry *entry);

anyn_status zip_enter(struct zip *zip, const unz64_file_pos *place);

/* Verifies the checksum of a member that has been read to its end. */
anyn_status zip_leave(struct zip *zip);

#endif
