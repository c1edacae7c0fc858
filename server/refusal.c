#include "server/refusal.h"

const struct refusal_form refusal_forms[REFUSALS] = {
    [BAD_REQUEST] = {400, "bad_request", "a parameter or the form is wrong or missing"},
    [NO_TOKEN] = {401, "no_token", "the token is wrong or missing"},
    [FORBIDDEN] = {403, "forbidden", "the request is for another host, or from another site"},
    [NOT_FOUND] = {404, "not_found", "there is no such path, or no such job"},
    [WRONG_METHOD] = {405, "wrong_method", "the path takes another method"},
    [UPLOAD_LIMIT] = {413, "upload_limit", "the upload is past --max-upload, or is too many files"},
    [BAD_INPUT] = {422, "bad_input", "the command would refuse it too"},
    [DECODER_FAILED] = {422, "decoder_failed", "a file's decoder crashed"},
    [DECODED_LIMIT] = {422, "decoded_limit",
                       "the files, decoded and worked on, take more than --max-decoded"},
    [REPLY_LIMIT] = {422, "reply_limit", "the answer is longer than --max-reply"},
    [TIME_LIMIT] = {422, "time_limit", "the job takes longer than --max-time"},
    [NO_GPU] = {422, "no_gpu", "the GPU that was asked for cannot be used"},
    [QUEUE_FULL] = {429, "queue_full", "the job is long, and --max-queue others are waiting"},
    [BUSY] = {503, "busy", "--max-connections are open, or the job waited for --max-time"},
    [NO_ROOM] = {503, "no_room", "memory, the disk or --max-disk has run out"},
    [GPU_FAILED] = {503, "gpu_failed", "the GPU has failed"},
    [CANCELLED] = {503, "cancelled", "the server is stopping, or the client hung up"},
};

enum refusal refusal_for(anyn_status status)
{
    switch (status) {
    case ANYN_OK: return ACCEPTED;
    case ANYN_NO_MEMORY: return NO_ROOM;
    case ANYN_NO_GPU: return NO_GPU;
    case ANYN_GPU_FAILED: return GPU_FAILED;
    case ANYN_CANCELLED: return CANCELLED;
    default: return BAD_INPUT;
    }
}
