# New time over old for each pair. $rows: the ratio, its interval, the verdict's place in `tints`.
array tints[4] = [0xd55e00, 0x0072b2, 0x333333, 0x999999] # slower or failed, faster, same, undecided

left = 36 + letter * names_longest; right = 36 + letter * verdicts_longest; top = head; bottom = foot + 60
width = larger(width, left + right + 360)
height = top + bottom + 26 * (names_count + 1)
x_name = 'new time / old time (slower to the right)'
eval frame

reach = larger(farthest, 1 + larger(2 * threshold, 0.02)) ** 1.1
set xrange [-log(reach):log(reach)]
set yrange [names_count + 1:0]
unit_step = 10. ** floor(log10(reach - 1))
step = reach < 1.5 ? (reach - 1 < 2 * unit_step ? unit_step / 2 : reach - 1 < 5 * unit_step ? unit_step : 2 * unit_step) : 0
ratio_at(i) = step > 0 ? 1 + i * step : reach < 3 ? 1.25 ** i : reach < 20 ? 2. ** i : 10. ** i
set xtics (); set for [i = -4:4] xtics add (sprintf('%.3g', ratio_at(i)) log(ratio_at(i)))
unset ytics
set border 1
set grid xtics linestyle 100
set object rectangle from -log(1 + threshold), graph 0 to log(1 + threshold), graph 1 behind \
    fillcolor rgb '#eeeeee' fillstyle solid noborder
set arrow from 0, graph 0 to 0, graph 1 nohead linecolor rgb faint
set for [i = 1:names_count] label names[i] at graph 0, first i right offset -1, 0 textcolor rgb ink

plot $rows using (log($1)):($0 + 1):(log($2)):(log($3)):(tints[$4]) with xerrorbars \
         linecolor rgb variable linewidth 2 pointtype 7 pointsize 0.8, \
     '' using (log(reach) * 0.999):($0 + 1):(verdicts[$0 + 1]):(tints[$4]) with labels left offset 1.5, 0 textcolor rgb variable
