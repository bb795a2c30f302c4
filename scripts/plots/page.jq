# The HTML page. Every text from a record passes through @html.

def most_rows: 500;

# `rows` are objects from headings to texts; one with `alarm: true` stands out. A heading that starts with
# ">" is for numbers, and one with "~" for text that may wrap. Empty columns are left out.
def table(rows):
  [rows] | select(length > 0) | . as $rows
  | [.[0] | keys_unsorted[] | select(. != "alarm" and (. as $heading | any($rows[]; (.[$heading] // "") != "")))] as $headings
  | def style: {">": " class=\"number\"", "~": " class=\"prose\""}[.[:1]] // "";
    "<div class=\"wide\"><table>",
    "<tr>\([$headings[] | "<th\(style)>\(ltrimstr(">") | ltrimstr("~") | @html)</th>"] | add)</tr>",
    ( .[:most_rows][] | . as $row
      | "<tr\(if .alarm then " class=\"alarm\"" else "" end)>\([$headings[] | "<td\(style)>\($row[.] // "" | @html)</td>"] | add)</tr>" ),
    "</table></div>",
    (select(length > most_rows) | "<p>Only the first \(most_rows) of \(length) rows are shown.</p>");

def maybe(text): if . == null then null else text end;

def conditions:
  [ (.[].telemetry | (.throttle[]? | "throttled: \(.)"), (select(.other_processes | positive) | "shared GPU")),
    (.[] | select(.verification != "successful").reason) ]
  | unique | phrase("; ") | clip(300);

def result_rows:
  jobs | map(select(.kind != "sweep" and .kind != "tune" and (.shortened | not)))
  | group_by([job, hardware, workers, .variant, .label, .knobs, .verification])[] | current
  | unit as $unit
  | (whole | if . == [] then null else {time: centre(.seconds), rate: (map(throughput($unit)) | median)} end) as $timed
  | . as $records | last
  | { Benchmark: problem_text, Class: (class_text | ltrimstr("class ")), Variant: .variant, "~Device": device_text,
      "~Label": (.label | clip(200)), "~Knobs set": (if .default == false then .knobs | knobs_text else null end),
      ">Time": ($timed.time.value | maybe(time_text)), ">Spread": ($timed.time | maybe(spread_text)),
      ">Rate": ($timed.rate | maybe("\(figure) \($unit.name)")),
      ">Of limit": (.limit | maybe("\(.share | percent) \(.name)")), ">Joules": (.telemetry.joules | maybe(figure(3))),
      ">Runs": ($records | length), Result: {successful: "verified", failed: "WRONG", skipped: "skipped"}[.verification],
      "~Notes": ($records | conditions), alarm: (.verification == "failed") };

def comparison_rows:
  .[] | { "~Configuration": .name, ">Old": (.old.seconds | maybe(time_text)), ">New": (.new.seconds | maybe(time_text)),
          ">Change": (.ratio | maybe(ratio_text)),
          ">Interval": (if .low and .high then "\(.low | ratio_text) to \(.high | ratio_text)" else null end),
          Verdict: .verdict, "~Notes": ([(.differences // [] | changes_text), .notes[]?] | phrase("; ")),
          alarm: (.verdict == "slower" or .verdict == "failed") };

def limit_rows:
  group_by([hardware, .threads])[] | ceilings[]
  | { "~Device": device_text, Limit: .variant, ">Measured": (.rate.value | figure), ">Peak": (.peak | maybe(figure)),
      Unit: .rate.unit, ">Of peak": (if .peak then .rate.value / .peak | percent else null end) };

def step_rows:
  .[] | .name as $name | .steps[]
  | { "~Configuration": $name, Date: .date, ">Before": (.before | time_text), ">After": (.after | time_text),
      ">Change": (.ratio | ratio_text), "~What changed": (.changes | changes_text) };

def machine_rows:
  map({ Host: .machine.host, "~CPU": .machine.cpu, "~GPU": .machine.gpu, Driver: .machine.driver, Version: .build.version,
        Commit: .build.commit, "~Compilers": (.build | [.cc, .cflags, .nvcc] | phrase(" ")) } | select(any(.[]; . != null)))
  | unique[];

def sweep_summary:
  . as $table
  | @html "<h3>\(sweep_title)</h3>",
    @html "<p>\(sweep_subtitle) · \(.cells | group_by(.state) | reverse | map("\(length) \(.[0].state)") | phrase)</p>",
    table( .cells | map(select(.state == "whole")) | sort_by(-.value)[:5][]
           | { Knobs: (.point | knobs_text), (">" + $table.unit.name): (.value | figure), ">Spread": spread_text,
               ">Over default": (if $table.default then "\(.value / $table.default.value | figure(3))x" else null end) } );

def image($data): @html "<img alt=\"\(.title). \(.subtitle)\" src=\"data:image/svg+xml;base64,\($data)\">";

# Besides the records it reads $figures with their $images, $comparisons, $histories and $style.
def page:
  def images($section): ($figures | keys[]) as $at | $figures[$at] | select(.section == $section) | image($images[$at]);
  [ {name: "Comparison", body: [table($comparisons | comparison_rows), images("Comparison")]},
    {name: "Results", body: [table(result_rows), images("Results")]},
    {name: "Limits", body: [table(limit_rows), images("Limits")]},
    {name: "Scaling", body: [images("Scaling")]},
    {name: "Sweeps", body: [[sweep_tables] | to_entries[] | .key as $sweep | (.value | sweep_summary), images($sweep)]},
    {name: "History", body: [table($histories | step_rows), images("History")]},
    {name: "Machines", body: [table(machine_rows)]}
    | select(.body != []) ] as $sections
  | "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">",
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">",
    "<title>Gridmark report</title>\n<style>\n\($style)</style>\n<h1>Gridmark report</h1>",
    @html "<p>\([(length | counted("record"; "records")), (map(.date | strings[:10]) | [min, max] | unique | phrase(" to "))] | phrase)</p>",
    "<nav>\([$sections[].name | "<a href=\"#\(ascii_downcase)\">\(.)</a>"] | phrase(" "))</nav>",
    ($sections[] | "<h2 id=\"\(.name | ascii_downcase)\">\(.name)</h2>", .body[]),
    "</html>";
