package main

import (
	"bytes"
	"fmt"
)

// line is a score at each share of the training data.
type line struct {
	name   string
	scores []float64
}

// draw plots two lines as SVG, each point with its value.
func draw(percents []int, lines []line) []byte {
	const left, right, top, bottom, highest = 50.0, 490.0, 20.0, 260.0, 50.0
	x := func(percent int) float64 { return left + (right-left)*float64(percent)/100 }
	y := func(score float64) float64 { return bottom - (bottom-top)*score/highest }
	var svg bytes.Buffer
	add := func(format string, values ...any) { fmt.Fprintf(&svg, format+"\n", values...) }
	add(`<svg xmlns="http://www.w3.org/2000/svg" width="520" height="310" font-family="sans-serif" font-size="12" text-anchor="middle">`)
	add(`<rect width="520" height="310" fill="white"/>`)
	for score := 0.0; score <= highest; score += 10 {
		add(`<path d="M%v %vH%v" stroke="#ddd"/><text x="%v" y="%v">%v</text>`, left, y(score), right, left-14, y(score)+4, score)
	}
	for _, percent := range percents {
		add(`<text x="%v" y="%v">%d%%</text>`, x(percent), bottom+18, percent)
	}
	add(`<text x="270" y="300">Share of WNUT17 train</text><text transform="translate(16 140) rotate(-90)">F1 on WNUT17 test</text>`)
	for i, l := range lines {
		colour, points := []string{"#b35806", "#2166ac"}[i], ""
		for at, score := range l.scores {
			labelShift := -8.0
			if score < lines[1-i].scores[at] {
				labelShift = 16
			}
			points += fmt.Sprintf("%.0f,%.0f ", x(percents[at]), y(score))
			add(`<g fill="%s"><circle cx="%.0f" cy="%.0f" r="3"/><text x="%.0[2]f" y="%.0[4]f">%.1[5]f</text></g>`, colour, x(percents[at]), y(score), y(score)+labelShift, score)
		}
		add(`<polyline points="%s" fill="none" stroke="%s" stroke-width="2"/>`, points, colour)
		add(`<text x="400" y="%d" fill="%s">%s</text>`, 228+18*i, colour, l.name)
	}
	add(`</svg>`)
	return svg.Bytes()
}
