#include "jobs/shared/parcel.h"

#include "core/shared.h"

static size_t in_whole_words(size_t bytes)
{
    return divide_up(bytes, sizeof(uint64_t)) * sizeof(uint64_t);
}

static anyn_status pack(struct parcel *parcel, const void *data, size_t bytes)
{
    static const uint64_t padding;
    TRY(buffer_append(&parcel->contents, data, bytes));
    return buffer_append(&parcel->contents, &padding, in_whole_words(bytes) - bytes);
}

static const char *unpack(struct parcel *parcel, size_t bytes)
{
    const char *data = parcel->contents.data + parcel->at;
    parcel->at += in_whole_words(bytes);
    return data;
}

anyn_status parcel_field(struct parcel *parcel, void *field, size_t bytes)
{
    if (!parcel->is_unpacked)
        return pack(parcel, field, bytes);
    memcpy(field, unpack(parcel, bytes), bytes);
    return ANYN_OK;
}

anyn_status parcel_block(struct parcel *parcel, void *address_of_pointer, size_t bytes)
{
    void *block;
    memcpy(&block, address_of_pointer, sizeof block);
    uint64_t exists = block != NULL;
    TRY(parcel_field(parcel, &exists, sizeof exists));
    if (parcel->is_unpacked) {
        block = exists ? malloc(max_u64(bytes, 1)) : NULL;
        memcpy(address_of_pointer, &block, sizeof block);
    }
    if (!exists)
        return ANYN_OK;
    return block ? parcel_field(parcel, block, bytes) : out_of_memory();
}

anyn_status parcel_lent_text(struct parcel *parcel, const char **text)
{
    uint64_t bytes = *text ? strlen(*text) + 1 : 0;
    TRY(parcel_field(parcel, &bytes, sizeof bytes));
    if (!parcel->is_unpacked)
        return *text ? pack(parcel, *text, bytes) : ANYN_OK;
    *text = bytes != 0 ? unpack(parcel, bytes) : NULL;
    return ANYN_OK;
}

anyn_status parcel_text(struct parcel *parcel, char **text)
{
    const char *lent = *text;
    TRY(parcel_lent_text(parcel, &lent));
    if (!parcel->is_unpacked || !lent)
        return ANYN_OK;
    *text = strdup(lent);
    return *text ? ANYN_OK : out_of_memory();
}

anyn_status parcel_gather(struct parcel *parcel, struct team *team)
{
    TRY(team_gather(team, &parcel->contents));
    parcel->is_unpacked = true;
    parcel->at = team_is_led_here(team) ? 0 : parcel->contents.size;
    return ANYN_OK;
}
