# In a benchmark's folder, `make CLASS=A` builds that benchmark, as in NPB, and other targets apply to it.

name := $(notdir $(CURDIR))

.PHONY: default $(MAKECMDGOALS)
default $(MAKECMDGOALS):
	@$(MAKE) --no-print-directory -C .. $(@:default=$(name)) BENCH=$(name)
