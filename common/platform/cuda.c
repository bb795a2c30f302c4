/* The CUDA back end: one stream on one GPU, with every call checked. */
#include "platform/backend.h"

#if HAVE_CUDA

#include <nvtx3/nvToolsExt.h>
#include <string.h>

#include "platform/cuda_check.h"

enum { SPAN_BLOCK = 256 };

bool cuda_succeeded(cudaError_t status, const char *action, Error *error) {
    if (status == cudaSuccess)
        return true;
    cudaGetLastError();
    return fail(error, EXIT_CANNOT_RUN, "%.*s failed on the GPU: %s", (int)strcspn(action, "("), action,
                cudaGetErrorString(status));
}

static bool cuda_open(Device *device, Error *error) {
    static cudaStream_t streams[MOST_GPUS];
    cudaStream_t *stream = &streams[device->index];
    if (!CUDA_OK(cudaSetDevice(device->index), error))
        return false;
    struct cudaFuncAttributes probe;
    cudaError_t status = cudaFuncGetAttributes(&probe, evict_cache.cuda());
    if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction ||
        status == cudaErrorUnsupportedPtxVersion)
        return fail(
            error, EXIT_CANNOT_RUN,
            "this program was built for GPU architecture %s, but the %s is %d; rebuild with CUDA_ARCH=%d",
            BUILD_CUDA_ARCH, device->name, device->capability, device->capability);
    if (!cuda_succeeded(status, "loading the kernels", error) ||
        (!*stream && !CUDA_OK(cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking), error)))
        return false;
    device->architecture = probe.ptxVersion;
    device->stream = *stream;
    return true;
}

static int64_t cuda_free_bytes(const Device *device) {
    (void)device;
    size_t free_bytes = 0, total = 0;
    return cudaMemGetInfo(&free_bytes, &total) == cudaSuccess ? (int64_t)free_bytes : 0;
}

static void *cuda_allocate(const Device *device, int64_t bytes, Error *error) {
    void *memory = NULL;
    cudaError_t status = cudaMalloc(&memory, (size_t)bytes);
    if (status == cudaErrorMemoryAllocation)
        error_set(error, EXIT_CANNOT_RUN, "cannot allocate %s on the %s, where %s is free",
                  bytes_text(bytes).text, device->name, bytes_text(cuda_free_bytes(device)).text);
    return cuda_succeeded(status, "cudaMalloc", error) ? memory : NULL;
}

static void cuda_release(void *memory) {
    cudaFree(memory);
}

static bool cuda_fill(const Device *device, void *memory, int byte, int64_t bytes, Error *error) {
    return CUDA_OK(cudaMemsetAsync(memory, byte, (size_t)bytes, stream_of(device)), error);
}

static bool cuda_copy(const Device *device, void *to, const void *from, int64_t bytes, Error *error) {
    return CUDA_OK(cudaMemcpyAsync(to, from, (size_t)bytes, cudaMemcpyDefault, stream_of(device)), error);
}

static bool cuda_wait(const Device *device, Error *error) {
    return cuda_succeeded(cudaStreamSynchronize(stream_of(device)), "a kernel", error) &&
           cuda_succeeded(cudaGetLastError(), "a launch", error);
}

static const void *function_of(const Launch *launch) {
    return launch->kernel ? launch->kernel->cuda() : launch->function;
}

static bool cuda_check(const Device *device, Launch *launch, Error *error) {
    const void *function = function_of(launch);
    int threads = (int)volume(launch->block);
    struct cudaFuncAttributes facts;
    if (!CUDA_OK(cudaFuncGetAttributes(&facts, function), error))
        return false;
    launch->registers = facts.numRegs;
    launch->static_shared_bytes = (int64_t)facts.sharedSizeBytes;
    if (threads > facts.maxThreadsPerBlock)
        return fail(error, EXIT_USAGE,
                    "a block of %d threads is too large for %s, which takes %d at %d registers each", threads,
                    launch->name, facts.maxThreadsPerBlock, facts.numRegs);
    int64_t shared = launch->shared_bytes + launch->static_shared_bytes;
    if (shared > device->shared_per_block)
        return fail(error, EXIT_CANNOT_RUN, "%s needs %ld bytes of shared memory a block, and the %s has %ld",
                    launch->name, shared, device->name, device->shared_per_block);
    if (launch->shared_bytes > facts.maxDynamicSharedSizeBytes &&
        !CUDA_OK(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                      (int)launch->shared_bytes),
                 error))
        return false;
    return CUDA_OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&launch->blocks_per_unit, function, threads,
                                                                 (size_t)launch->shared_bytes),
                   error);
}

static dim3 dim_of(Shape shape) {
    return (dim3){(unsigned)shape.x, (unsigned)shape.y, (unsigned)shape.z};
}

static void cuda_launch(const Device *device, const Launch *launch, const void *args, Shape offset,
                        Error *error) {
    cudaLaunchAttribute attributes[3];
    unsigned count = 0;
    if (launch->cluster > 1)
        attributes[count++] = (cudaLaunchAttribute){.id = cudaLaunchAttributeClusterDimension,
                                                    .val.clusterDim = {(unsigned)launch->cluster, 1, 1}};
    if (launch->overlap && device->architecture >= 90)
        attributes[count++] = (cudaLaunchAttribute){.id = cudaLaunchAttributeProgrammaticStreamSerialization,
                                                    .val.programmaticStreamSerializationAllowed = 1};
    if (launch->cooperative)
        attributes[count++] =
            (cudaLaunchAttribute){.id = cudaLaunchAttributeCooperative, .val.cooperative = 1};
    cudaLaunchConfig_t config = {dim_of(launch->grid),
                                 dim_of(launch->block),
                                 (size_t)launch->shared_bytes,
                                 stream_of(device),
                                 attributes,
                                 count};
    void *parameters[] = {(void *)args, &offset};
    cuda_succeeded(cudaLaunchKernelExC(&config, function_of(launch), parameters), launch->name, error);
}

static void cuda_span(const Device *device, const Kernel *kernel, Isa isa, const void *args, int64_t tasks,
                      Error *error) {
    (void)isa;
    int64_t resident = (int64_t)device->units * device->threads_per_unit / SPAN_BLOCK;
    Shape grid = {min64(divide_up(tasks, SPAN_BLOCK), resident), 1, 1};
    void *parameters[] = {(void *)args, &tasks};
    cuda_succeeded(cudaLaunchKernel(kernel->cuda(), dim_of(grid), (dim3){SPAN_BLOCK, 1, 1}, parameters, 0,
                                    stream_of(device)),
                   kernel->name, error);
}

static void cuda_mark(const Device *device, Mark *mark, Error *error) {
    if (mark->event || CUDA_OK(cudaEventCreate((cudaEvent_t *)&mark->event), error))
        CUDA_OK(cudaEventRecord(mark->event, stream_of(device)), error);
}

static double cuda_elapsed(const Mark *from, const Mark *to, Error *error) {
    float milliseconds = 0;
    if (cuda_succeeded(cudaEventSynchronize(to->event), "a kernel", error))
        CUDA_OK(cudaEventElapsedTime(&milliseconds, from->event, to->event), error);
    return 1e-3 * milliseconds;
}

const BackendOps cuda_backend = {cuda_open,   cuda_free_bytes, cuda_allocate, cuda_release,
                                 cuda_fill,   cuda_copy,       cuda_wait,     cuda_check,
                                 cuda_launch, cuda_span,       cuda_mark,     cuda_elapsed};

void graph_begin(const Device *device, Error *error) {
    if (!failed(error))
        CUDA_OK(cudaStreamBeginCapture(stream_of(device), cudaStreamCaptureModeRelaxed), error);
}

void *graph_end(const Device *device, Error *error) {
    cudaGraph_t captured = NULL;
    cudaGraphExec_t graph = NULL;
    if (CUDA_OK(cudaStreamEndCapture(stream_of(device), &captured), error) && !failed(error) &&
        CUDA_OK(cudaGraphInstantiateWithFlags(&graph, captured, 0), error))
        CUDA_OK(cudaGraphUpload(graph, stream_of(device)), error);
    if (captured)
        cudaGraphDestroy(captured);
    return graph;
}

void graph_replay(const Device *device, void *graph, Error *error) {
    if (!failed(error))
        CUDA_OK(cudaGraphLaunch(graph, stream_of(device)), error);
}

void graph_release(void *graph) {
    if (graph)
        cudaGraphExecDestroy(graph);
}

void profiler_range(const char *name) {
    static bool open;
    if (open)
        nvtxRangePop();
    if (name)
        nvtxRangePushA(name);
    open = name != NULL;
}

#endif
