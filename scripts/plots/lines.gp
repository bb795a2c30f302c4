# Throughput against a knob, the problem's size, or threads. $points has a data set for each line:
# x, throughput, its low and high ends, whether the job was shortened.

left = 96; top = head + (axis eq 'sizes' ? 16 : 0); bottom = foot + 60
right = names_longest > 0 ? 72 + letter * larger(names_longest, strlen(key_title) - 4) : 30
height = top + bottom + 340
if (axis eq 'names') { width = larger(width, left + right + ticks_count * letter * (ticks_longest + 1)) }
x_name = across; y_name = unit
eval frame

stats $points using 1 name 'X' nooutput
stats $points using 2 name 'Y' nooutput
set grid ytics linestyle 100
set yrange [0:*]
set offsets 0, 0, 0.04 * Y_max, 0
if (names_longest > 0) {
    set key at screen 1 - (right - 10.) / width, graph 1 left top Left reverse samplen 2 spacing 1.2 title key_title left
}

if (axis eq 'names') {
    set xrange [0.5:ticks_count + 0.5]
    set xtics (); set for [i = 1:ticks_count] xtics add (plain(ticks[i]) i)
}
if (axis eq 'sizes') {
    set logscale x; set logscale x2
    set xrange [X_min / 2:X_max * 2]; set x2range [X_min / 2:X_max * 2]
    set format x '%.0s%c'
    unset mxtics
    if (X_max < 100 * X_min) { set for [i = 0:15] for [step in '1 2 5'] xtics add (step * 10. ** i) }
    if (ticks_count > 0) {
        set x2tics (); set x2tics scale 0; set for [i = 1:ticks_count] x2tics add (plain(ticks[i]) tick_at[i])
        set grid x2tics ytics linestyle 100
    }
    if (Y_max > 50 * Y_min) { set yrange [*:*]; unset offsets; set logscale y; set format y '%g' }
}
FIRST_max = NaN
if (axis eq 'threads') {
    set xrange [0:X_max * 1.04]
    stats $points using 4 name 'HIGH' nooutput
    set yrange [0:larger(Y_max * 1.3, HIGH_max)]
    set xtics 2 ** ceil(log(larger(X_max / 16., 1)) / log(2))
    stats $points index 0 every ::0::0 using ($2 / $1) name 'FIRST' nooutput
}

plot for [i = 1:names_count] $points index i - 1 using 1:($5 > 0 ? NaN : $2):3:4 with yerrorbars \
         linecolor rgb colour(i) pointtype 0 pointsize 0, \
     for [i = 1:names_count] $points index i - 1 using 1:($5 > 0 ? NaN : $2) with linespoints \
         linecolor rgb colour(i) linewidth 2 pointtype symbol(i) pointsize 0.7 title names[i], \
     $points using 1:($5 > 0 ? $2 : NaN) with points linecolor rgb '#999999' pointtype 6, \
     FIRST_max * x linecolor rgb '#999999' dashtype 2 title (axis eq 'threads' ? 'ideal' : '')
