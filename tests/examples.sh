# shellcheck shell=bash
# Made-up records and NPB logs, for the tests of the commands that read them.

# made_up SECONDS COUNT [CHANGES]: that many processes, whose times lie within 0.5% of SECONDS. CHANGES is a jq
# filter for each record, in which $i counts from 0.
made_up() {
    jq -nc --argjson seconds "$1" --argjson count "$2" --arg id "$RANDOM$RANDOM" '
        range($count) as $i | {schema: 1, run: "\($id)-\($i)", benchmark: "sp", class: "A", size: [64, 64, 64],
            steps: 400, backend: "cuda", variant: "tuned", verification: "successful",
            seconds: ($seconds * (1 + 0.005 * [0, 1, -1, 0.4, -0.4][$i % 5]))} |
        .mops = 1000 / .seconds | '"${3:-.}"
}

# npb_run NAME CLASS SECONDS MOPS VERIFICATION [LINE]: one run's output. LINE stands among the results.
npb_run() {
    cat <<END

 NAS Parallel Benchmarks (NPB3.4-OMP) - $1 Benchmark

 Size:   64x  64x  64
 Verification Successful

 $1 Benchmark Completed.
 Class           =                        $2
 Size            =             64x  64x  64
 Iterations      =                      400
 Time in seconds =                     $3
${6:- Total threads   =                        4}
 Mop/s total     =                  $4
 Operation type  =           floating point
 Verification    =               $5
 Version         =                    3.4.2

 Compile options:
    FFLAGS       = -O3
END
}

# rows FILTER: the filter's values for the JSON lines in ./out, joined by blanks.
rows() {
    jq -r "$1" out | paste -sd ' '
}
