#include "harness/workspace.h"

#include <string.h>

#include "harness/plan.h"
#include "platform/control.h"
#include "platform/ranks.h"

enum { SLOTS = MAX_BUFFERS + 1, SCRATCH = MAX_BUFFERS, POISON = 0xff };

static int64_t slot_bytes(const Plan *plan, int slot) {
    return slot == SCRATCH ? plan->scratch_bytes : plan->buffers[slot].bytes;
}

static bool too_small(const Workspace *workspace, const Plan *plan, int slot) {
    return workspace->capacity[slot] < slot_bytes(plan, slot) + BUFFER_SLACK;
}

static bool same_input(const Workspace *workspace, const Job *job, const Plan *plan) {
    const Job *held = &workspace->job;
    for (int i = 0; i < MAX_BUFFERS; i++)
        if (plan->buffers[i].role != workspace->buffers[i].role ||
            (plan->buffers[i].role == BUFFER_INPUT && plan->buffers[i].bytes != workspace->buffers[i].bytes))
            return false;
    return held->benchmark == job->benchmark && held->precision == job->precision && held->dt == job->dt &&
           held->digest == job->digest && memcmp(held->size, job->size, sizeof job->size) == 0 &&
           memcmp(&workspace->layout, &plan->layout, sizeof plan->layout) == 0;
}

static void release_slot(Workspace *workspace, int slot) {
    device_free(workspace->device, workspace->memory[slot]);
    workspace->memory[slot] = NULL;
    workspace->capacity[slot] = 0;
}

/* Ranks on one host see the same free memory, and each counts on only its share. */
static int64_t free_share(const Device *device, const Job *job) {
    int64_t free_bytes = device_free_bytes(device);
    return job->ranks > 1 ? free_bytes / ranks_on_node(device->uuid).count : free_bytes;
}

static bool make_room(Workspace *workspace, const Job *job, const Plan *plan, Error *error) {
    int64_t missing = 0;
    for (int slot = 0; slot < SLOTS; slot++)
        if (too_small(workspace, plan, slot)) {
            release_slot(workspace, slot);
            missing += slot_bytes(plan, slot) + BUFFER_SLACK;
        }
    int64_t free_bytes = missing > 0 || job->ranks > 1 ? free_share(workspace->device, job) : 0;
    if (missing <= free_bytes)
        return true;
    for (int slot = 0; slot < SLOTS; slot++)
        free_bytes += workspace->capacity[slot];
    workspace_release(workspace);
    int64_t needed = plan_bytes(plan);
    return needed <= free_bytes ||
           fail(error, EXIT_CANNOT_RUN,
                "%s class %c needs %s (%ld bytes), and the %s has %s (%ld bytes) free", job->benchmark->title,
                job->class_name, bytes_text(needed).text, needed,
                workspace->device->backend == BACKEND_CUDA ? "GPU" : "host", bytes_text(free_bytes).text,
                free_bytes);
}

bool workspace_fit(Workspace *workspace, Job *job, const Plan *plan, Run *run, Error *error) {
    const Device *device = workspace->device;
    if (failed(error) || !make_room(workspace, job, plan, error))
        return false;
    workspace->holds_input = workspace->holds_input && same_input(workspace, job, plan);
    for (int slot = 0; slot < SLOTS; slot++) {
        if (workspace->memory[slot])
            continue;
        int64_t bytes = slot_bytes(plan, slot);
        char *memory = workspace->memory[slot] = device_allocate(device, bytes + BUFFER_SLACK, error);
        if (!memory)
            return false;
        workspace->capacity[slot] = bytes + BUFFER_SLACK;
        device_fill(device, memory + bytes, 0, BUFFER_SLACK, error);
        if (slot != SCRATCH && plan->buffers[slot].role == BUFFER_INPUT)
            workspace->holds_input = false;
    }
    *run = (Run){
        .job = job, .device = device, .plan = plan, .scratch = workspace->memory[SCRATCH], .error = error};
    memcpy(run->buffers, workspace->memory, sizeof run->buffers);
    return !failed(error);
}

void workspace_reset(Workspace *workspace, Run *run) {
    const Plan *plan = run->plan;
    bool used_up = false;
    for (int i = 0; i < MAX_BUFFERS; i++) {
        used_up |= plan->buffers[i].role == BUFFER_STATE;
        if (plan->buffers[i].role == BUFFER_OUTPUT)
            device_fill(run->device, run->buffers[i], POISON, plan->buffers[i].bytes, run->error);
    }
    if ((used_up || !workspace->holds_input) && device_wait(run->device, run->error)) {
        double start = wall_seconds();
        run->job->benchmark->generate(run);
        workspace->holds_input = device_wait(run->device, run->error);
        workspace->input_seconds = wall_seconds() - start;
        workspace->job = *run->job;
        workspace->layout = plan->layout;
        memcpy(workspace->buffers, plan->buffers, sizeof plan->buffers);
    }
    device_fill(run->device, run->scratch, POISON, plan->scratch_bytes, run->error);
}

void workspace_release(Workspace *workspace) {
    for (int slot = 0; slot < SLOTS; slot++)
        release_slot(workspace, slot);
    workspace->holds_input = false;
}
