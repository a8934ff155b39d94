package simulate

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/internal/simulator/stack"
	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/validation"
)

// Step is one thing that happened for a request. One of its other fields is set.
type Step struct {
	At time.Time
	// Activity is work that the request gave EKS, as far as it has got.
	Activity *simulator.Activity
	// Tags are the changes to the template's tags that one call made.
	Tags []simulator.Change
	// Native is what CloudFormation did to a dependent of a cluster.
	Native string
	// Remark is a warning of the provider's, or an assumption of the simulation's.
	Remark string

	index int // The Activity's, in the simulator.
}

// Steps returns what a request did, in order.
func (e *environment) Steps(request *stack.Request) []Step {
	steps := e.journal.steps[request.Event.RequestID]
	for _, step := range steps {
		if step.Activity != nil {
			*step.Activity, _ = e.Account.Activity(step.index) // It may have finished since.
		}
	}
	return steps
}

// journal records what happens in the account, by the request that is being handled.
type journal struct {
	account    *simulator.Simulator
	steps      map[string][]Step
	request    string
	activities int // How many have been recorded.
}

func newJournal(account *simulator.Simulator) *journal {
	return &journal{account: account, steps: map[string][]Step{}}
}

// open records one invocation under its request.
func (j *journal) open(event cfn.Event) (finish func()) {
	j.request = event.RequestID
	return func() {
		for _, call := range j.account.TakeCalls() {
			if tags := templateTags(call.Retagged); len(tags) > 0 {
				j.add(Step{Tags: tags})
			}
		}
		for ; ; j.activities++ {
			activity, started := j.account.Activity(j.activities)
			if !started {
				return
			}
			j.add(Step{Activity: &activity, index: j.activities})
		}
	}
}

func templateTags(changes []simulator.Change) (kept []simulator.Change) {
	for _, change := range changes {
		if !validation.IsReservedTag(change.Setting) {
			kept = append(kept, change)
		}
	}
	return kept
}

func (j *journal) add(step Step) {
	step.At = j.account.Now()
	j.steps[j.request] = append(j.steps[j.request], step)
}

func (j *journal) remark(format string, args ...any) {
	j.add(Step{Remark: fmt.Sprintf(format, args...)})
}

// warnings is a log handler that turns the provider's warnings into remarks.
type warnings struct{ journal *journal }

func (warnings) Enabled(_ context.Context, level slog.Level) bool { return level == slog.LevelWarn }
func (w warnings) WithAttrs([]slog.Attr) slog.Handler             { return w }
func (w warnings) WithGroup(string) slog.Handler                  { return w }

func (w warnings) Handle(_ context.Context, record slog.Record) error {
	parts := []string{record.Message}
	for attr := range record.Attrs {
		parts = append(parts, attr.Value.String())
	}
	w.journal.remark("%s", strings.Join(parts, ": "))
	return nil
}
