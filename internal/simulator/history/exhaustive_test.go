package history_test

import (
	"flag"
	"maps"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ekscfn/ekscfn/internal/simulator/history"
	"github.com/ekscfn/ekscfn/internal/simulator/history/oracle"
)

var (
	slice  = flag.Int("one-in", 24, "play about one in `n` of the faults and continuations; 1 leaves none out")
	faults = flag.Int("faults-one-in", 3, "play about one in `n` of the faults that are left, under each of the three readings")
	only   = flag.String("history", "", "play only the history of this `name`, and show every AWS call")
	shown  = flag.Int("shown", 3, "show the transcripts of `n` kinds of failure in each family")
	limit  = flag.Int("max-failures", 100, "give up on a family after `n` failures")
)

func TestMain(m *testing.M) {
	debug.SetGCPercent(400) // Histories make much garbage and keep little.
	os.Exit(m.Run())
}

func TestEveryHistory(t *testing.T) {
	var (
		mu         sync.Mutex
		played     int
		exceptions = map[oracle.Exception]int{}
	)
	t.Cleanup(func() {
		t.Logf("played %d histories", played)
		for _, exception := range slices.Sorted(maps.Keys(exceptions)) {
			t.Logf("%7d with an exception: %s", exceptions[exception], exception)
		}
		if played == 0 {
			t.Errorf("there is no history %q", *only)
		}
	})
	for _, family := range underEveryReading() {
		if *only != "" && !strings.HasPrefix(*only, family.Name+"/") {
			continue
		}
		t.Run(family.Name, func(t *testing.T) {
			t.Parallel()
			started := time.Now()
			report := history.Explorer{
				NewProvider: newProvider, OneIn: *slice, FaultsOneIn: *faults, Harmless: harmless(), MaxFailures: *limit, Only: *only,
			}.Explore(t.Context(), family)
			t.Logf("%d histories in %.0f s, of which %d failed\n%s", report.Played, time.Since(started).Seconds(), len(report.Failures), report.Transcript)
			reportFailures(t, report.Failures)

			mu.Lock()
			defer mu.Unlock()
			played += report.Played
			for exception, count := range report.Exceptions {
				exceptions[exception] += count
			}
		})
	}
}

// reportFailures shows the transcript of the first failure of each kind.
func reportFailures(t *testing.T, failures []history.Failure) {
	t.Helper()
	var kinds []string
	byKind := map[string][]history.Failure{}
	for _, failure := range failures {
		kind := kindOf(failure)
		if byKind[kind] = append(byKind[kind], failure); len(byKind[kind]) == 1 {
			kinds = append(kinds, kind)
		}
	}
	for i, kind := range kinds {
		first := byKind[kind][0]
		if i >= *shown {
			first.Transcript = ""
		}
		t.Errorf("%d like this: %s\n%s  go test ./internal/simulator/history -run EveryHistory -v -history '%s'",
			len(byKind[kind]), first.Violations[0], first.Transcript, first.History)
	}
}

var (
	generatedID = regexp.MustCompile(`-[0-9a-fA-F]{12,}`)
	faultKind   = regexp.MustCompile(`\+[a-z-]+`)
)

// kindOf is the same for failures that probably have the same cause.
func kindOf(failure history.Failure) string {
	kind := generatedID.ReplaceAllString(failure.Violations[0].String(), "")
	if rule := failure.Violations[0].Rule; rule == history.BusyIsNotFailed {
		kind = string(rule)
	}
	return kind + faultKind.FindString(failure.History)
}
