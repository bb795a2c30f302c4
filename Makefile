# `make help` lists the targets. config/make.def, if there is one, sets compilers and flags.

VERSION := 0.1.0
BENCHMARKS := SP LIFE MM SEARCH
COMMANDS := run list sweep tune map compare history export topo limits survey

.DEFAULT_GOAL := $(if $(CLASS),run,all)
.SUFFIXES:
.DELETE_ON_ERROR:

include config/toolchain.mk
include config/build.mk
include tests/checks.mk

class := $(call upper,$(or $(CLASS),S))
benches := $(call lower,$(or $(BENCH),$(BENCHMARKS)))
RESULTS ?= results
TUNING := $(RESULTS)/tuning.jsonl
RUN = $(PROGRAM) run $(benches) --class $(class) $(if $(wildcard $(TUNING)),--tuned $(TUNING)) $(ARGS)
SELECTION = $(RESULTS) $(if $(CLASS),--class $(class)) $(addprefix --bench ,$(call lower,$(BENCH)))
export GRIDMARK = $(abspath $(PROGRAM))

.PHONY: all run suite sweep tune plot report baseline compare install dist clean help
.PHONY: $(BENCHMARKS) $(call lower,$(BENCHMARKS))

all: $(PROGRAM)

run: $(PROGRAM) | $(RESULTS)
	@$(RUN) --record $(RESULTS)/runs.jsonl

sweep: $(PROGRAM) | $(RESULTS)
	@for bench in $(benches); do \
	    scripts/sweep.sh $$bench --class $(class) $(ARGS) --record $(RESULTS)/sweeps.jsonl \
	        --output $(RESULTS)/plots || exit; \
	done

tune: $(PROGRAM) | $(RESULTS)
	@$(PROGRAM) tune $(benches) --class $(class) $(ARGS) --output $(TUNING)

plot: $(PROGRAM)
	@scripts/plot.sh $(SELECTION) --output $(RESULTS)/plots

report: $(PROGRAM)
	@scripts/report.sh $(SELECTION) --output $(RESULTS)/report.html

baseline compare: $(PROGRAM)
	@scripts/baseline.sh $(@:baseline=save) $(RESULTS)/baseline/$(class) $(RUN)

$(RESULTS):
	mkdir -p $@

# As in NPB, `make sp CLASS=A` only builds bin/sp.A.x. The program reads its own name.
$(call lower,$(BENCHMARKS)): %: $(BINDIR)/%.$(class).x
$(foreach name,$(BENCHMARKS),$(eval $(name): $(call lower,$(name))))

$(BINDIR)/%.x: $(PROGRAM)
	@$(PROGRAM) list $(basename $*) --class $(subst .,,$(suffix $*)) --backend cpu >/dev/null
	ln -f $< $@

SUITE ?= config/suite.def
suite: $(PROGRAM)
	@targets=$$(scripts/suite.sh $(SUITE) $(BINDIR) $(BENCHMARKS)) && $(MAKE) --no-print-directory all $$targets

PREFIX ?= /usr/local
SHARE = $(DESTDIR)$(PREFIX)/share
install: $(PROGRAM)
	install -D $(PROGRAM) "$(DESTDIR)$(PREFIX)/bin/gridmark"
	install -D -t "$(SHARE)/gridmark/scripts" scripts/*.sh
	cp -R scripts/plots "$(SHARE)/gridmark/scripts"
	install -D -m 644 docs/gridmark.1 "$(SHARE)/man/man1/gridmark.1"
	install -D -m 644 scripts/completion.bash "$(SHARE)/bash-completion/completions/gridmark"
	install -D -m 644 -t "$(SHARE)/doc/gridmark" README.md CHANGELOG.md LICENSE NOTICE
	cp -R docs "$(SHARE)/doc/gridmark"

dist:
	git archive --prefix=gridmark-$(VERSION)/ --output=gridmark-$(VERSION).tar.gz HEAD

clean:
	rm -rf $(BUILD) $(PROGRAM) $(foreach name,$(call lower,$(BENCHMARKS)),$(BINDIR)/$(name).?.x)

define HELP
make CLASS=A          build, run and verify every benchmark, and append records under $(RESULTS)/
make                  build $(PROGRAM)
make sp CLASS=A       only build $(BINDIR)/sp.A.x, as in NPB; likewise the other benchmarks
make suite            build what $(SUITE) lists
make sweep            sweep the launch shapes and plot them
make tune             find the best knobs; `make CLASS=...` then uses them
make plot, report     draw the records as pictures, or as one HTML page
make baseline         measure, to compare with later
make compare          measure again and find regressions; THRESHOLD= and TIME_CAP= adjust it
make test, lint       run the tests; check format and types
make sanitize         run the tests under ASan and UBSan
make install          install under PREFIX=$(PREFIX), and DESTDIR if it is set
make dist, clean      pack the sources; remove what was built

The targets that measure or draw take CLASS= and BENCH=, and those that measure ARGS= for more options.
CUDA=0, CUDA_ARCH=, MPI=1 and compilers are described in config/make.def.template.
endef
help:
	@: $(info $(HELP))
