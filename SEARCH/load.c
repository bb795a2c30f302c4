/* The user's text and patterns. */
#include "problem.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "platform/allowance.h"

enum { FIRST_MAPPING = 1 << 20 };

static Patterns *gather_patterns(const Sources *sources, Error *error) {
    if (sources->pattern_count == 0)
        error_set(error, EXIT_USAGE, "SEARCH needs something to look for: add --pattern or --pattern-file");
    if (sources->pattern_count > MOST_PATTERNS)
        error_set(error, EXIT_USAGE, "%d patterns are too many; the limit is %d", sources->pattern_count,
                  MOST_PATTERNS);
    int64_t bytes = (int64_t)sizeof(Patterns) + BUFFER_SLACK;
    for (int index = 0; index < sources->pattern_count; index++) {
        int64_t length = sources->patterns[index].length;
        if (length == 0)
            error_set(error, EXIT_USAGE, "pattern %d of %d is empty", index + 1, sources->pattern_count);
        bytes += length;
    }
    Patterns *patterns = failed(error) ? NULL : host_allocate(bytes, "the patterns", error);
    for (int index = 0; patterns && index < sources->pattern_count; index++) {
        Bytes pattern = sources->patterns[index];
        memcpy((char *)(patterns + 1) + patterns->starts[index], pattern.bytes, (size_t)pattern.length);
        patterns->starts[++patterns->count] = patterns->starts[index] + pattern.length;
        patterns->longest = max64(patterns->longest, pattern.length);
    }
    return patterns;
}

static bool keep_mapping(UserInput *input, void *mapping, int64_t bytes) {
    if (mapping == MAP_FAILED)
        return false;
    input->text = mapping;
    input->mapped_bytes = bytes;
    return true;
}

/* Doubles the text's memory, up to `most` bytes. */
static bool grow(UserInput *input, int64_t most) {
    int64_t bytes = min64(max64(2 * input->mapped_bytes, FIRST_MAPPING), most);
    void *mapping =
        input->text ? mremap(input->text, (size_t)input->mapped_bytes, (size_t)bytes, MREMAP_MAYMOVE)
                    : mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return keep_mapping(input, mapping, bytes);
}

/* A pipe's text is held twice, here and in the buffer that is searched, so it gets half the host's memory. */
static int64_t read_stream(int file, const char *path, int64_t room, UserInput *input, Error *error) {
    int64_t most = min64(room, allowance_memory() / 2), length = 0;
    ssize_t got = 1;
    while (got > 0 && length <= most && (length < input->mapped_bytes || grow(input, most + 1))) {
        got = read(file, input->text + length, (size_t)(input->mapped_bytes - length));
        length += got;
    }
    if (got < 0)
        error_set(error, EXIT_USAGE, "cannot read %s: %s", path, strerror(errno));
    if (got > 0)
        error_set(error, EXIT_CANNOT_RUN, "%s does not fit: there is room for only its first %s", path,
                  bytes_text(length).text);
    return length;
}

/* A regular file is mapped, so that the only copy is the one that is searched. */
static int64_t read_text(int file, const char *path, int64_t room, UserInput *input, Error *error) {
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) || lseek(file, 0, SEEK_CUR) != 0)
        return read_stream(file, path, room, input, error);
    int64_t length = status.st_size;
    if (length > room)
        error_set(error, EXIT_CANNOT_RUN, "%s does not fit: it has %s, and %s are free", path,
                  bytes_text(length).text, bytes_text(room).text);
    else if (!keep_mapping(input, mmap(NULL, (size_t)length, PROT_READ, MAP_PRIVATE, file, 0), length))
        return read_stream(file, path, room, input, error);
    return length;
}

static bool load_text(Job *job, const Sources *sources, UserInput *input, Error *error) {
    const char *path = sources->files[0];
    if (sources->size_given)
        return fail(error, EXIT_USAGE, "--size does not go with --input: SEARCH reads the whole of %s", path);
    bool standard = strcmp(path, "-") == 0;
    int file = standard ? STDIN_FILENO : open(path, O_RDONLY);
    if (file < 0)
        return fail(error, EXIT_USAGE, "cannot read %s: %s", path, strerror(errno));
    job->size[0] = read_text(file, standard ? "standard input" : path, sources->memory_bytes, input, error);
    if (!standard)
        close(file);
    return !failed(error);
}

bool search_load(Job *job, const Sources *sources, Error *error) {
    UserInput *input = host_allocate(sizeof *input, "the input", error);
    if (input)
        input->patterns = gather_patterns(sources, error);
    if (!input || !input->patterns || (sources->file_count && !load_text(job, sources, input, error))) {
        search_unload(input);
        return false;
    }
    job->input = input;
    job->steps = search_sizes(job).passes;
    job->digest = digest_bytes(0, input->patterns, patterns_size(input->patterns));
    if (input->text)
        job->digest = digest_bytes(job->digest, input->text, job->size[0]);
    return true;
}

void search_unload(void *loaded) {
    UserInput *input = loaded;
    if (!input)
        return;
    if (input->text)
        munmap(input->text, (size_t)input->mapped_bytes);
    free(input->patterns);
    free(input);
}
