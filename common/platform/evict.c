#include "platform/kernel.h"

#include "platform/backend.h"

/* Reading leaves clean lines; after a flush by writing, the timed run would pay for the write-back. The
 * words are zero, which the compiler cannot know. */
SPAN_KERNEL(evict_cache, EvictArgs) {
    uint64_t seen = 0;
    FOR_SPAN(word, span) {
        seen |= args->words[word];
    }
    if (seen)
        args->words[span.first] = 0;
}
