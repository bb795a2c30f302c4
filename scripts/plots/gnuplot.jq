# Turns figures into the opening lines of gnuplot programs.
#
# A figure has a `program` in this folder, a `name` in parts, a `title`, `subtitle` and `notes`, `values`
# (numbers, texts, or lists of one kind) and `tables` (lists of data sets, which are lists of rows).

# Gnuplot expands nothing between single quotes. Its SVG writer passes "&#" through, so an invisible word
# joiner parts the two.
def literal:
  if type == "string" then
    explode | map(if . < 32 or (. >= 127 and . < 160) or . == 65534 or . == 65535 then 32 else . end) | implode
    | split("&#") | join("&\u2060#") | "'\(split("'") | join("'.\"'\".'"))'"
  elif type == "number" and (isnan or isinfinite | not) then tostring | if test("^-?[0-9]{10,}$") then . + ".0" else . end
  else "NaN" end;

# An array cannot be empty, so a list `names` comes with its length `names_count` and its longest text's, `names_longest`.
def assignment($name):
  if type != "array" then "\($name) = \(literal)"
  else "\($name)_count = \(length); \($name)_longest = \([0, (.[] | strings | length)] | max)",
       "array \($name)[\([length, 1] | max)] = [\([.[0] // "", .[1:][] | literal] | join(", "))]" end;

def data_block($name):
  "$\($name) << END", (map(map(map(numbers // "NaN" | tostring) | join(" ")) | join("\n")) | join("\n\n\n")), "END";

# Long notes go on over several lines.
def wrap(width):
  reduce (clip(4 * width) | split(" ")[] | clip(width)) as $word ([];
    if length > 0 and (last | length) + 1 + ($word | length) <= width then .[length - 1] += " " + $word else . + [$word] end)
  | .[];

def preamble:
  [ ( {file: .name, heading: (.title | clip(96)), subheading: (.subtitle // "" | clip(130)), notes: [.notes[] | values | wrap(130)]}
      + .values | to_entries[] | .key as $name | .value | assignment($name) ),
    (.tables | to_entries[] | .key as $name | .value | data_block($name)) ]
  | join("\n");

# Gives each figure a file name of its own that is safe anywhere.
def named:
  foreach .[] as $figure ({counts: {}};
    .name = ($figure.name | phrase("-") | [explode[:120][] | if [.] | implode | test("^[A-Za-z0-9_-]$") then . else 95 end] | implode | ltrimstr("-"))
    | .counts[.name | ascii_downcase] += 1;
    $figure + {name: ([.name, (.counts[.name | ascii_downcase] | select(. > 1))] | phrase("."))});

def for_gnuplot: named | {name, program, section, title, subtitle, preamble: preamble};
