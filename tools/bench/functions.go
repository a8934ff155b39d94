package main

import (
	"context"
	"os"

	"github.com/ekscfn/ekscfn/internal/simulator"
)

// A metric is a row of the comparison.
type metric string

const (
	coldOnEvent      metric = "Cold start and first onEvent, ms"
	coldPoll         metric = "Cold start and first poll, ms"
	warmOnEvent      metric = "Warm onEvent, ms"
	warmPoll         metric = "Warm poll, ms"
	onEventMemory    metric = "Peak memory of onEvent, MB"
	isCompleteMemory metric = "Peak memory of isComplete, MB"
	onEventCalls     metric = "AWS calls per warm onEvent"
	pollCalls        metric = "AWS calls per warm poll"
)

// A provider is the commands that run two functions, and what was measured of them.
type provider struct {
	onEvent, isComplete []string
	samples             map[metric][]float64
}

func (p *provider) record(m metric, value float64) {
	p.samples[m] = append(p.samples[m], value)
}

// compareFunctions lets ekscfn's two functions and the CDK's take turns, so
// that other load on the machine affects both alike.
func compareFunctions(ctx context.Context, rounds uint) (table, error) {
	const nodeRuntime = "cdk/build/test/node-runtime.js"
	ours := &provider{[]string{"bin/onevent"}, []string{"bin/iscomplete"}, map[metric][]float64{}}
	theirs := &provider{[]string{"node", nodeRuntime, "onEvent"}, []string{"node", nodeRuntime, "isComplete"}, map[metric][]float64{}}
	for range rounds {
		for _, p := range []*provider{ours, theirs} {
			if err := p.round(ctx); err != nil {
				return nil, err
			}
		}
	}

	t := table{{"", "ekscfn", "The CDK's handler", "Ratio"}}
	for _, m := range []metric{coldOnEvent, coldPoll, warmOnEvent, warmPoll, onEventMemory, isCompleteMemory} {
		a, b := median(ours.samples[m]), median(theirs.samples[m])
		t = append(t, []string{string(m), figure(a), figure(b), figure(b/a) + "×"})
	}
	for _, m := range []metric{onEventCalls, pollCalls} {
		t = append(t, []string{string(m), figure(median(ours.samples[m])), figure(median(theirs.samples[m])), ""})
	}
	return t, nil
}

// round takes new processes through the life of a cluster in a new account.
func (p *provider) round(ctx context.Context) error {
	folder, err := os.MkdirTemp("", "ekscfn-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)

	aws := simulator.New(simulator.Options{UnknownStackStatus: "UPDATE_IN_PROGRESS"})
	server, env, err := serveAccount(aws, folder)
	if err != nil {
		return err
	}
	defer server.Close()

	d := deployment{provider: p, aws: aws, onEvent: newFunction(ctx, p.onEvent, env), isComplete: newFunction(ctx, p.isComplete, env)}
	defer d.onEvent.stop()
	defer d.isComplete.stop()
	return d.run()
}
