package stats

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// An Interval is a range of plausible values.
type Interval struct {
	Lo float64 `json:"lo"`
	Hi float64 `json:"hi"`
}

// Wilson returns the 95% score interval for a pass rate (Wilson, 1927). With no trials it is [0, 1].
func Wilson(passed, trials int) Interval {
	if trials == 0 {
		return Interval{0, 1}
	}
	z := distuv.UnitNormal.Quantile(0.975)
	k, n := float64(passed), float64(trials)
	centre := (k + z*z/2) / (n + z*z)
	half := z * math.Sqrt(k*(n-k)/n+z*z/4) / (n + z*z)
	interval := Interval{centre - half, centre + half}
	if passed == 0 {
		interval.Lo = 0
	}
	if passed == trials {
		interval.Hi = 1
	}
	return interval
}

// TInterval returns Student's interval for a mean difference, with the given probability in each tail,
// cut to [-1, 1]. Values with no spread have none: a zero width would pass for certainty.
func TInterval(values []float64, tail float64) (interval Interval, ok bool) {
	const roundingError = 1e-12
	if len(values) < 2 || floats.Max(values)-floats.Min(values) < roundingError {
		return Interval{}, false
	}
	n := float64(len(values))
	mean, deviation := stat.MeanStdDev(values, nil)
	half := tQuantile(n-1, 1-tail) * deviation / math.Sqrt(n)
	return Interval{max(mean-half, -1), min(mean+half, 1)}, true
}

// tQuantiles holds those that have been worked out. One is slow to find, and a forecast asks for the same few thousands of times.
var tQuantiles sync.Map

func tQuantile(degrees, p float64) float64 {
	quantile, known := tQuantiles.Load([2]float64{degrees, p})
	if !known {
		quantile = distuv.StudentsT{Sigma: 1, Nu: degrees}.Quantile(p)
		tQuantiles.Store([2]float64{degrees, p}, quantile)
	}
	return quantile.(float64)
}

// Indicator returns 1 if the condition holds, and otherwise 0.
func Indicator(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
