#include "platform/allowance.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* The number at the start of the line that starts with `key`, after `skip` others; -1 if there is none. */
static int64_t read_number(const char *folder, const char *name, const char *key, int skip) {
    char path[PATH_MAX + 64], line[256];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    int64_t number = -1;
    while (file && fgets(line, sizeof line, file)) {
        if (strncmp(line, key, strlen(key)) != 0)
            continue;
        char *start = line + strlen(key), *end = start;
        for (int i = 0; i <= skip; i++)
            number = strtoll(start = end, &end, 10);
        number = end == start ? -1 : number;
        break;
    }
    if (file)
        fclose(file);
    return number;
}

/* The file cache counts as used, but gives way. */
static int64_t memory_room(const char *group, bool unified) {
    int64_t limit = read_number(group, unified ? "memory.max" : "memory.limit_in_bytes", "", 0);
    int64_t used = read_number(group, unified ? "memory.current" : "memory.usage_in_bytes", "", 0);
    int64_t cache =
        read_number(group, "memory.stat", unified ? "inactive_file " : "total_inactive_file ", 0) +
        read_number(group, "memory.stat", unified ? "active_file " : "total_active_file ", 0);
    return limit < 0 ? INT64_MAX : max64(limit - max64(used - max64(cache, 0), 0), 0);
}

static int64_t processor_room(const char *group, bool unified) {
    int64_t quota = read_number(group, unified ? "cpu.max" : "cpu.cfs_quota_us", "", 0);
    int64_t period = read_number(group, unified ? "cpu.max" : "cpu.cfs_period_us", "", unified);
    return quota <= 0 || period <= 0 ? INT64_MAX : max64(quota / period, 1);
}

/* The least room in the process's groups and all their ancestors, in either version of the hierarchy. */
static int64_t least_room(const char *root, int64_t (*room)(const char *group, bool unified)) {
    char line[PATH_MAX / 2], group[PATH_MAX];
    snprintf(group, sizeof group, "%s/proc/self/cgroup", root);
    FILE *file = fopen(group, "re");
    int64_t least = INT64_MAX;
    while (file && fgets(line, sizeof line, file)) {
        char *path = line;
        strsep(&path, ":");
        const char *controllers = strsep(&path, ":");
        if (!path)
            continue;
        path[strcspn(path, "\n")] = '\0';
        for (char *cut = path + strlen(path); cut; cut = strrchr(path, '/')) {
            *cut = '\0';
            snprintf(group, sizeof group, "%s/sys/fs/cgroup/%s%s", root, controllers, path);
            least = min64(least, room(group, !*controllers));
        }
    }
    if (file)
        fclose(file);
    return least;
}

int64_t allowance_memory_under(const char *root) {
    int64_t available = read_number(root, "proc/meminfo", "MemAvailable:", 0);
    return min64(available < 0 ? INT64_MAX : available * 1024, least_room(root, memory_room));
}

int64_t allowance_processors_under(const char *root) {
    return least_room(root, processor_room);
}

int64_t allowance_memory(void) {
    int64_t room = allowance_memory_under("");
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur < INT64_MAX) {
        int64_t mapped = read_number("/proc/self", "statm", "", 0) * sysconf(_SC_PAGESIZE);
        room = min64(room, max64((int64_t)limit.rlim_cur - mapped, 0));
    }
    return room;
}

int64_t allowance_processors(void) {
    return allowance_processors_under("");
}
