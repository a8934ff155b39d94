package main

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// A table is rows of cells, of which the first is the heading.
type table [][]string

// String returns Markdown, with every column but the first aligned to the right.
func (t table) String() string {
	rule := append([]string{"---"}, slices.Repeat([]string{"---:"}, len(t[0])-1)...)
	var markdown strings.Builder
	for _, row := range slices.Concat(t[:1], table{rule}, t[1:]) {
		fmt.Fprintf(&markdown, "| %s |\n", strings.Join(row, " | "))
	}
	return markdown.String()
}

// figure rounds to three digits or a whole number, as more would be noise.
func figure(value float64) string {
	if value >= 99.95 {
		return fmt.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%.3g", value)
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func milliseconds(d time.Duration) float64 {
	return float64(d) / float64(time.Millisecond)
}
