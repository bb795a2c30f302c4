# Which compilers there are, and with which flags and libraries they build.

-include config/make.def

upper = $(shell echo '$1' | tr a-z A-Z)
lower = $(shell echo '$1' | tr A-Z a-z)

# NPB reads make.def from a benchmark's folder, so its relative BINDIR starts one level down.
ifeq ($(origin BINDIR),file)
BINDIR := $(patsubst $(CURDIR)/%,%,$(abspath $(if $(filter /%,$(BINDIR)),,config/)$(BINDIR)))
endif
BINDIR ?= bin
BUILD ?= build

# One goal builds on every core; several run in the order typed.
JOBS ?= $(shell nproc)
ifeq ($(MAKELEVEL)$(word 2,$(MAKECMDGOALS)),0)
MAKEFLAGS += -j$(JOBS)
endif

CFLAGS ?= -O3
MPI ?= 0
MPICC ?= mpicc
COMPILER := $(if $(filter 1,$(MPI)),$(MPICC),$(CC))
NVCC ?= $(or $(shell command -v nvcc),$(wildcard $(or $(CUDA_HOME),/usr/local/cuda)/bin/nvcc))
CUDA ?= $(if $(NVCC),1,0)

INCLUDES := -Icommon $(C_INC) -isystem .deps/include
DEFINES := -D_GNU_SOURCE -DHAVE_CUDA=$(CUDA) -DHAVE_MPI=$(MPI)
LIBRARIES := $(C_LIB) -L.deps/lib -ljansson -lhwloc -lm -ldl -lpthread

# ISO C turns contraction into fused multiply-adds off. No code here reads errno after a square root.
C_OPTIONS := -std=c11 -fopenmp -ffp-contract=fast -fno-math-errno -Wall -Wno-psabi -Wno-format-truncation

VECTOR_WIDTHS := 16 $(if $(filter x86_64-%,$(shell $(COMPILER) -dumpmachine)),32 64)
ISA_32 := -mavx2 -mfma -mbmi -mbmi2
ISA_64 := $(ISA_32) -mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512

ifeq ($(CUDA),1)
# By default, the GPUs in this machine. Without any, Ampere and Hopper, and PTX that runs on all others.
ifndef CUDA_ARCH
CUDA_ARCH := $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | \
    grep -E '^[0-9]+\.[0-9]$$' | tr -d . | sort -u)
CUDA_ARCH := $(or $(CUDA_ARCH),80 90 ptx75)
endif
comma := ,
architectures := $(patsubst 90,90a,$(patsubst sm_%,%,$(subst $(comma), ,$(CUDA_ARCH))))
GENCODE := $(foreach arch,$(filter-out ptx%,$(architectures)),-gencode=arch=compute_$(arch),code=sm_$(arch)) \
    $(foreach arch,$(filter ptx%,$(architectures)),-gencode=arch=compute_$(arch:ptx%=%),code=compute_$(arch:ptx%=%))
NVCCFLAGS ?= -O3
NVCC_OPTIONS := -std=c++17 -Xfatbin=-compress-all $(GENCODE) $(NVCCFLAGS)

# nvcc knows where its own headers and libraries are, in every layout of the toolkit.
toolkit := $(subst ",,$(shell $(NVCC) --dryrun -x cu /dev/null 2>&1 | sed -n 's/^.. \(INCLUDES\|LIBRARIES\)=//p'))
toolkit_libraries := $(filter-out %/stubs,$(filter -L%,$(toolkit)))
INCLUDES += $(patsubst -I%,-isystem %,$(filter -I%,$(toolkit)))
DEFINES += -DBUILD_CUDA_ARCH='"$(CUDA_ARCH)"'
LIBRARIES += $(toolkit_libraries) $(toolkit_libraries:-L%=-Wl,-rpath,%) -lcudart_static -lstdc++ -lrt
endif
