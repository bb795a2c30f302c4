# One configuration's time, process by process. $points: time, its level, whether the answer was wrong.

left = 84; right = 70; top = head + 16; bottom = foot + 60
height = top + bottom + 280
x_name = 'processes, in order of date (UTC)'; y_name = unit
eval frame

stats $points using 1 name 'Y' nooutput
margin = larger(0.15 * (Y_max - Y_min), 0.05 * Y_max)
floor_y = larger(Y_min - margin, 0)
set xrange [0.5:tick_at[ticks_count] + 0.5]
set yrange [floor_y:Y_max + margin]
set xtics (); set xtics font small
set for [i = 1:ticks_count] xtics add (plain(ticks[i]) tick_at[i])
set grid ytics linestyle 100
do for [i = 1:steps_count] {
    set arrow from steps[i], graph 0 to steps[i], graph 1 nohead linecolor rgb faint dashtype 2
    set label sprintf('step %d', i) at steps[i], graph 1 center offset 0, 0.7 font small textcolor rgb faint
}

plot $points using ($0 + 1):2:(0.5):(0) with boxxyerror fillstyle empty linecolor rgb colour(2) linewidth 2, \
     '' using ($0 + 1):1 with points linecolor rgb colour(1) pointtype 7 pointsize (tick_at[ticks_count] > 100 ? 0.4 : 0.8), \
     '' using ($3 > 0 ? $0 + 1 : NaN):(floor_y):('wrong') with labels left rotate by 90 offset 0, 0.3 font small textcolor rgb alarm
