# shellcheck shell=bash
# gridmark run: the report, the records, the exit codes, and where threads run.

test_report_has_npbs_lines() {
    exits 0 gridmark run sp
    grep -qP 'Verification\s+=\s+SUCCESSFUL' out
    grep -qP 'Mop/s total\s+=\s+[0-9.]+$' out
    grep -qP 'Time in seconds =\s+[0-9.]+$' out
    equal "$(sed -n '/Benchmark Completed/,/Compile date/p' out | cut -c1-18 | tr '\n' '|')" \
        " SP Benchmark Comp| Class           =| Size            =| Iterations      =| Time in seconds =| Total threads   =| Avail threads   =| Mop/s total     =| Mop/s/thread    =| Operation type  =| Verification    =| Version         =| Compile date    =|"
    holds out " Size            =             12x  12x  12"
}
