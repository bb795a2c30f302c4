# Tests, sanitizers and lint.

.PHONY: test test-programs sanitize lint lint-format lint-shell

# With fewer BENCHMARKS, the tests named after the others are left out.
left_out := $(filter-out $(call lower,$(BENCHMARKS)),$(call lower,$(patsubst %/problem.c,%,$(wildcard */problem.c))))
UNIT_SOURCES := $(filter-out $(foreach name,$(left_out),tests/unit/$(name).c tests/unit/$(name)_%),\
    $(wildcard tests/unit/*.c))
FAULT_SOURCES := $(patsubst %,tests/faults/%.c,plant $(call lower,$(BENCHMARKS)))
FAULTY_OBJECTS := $(OBJECTS) $(BUILD)/build_facts.o $(FAULT_SOURCES:%=$(BUILD)/%.o)
UNIT_OBJECTS := $(UNIT_SOURCES:%=$(BUILD)/%.o) $(filter-out %/commands/main.c.o,$(FAULTY_OBJECTS))

$(BUILD)/faulty: $(FAULTY_OBJECTS)
$(BUILD)/unit: $(UNIT_OBJECTS)
$(BUILD)/faulty $(BUILD)/unit:
	$(call announce,LINK,$@) $(LINK) -Wl,--wrap=run_variant,--wrap=plan_make $^ $(LIBRARIES) -o $@

-include $(patsubst %,$(BUILD)/%.d,$(UNIT_SOURCES) $(FAULT_SOURCES))

test-programs: $(PROGRAM) $(BUILD)/faulty $(BUILD)/unit

test: test-programs
	@BUILD=$(BUILD) MPI=$(MPI) tests/run.sh $(FILTER)

SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all
sanitize:
	@$(MAKE) --no-print-directory test CUDA=0 BUILD=$(BUILD)/sanitize BINDIR=$(BUILD)/sanitize \
	    CFLAGS='-O1 -g $(SANITIZERS)' CLINKFLAGS='$(SANITIZERS)'

FILES ?= $(shell find $(wildcard common tests scripts .ci) $(BENCHMARKS) -type f)
lint_c = $(filter %.c,$(FILES))
lint_shell = $(filter %.sh %.bash .ci/run,$(FILES))
lint_options = $(C_OPTIONS) $(INCLUDES) $(DEFINES) $(LISTS) \
    $(if $(filter 1,$(MPI)),$(patsubst -I%,-isystem %,$(filter -I%,$(shell $(MPICC) -show))))
STRICT := -Wall -Wextra -Wconversion -Werror -Wno-missing-field-initializers

lint: lint-format lint-shell $(addprefix lint/,$(lint_c) $(filter $(CUDA_SOURCES),$(filter %.cu,$(FILES))))

lint-format:
	@clang-format --dry-run -Werror $(filter %.c %.h %.cu %.cuh,$(FILES)) </dev/null

lint-shell:
	@$(if $(lint_shell),shellcheck -x $(lint_shell))

# A file is judged as it is compiled: for the host, for the vector widths, or both.
vectors = $(ISA_$1) -DVECTOR_BYTES=$1
strict_types = $(CC) $(lint_options) $(STRICT) $1 -fsyntax-only $*.c
tidy = clang-tidy --quiet $*.c -- $(lint_options) $1 -fno-caret-diagnostics

lint/%.c: | $(BUILD)/dependencies.stamp
	@$(if $(filter $*.c,$(SIMD_SOURCES)),,$(call strict_types,) && $(call tidy,))
	@$(if $(filter $*.c,$(VECTOR_SOURCES)),\
	    $(foreach width,$(VECTOR_WIDTHS),$(call strict_types,$(call vectors,$(width))) &&) \
	    $(call tidy,$(call vectors,$(lastword $(VECTOR_WIDTHS)))))

# clang-tidy cannot parse this toolkit's headers, so nvcc's front end and the host compiler judge CUDA files.
lint/%.cu: | $(BUILD)/dependencies.stamp
	@$(NVCC) -std=c++17 -arch=compute_90a $(INCLUDES) $(DEFINES) -Werror all-warnings --fdevice-syntax-only \
	    $(addprefix -Xcompiler=,$(STRICT)) -c $*.cu -o /dev/null
