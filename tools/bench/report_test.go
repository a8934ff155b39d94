package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMedian(t *testing.T) {
	for reason, c := range map[string]struct {
		values []float64
		want   float64
	}{
		"one round is its own median":         {[]float64{7}, 7},
		"an outlier does not move it":         {[]float64{900, 1, 2}, 2},
		"an even count has two in the middle": {[]float64{4, 1, 900, 2}, 3},
	} {
		assert.InDelta(t, c.want, median(c.values), 0, reason)
	}
}

func TestFigureNeverHasAnExponent(t *testing.T) {
	for value, want := range map[float64]string{0: "0", 0.54321: "0.543", 17.44: "17.4", 99.96: "100", 18531.2: "18531"} {
		assert.Equal(t, want, figure(value))
	}
}
