# The dependency graph from the sources to the program.

PROGRAM := $(BINDIR)/gridmark

FOLDERS := $(wildcard common/*) $(BENCHMARKS)
C_SOURCES := $(wildcard $(FOLDERS:%=%/*.c))
SIMD_SOURCES := $(filter %_simd.c,$(C_SOURCES))
# A C file that defines a portable kernel is compiled by nvcc as well, and a span kernel for each vector width.
VECTOR_SOURCES := $(SIMD_SOURCES) $(shell grep -lE '^SPAN_KERNEL[^a-zA-Z_]' $(C_SOURCES))
CUDA_SOURCES := $(if $(filter 1,$(CUDA)),$(wildcard $(FOLDERS:%=%/*.cu)) \
    $(shell grep -lE '^(SPAN_)?KERNEL[^a-zA-Z_]' $(C_SOURCES)))

OBJECTS := $(CUDA_SOURCES:%=$(BUILD)/%.cuda.o) \
    $(foreach width,$(VECTOR_WIDTHS),$(VECTOR_SOURCES:%=$(BUILD)/%.$(width).o)) \
    $(patsubst %,$(BUILD)/%.o,$(filter-out $(SIMD_SOURCES),$(C_SOURCES)))

LISTS := -DBENCHMARK_LIST='$(foreach name,$(call lower,$(BENCHMARKS)),BENCHMARK($(name)))' \
    -DCOMMAND_LIST='$(foreach name,$(COMMANDS),COMMAND($(name)))'
COMPILE := $(COMPILER) $(C_OPTIONS) $(INCLUDES) $(DEFINES) $(CFLAGS)
COMPILE_CUDA := $(NVCC) -x cu $(NVCC_OPTIONS) $(INCLUDES) $(DEFINES)
LINK := $(COMPILER) -fopenmp $(CLINKFLAGS)
COMMIT := $(if $(wildcard .git),$(shell git describe --always --dirty --abbrev=12 2>/dev/null),$(strip $(file <config/commit)))

# A file that holds some settings, and is written only when they change; what uses them depends on it.
define stamp
ifneq ($$(strip $$(file <$(BUILD)/$1.stamp)),$$(strip $1 $2))
$$(shell mkdir -p $(BUILD))
$$(file >$(BUILD)/$1.stamp,$$(strip $1 $2))
endif
$(BUILD)/$1.stamp: ;
endef
$(eval $(call stamp,c,$$(COMPILE) $$(shell $$(COMPILER) --version)))
$(eval $(call stamp,cuda,$$(COMPILE_CUDA) $$(if $$(CUDA_SOURCES),$$(shell $$(NVCC) --version))))
$(eval $(call stamp,lists,$$(LISTS)))
$(eval $(call stamp,link,$$(LINK) $$(LIBRARIES) $$(VERSION) $$(COMMIT) $$(OBJECTS)))

# V=1 shows the commands.
announce = $(if $(V),,@echo '  $1 $2';) mkdir -p $(@D);

$(BUILD)/dependencies.stamp: $(BUILD)/c.stamp
	@CC='$(COMPILER) $(C_INC) $(CLINKFLAGS)' C_LIB='$(C_LIB)' scripts/deps.sh jansson hwloc
	@mkdir -p $(@D) && touch $@

LIST_USERS := $(addprefix $(BUILD)/,common/harness/job.c.o common/commands/main.c.o tests/faults/plant.c.o)
$(LIST_USERS): $(BUILD)/lists.stamp
$(LIST_USERS): COMPILE += $(LISTS)

$(BUILD)/%.c.o: %.c $(BUILD)/c.stamp | $(BUILD)/dependencies.stamp
	$(call announce,CC  ,$<) $(COMPILE) -MMD -MP -c $< -o $@

define simd_rule
$(BUILD)/%.c.$1.o: %.c $(BUILD)/c.stamp | $(BUILD)/dependencies.stamp
	$$(call announce,CC  ,$$< for $1-byte vectors) $$(COMPILE) $(ISA_$1) -DVECTOR_BYTES=$1 -MMD -MP -c $$< -o $$@
endef
$(foreach width,$(VECTOR_WIDTHS),$(eval $(call simd_rule,$(width))))

$(BUILD)/%.cuda.o: % $(BUILD)/cuda.stamp | $(BUILD)/dependencies.stamp
	$(call announce,NVCC,$<) $(COMPILE_CUDA) -MMD -MP -c $< -o $@

$(BUILD)/build_facts.o: scripts/build-facts.sh $(OBJECTS) $(BUILD)/link.stamp
	@scripts/build-facts.sh '$(VERSION)' '$(COMMIT)' '$(COMPILER)' '$(subst ','\'',$(CFLAGS))' \
	    '$(if $(CUDA_SOURCES),$(NVCC))' '$(if $(CUDA_SOURCES),$(CUDA_ARCH))' | $(COMPILER) -x c -c - -o $@

$(PROGRAM): $(OBJECTS) $(BUILD)/build_facts.o
	$(call announce,LINK,$@) $(LINK) $^ $(LIBRARIES) -o $@

-include $(OBJECTS:.o=.d)
