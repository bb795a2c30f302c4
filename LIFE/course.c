#include "course.h"

#include "platform/ranks.h"

Course life_course(const Job *job, Course course, int64_t passes_per_trade) {
    int64_t own_lines = course.transposed ? job->size[0] : life_rows(job).extent;
    course.length = job->size[course.transposed];
    course.words = course.form == FORM_PACKED ? 2 * words_across(course.length)
                                              : max64(course.words, 32 * divide_up(course.length, 32 * 32));
    int64_t margin = job->ranks > 1 ? course.depth : 0;
    course.halo = margin * min64(passes_per_trade, deepest_pass(job) / course.depth);
    course.lines = own_lines + 2 * course.halo;
    course.computed = (Part){margin, course.lines - 2 * margin};
    return course;
}

static int64_t board_bytes(const Course *course) {
    return round_up(course->lines * course->words * 4 + BUFFER_SLACK, 256);
}

int64_t life_course_bytes(const Course *course) {
    return 2 * board_bytes(course);
}

static void trade_halos(Run *run, const Course *course, uint32_t *board) {
    int ranks = run->job->ranks, above = (run->job->rank + ranks - 1) % ranks;
    int below = (run->job->rank + 1) % ranks;
    int64_t words = course->halo * course->words;
    uint32_t *end = board + course->lines * course->words;
    Message sends[] = {{above, board + words, 4 * words}, {below, end - 2 * words, 4 * words}};
    Message receives[] = {{below, end - words, 4 * words}, {above, board, 4 * words}};
    run_phase(run, "exchange");
    ranks_exchange(run->device, sends, 2, receives, 2, run->error);
    run_phase(run, "generations");
}

/* Returns the board that holds the result. `first` and `last`, unless NULL, stand in for the boards at the
 * two ends. */
static uint32_t *run_passes(Run *run, const Course *course, Pass *pass, const uint32_t *first,
                            uint32_t *last) {
    uint32_t *now = (uint32_t *)run->scratch, *next = now + board_bytes(course) / 4;
    run_phase(run, "generations");
    for (int64_t done = 0; done < course->generations && !failed(run->error); done += course->depth) {
        int64_t left = course->generations - done;
        if (course->halo && done % course->halo == 0)
            trade_halos(run, course, now);
        pass(run, first && !done ? first : now, last && left <= course->depth ? last : next,
             (Part){done, min64(left, course->depth)});
        uint32_t *old = now;
        now = next;
        next = old;
    }
    return now;
}

void life_run_course(Run *run, const Course *course, int buffer, Pass *pass) {
    Grid from = life_grid(run, buffer), to = life_grid(run, LIFE_OUTPUT);
    int64_t inside = course->halo * course->words;
    uint32_t *board = (uint32_t *)run->scratch;
    if (course->form != FORM_PACKED) {
        run_phase(run, "weave");
        life_weave(run, course, from, board + inside);
        board = run_passes(run, course, pass, NULL, NULL);
        run_phase(run, "unweave");
        life_unweave(run, course, to, board + inside);
    } else if (course->halo) {
        device_copy(run->device, board + inside, from.words, 8 * words_in(&from), run->error);
        board = run_passes(run, course, pass, NULL, NULL);
        device_copy(run->device, to.words, board + inside, 8 * words_in(&to), run->error);
    } else {
        run_passes(run, course, pass, (const uint32_t *)from.words, (uint32_t *)to.words);
    }
}
