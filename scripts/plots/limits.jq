# The roofline of each device whose limits are on record.

def is_bandwidth: .variant == "read" or .variant == "copy";

# The newest record of each limit.
def ceilings: map(select(.kind == "limit" and .rate)) | group_by(.variant) | map(sort_by(.date) | last);

# A job that loads no pipe, as a search, is placed by its own operations: only the memory's roof applies.
def placed:
  ((.demand.work | positive) // (.mops | positive) * 1e6 * .seconds) as $work
  | (.demand.bytes_read + .demand.bytes_written | positive) as $bytes
  | . + {intensity: ($work / $bytes), pace: ($work / .seconds)};

def roofline_figures:
  group_by([hardware, .threads])[]
  | [ceilings[] | . + {pace: ((.size | product) / .seconds)}] as $limits
  | ($limits | map(select(is_bandwidth)) | max_by(.pace) // empty) as $memory
  | [ jobs | whole | map(select(.ranks == 1) | placed) | group_by([problem, .variant])[]
      | [group_by(job)[] | group_by(.knobs) | map(current | last + centre(.pace)) | max_by(.value)] ] as $series
  | ($limits | map(select(is_bandwidth | not))) as $pipes
  | ($pipes | map(select(.variant | IN($series[][].demand.pipe))) | if . == [] then $pipes else . end | sort_by(.pace)) as $roofs
  | select($roofs != [])
  | { program: "roofline", name: [$memory.backend, "roofline"], section: "Limits",
      title: "Roofline", subtitle: ($memory | device_text),
      notes: [ "Letters are classes. Traffic and work are the least that each job needs; one that fits in cache can pass the slope.",
               whisker_note ],
      values: { bandwidth: $memory.pace, slope_name: "\($memory.variant) \($memory.rate.value | figure) \($memory.rate.unit)",
                roofs: [$roofs[].pace], roof_names: [$roofs[] | "\(.variant) \(.rate.value | figure(3)) \(.rate.unit)"],
                names: [$series[][0] | "\(problem_text) \(.variant)" | clip(30)], classes: [$series[][].class | select(. != "U") // ""] },
      tables: { points: [ foreach $series[] as $points (0; . + ($points | length);
                            (. - ($points | length)) as $before
                            | $points | to_entries | map([(.value | .intensity, .value, .low, .high), $before + .key + 1])) ] } };
