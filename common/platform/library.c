#include "platform/library.h"

#include <dlfcn.h>
#include <string.h>

#include "platform/topology.h"

/* A library's own threads inherit the cores of the thread that loads it, so that thread is unpinned. */
static void load(Library *library) {
    topology_unpin();
    for (int i = 0; i < COUNT_OF(library->files) && library->files[i] && !library->handle; i++)
        library->handle = dlopen(library->files[i], RTLD_LAZY | RTLD_LOCAL);
    topology_repin();
}

void (*library_function(Library *library, const char *name, Error *error))(void) {
    if (!library->handle)
        load(library);
    if (!library->handle) {
        error_set(error, EXIT_CANNOT_RUN, "cannot load %s (%s); %s", library->title, library->files[0],
                  library->remedy);
        return NULL;
    }
    void *symbol = dlsym(library->handle, name);
    if (!symbol)
        error_set(error, EXIT_CANNOT_RUN, "this %s has no %s; %s", library->title, name, library->remedy);
    void (*function)(void);
    memcpy(&function, &symbol, sizeof function);
    return function;
}
