/* Checking of CUDA runtime calls. */
#pragma once

#include <cuda_runtime_api.h>

#include "platform/device.h"

BEGIN_C

/* True if `status` is success; otherwise sets the error, naming `action` and the cause. */
bool cuda_succeeded(cudaError_t status, const char *action, Error *error);

#define CUDA_OK(call, error) cuda_succeeded((call), #call, (error))

static inline cudaStream_t stream_of(const Device *device) {
    return (cudaStream_t)device->stream;
}

END_C
