/* For libraries that are built on anyn, so that their callers have one place to look for causes. */
#ifndef ANYN_MESSAGE_H
#define ANYN_MESSAGE_H

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Makes a copy of `text` this thread's anyn_message. Only the first 1,023 bytes are kept. */
void anyn_set_message(const char *text);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
