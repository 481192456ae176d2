package main

import (
	"bytes"
	"fmt"
	"html"
	"math"
)

// point is a contender's place in the chart. Without an F1 it is drawn as a line.
type point struct {
	name               string
	ours               bool
	wordsPerSecond, f1 float64
}

// draw plots F1 against the logarithm of speed, as SVG.
func draw(points []point) []byte {
	const left, right, top, bottom = 50.0, 660.0, 20.0, 300.0
	const slowest, fastest, lowest, highest = 100.0, 200_000.0, 20.0, 80.0
	x := func(rate float64) float64 {
		return left + (right-left)*math.Log(rate/slowest)/math.Log(fastest/slowest)
	}
	y := func(f1 float64) float64 { return bottom - (bottom-top)*(f1-lowest)/(highest-lowest) }
	var svg bytes.Buffer
	add := func(format string, values ...any) { fmt.Fprintf(&svg, format+"\n", values...) }
	add(`<svg xmlns="http://www.w3.org/2000/svg" width="680" height="350" font-family="sans-serif" font-size="12" text-anchor="middle">`)
	add(`<rect width="680" height="350" fill="white"/>`)
	for f1 := lowest; f1 <= highest; f1 += 10 {
		add(`<path d="M%v %.0fH%v" stroke="#ddd"/><text x="%v" y="%.0f">%v</text>`, left, y(f1), right, left-14, y(f1)+4, f1)
	}
	for rate := slowest; rate <= fastest; rate *= 10 {
		add(`<path d="M%.0f %vv5" stroke="black"/><text x="%.0[1]f" y="%[3]v">%.0[4]f</text>`, x(rate), bottom, bottom+18, rate)
	}
	add(`<text x="355" y="340">Words a second on two cores</text><text transform="translate(16 160) rotate(-90)">F1 on people, places and organisations</text>`)
	for _, p := range points {
		colour, name, at := map[bool]string{true: "#2166ac", false: "#b35806"}[p.ours], html.EscapeString(p.name), x(p.wordsPerSecond)
		if p.f1 == 0 {
			add(`<path d="M%.0f %vV%v" stroke="%s" stroke-dasharray="4"/>`, at, top, bottom, colour)
			add(`<text transform="translate(%.0f %v) rotate(-90)" text-anchor="start" fill="%s">%s</text>`, at-5, bottom-55, colour, name)
			continue
		}
		add(`<g fill="%s"><circle cx="%.0f" cy="%.0f" r="5"/>`, colour, at, y(p.f1))
		add(`<text x="%.0f" y="%.0f" stroke="white" stroke-width="4" paint-order="stroke">%s: %.1f</text></g>`, max(at, left+100), y(p.f1)-10, name, p.f1)
	}
	add(`</svg>`)
	return svg.Bytes()
}
