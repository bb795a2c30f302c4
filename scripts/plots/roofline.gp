# Jobs under the device's ceilings. $points has a data set for each variant: operations a byte,
# operations a second with its low and high ends, and the point's place in `classes`.

left = 96; right = names_count > 0 ? 72 + letter * names_longest : 30; top = head; bottom = foot + 60
height = top + bottom + 420
x_name = 'operations a byte'; y_name = 'operations a second'
eval frame

highest = roofs[roofs_count]; ridge = highest / bandwidth
x_low = roofs[1] / bandwidth / 100; x_high = highest / bandwidth * 100; y_low = x_low * bandwidth
if (names_count > 0) {
    stats $points using 1 name 'X' nooutput
    stats $points using 2 name 'Y' nooutput
    x_low = smaller(x_low, X_min / 3); x_high = larger(x_high, X_max * 3)
    y_low = smaller(x_low * bandwidth, Y_min / 3); highest = larger(highest, Y_max)
}
y_high = highest * 2.5
set logscale xy
set samples 400
set style line 1 linecolor rgb faint linewidth 1.5
set xrange [x_low:x_high]
set yrange [y_low:y_high]
set format x '%g'
set format y '%.0s%c'
set grid xtics ytics linestyle 100
set key at screen 1 - (right - 10.) / width, graph 1 left top Left reverse samplen 1 spacing 1.2

decade_x = (width - left - right) / log10(x_high / x_low); decade_y = (height - top - bottom) / log10(y_high / y_low)
set label slope_name at 1.6 * x_low, 1.6 * x_low * bandwidth rotate by atan2(decade_y, decade_x) * 180 / pi \
    offset -0.5, 0.7 font small textcolor rgb faint

# A roof's name stands at its right end, moved left while the roof below is too near.
shift = 0
do for [i = 1:roofs_count] {
    shift = i > 1 && decade_y * log10(roofs[i] / roofs[larger(i - 1, 1)]) < 16 ? shift + 24 : 0
    set arrow from roofs[i] / bandwidth, roofs[i] to x_high, roofs[i] nohead linestyle 1
    set label roof_names[i] at x_high, roofs[i] right offset -shift, 0.6 font small textcolor rgb faint
}

if (names_count == 0) {
    plot bandwidth * smaller(x, ridge) linestyle 1
} else {
    plot bandwidth * smaller(x, ridge) linestyle 1, \
         for [i = 1:names_count] $points index i - 1 using 1:2:3:4 with yerrorbars linecolor rgb colour(i) pointtype 0, \
         for [i = 1:names_count] $points index i - 1 using 1:2 with points \
             linecolor rgb colour(i) pointtype symbol(i) pointsize 0.8 title names[i], \
         for [i = 1:names_count] $points index i - 1 using 1:2:(classes[$5]) with labels left offset 0.8, -0.1 \
             font small textcolor rgb colour(i)
}
