/* The harness's own parts. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "harness/generator.h"
#include "harness/summary.h"
#include "harness/text.h"
#include "platform/allowance.h"
#include "unit.h"

TEST(the_generator_is_splitmix64) {
    EXPECT(draw(0, 0, 0) == UINT64_C(0xe220a8397b1dcdaf), "the first draw");
    EXPECT(draw(0, 0, 1) == UINT64_C(0x6e789e6aa1b965f4), "the second draw");
}

TEST(one_disturbed_sample_moves_neither_median_nor_spread) {
    const double samples[] = {10, 500, 9, 11, 10};
    EXPECT(median_of(samples, 5) == 10 && median_of(samples, 4) == 10.5, "median");
    EXPECT(fabs(spread_of(samples, 5) - 0.14826) < 1e-12, "spread %g", spread_of(samples, 5));
}

TEST(reals_may_have_fortran_exponents) {
    const char *end;
    EXPECT(read_real("1.5D-2,", &end) == 0.015 && *end == ',', "1.5D-2");
    EXPECT(read_real("2dt", &end) == 2 && *end == 'd', "a d that starts no exponent");
}

TEST(a_digest_depends_on_every_byte_and_their_order) {
    const char *const texts[] = {"abcdefgh12345678x", "12345678abcdefghx", "abcdefgh12345678y",
                                 "abcdefgh12345678"};
    for (int i = 0; i < COUNT_OF(texts); i++)
        for (int j = 0; j < i; j++)
            EXPECT(digest_bytes(0, texts[i], 17) != digest_bytes(0, texts[j], 17), "%s and %s", texts[i],
                   texts[j]);
    EXPECT(digest_bytes(0, texts[3], 16) != digest_bytes(0, texts[3], 17), "a trailing zero");
}

/* Makes files, given as "path=text", below a new folder, and returns the folder. */
static Short fake_root(const char *name, const char *const *files) {
    Short root = {""};
    append(root.text, sizeof root.text, "%s.root", temporary_file(name, "", 0));
    for (; *files; files++) {
        const char *text = strchr(*files, '=') + 1;
        char path[256] = "";
        append(path, sizeof path, "%s/%.*s", root.text, (int)(text - 1 - *files), *files);
        for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
            *slash = '\0';
            mkdir(path, 0700);
        }
        temporary_file(strstr(path, name), text, (int64_t)strlen(text));
    }
    return root;
}

TEST(the_tightest_control_group_limits_memory_and_processors) {
    Short root = fake_root(
        "second",
        (const char *const[]){
            "proc/meminfo=MemTotal: 9000 kB\nMemAvailable:   8000 kB\n", "proc/self/cgroup=0::/job/step\n",
            "sys/fs/cgroup/job/step/memory.max=max\n", "sys/fs/cgroup/job/step/cpu.max=max 100000\n",
            "sys/fs/cgroup/job/memory.max=5000\n", "sys/fs/cgroup/job/memory.current=3000\n",
            "sys/fs/cgroup/job/memory.stat=anon 2500\ninactive_file 400\nactive_file 100\n",
            "sys/fs/cgroup/job/cpu.max=250000 100000\n", NULL});
    EXPECT(allowance_memory_under(root.text) == 2500, "%ld bytes", allowance_memory_under(root.text));
    EXPECT(allowance_processors_under(root.text) == 2, "%ld processors",
           allowance_processors_under(root.text));

    root = fake_root("first", (const char *const[]){"proc/meminfo=MemAvailable: 8000 kB\n",
                                                    "proc/self/cgroup=5:memory:/hidden\n4:cpu,cpuacct:/\n",
                                                    "sys/fs/cgroup/memory/memory.limit_in_bytes=7000\n",
                                                    "sys/fs/cgroup/memory/memory.usage_in_bytes=1000\n",
                                                    "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us=-1\n", NULL});
    EXPECT(allowance_memory_under(root.text) == 6000, "%ld bytes", allowance_memory_under(root.text));
    EXPECT(allowance_processors_under(root.text) == INT64_MAX, "no quota");

    root = fake_root("none", (const char *const[]){"proc/meminfo=MemAvailable: 8000 kB\n", NULL});
    EXPECT(allowance_memory_under(root.text) == 8192000, "%ld bytes", allowance_memory_under(root.text));
}
