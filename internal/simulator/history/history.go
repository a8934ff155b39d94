package history

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Family is a starting point, and the templates that are deployed from there in every order.
type Family struct {
	Name    string
	Options Options
	// Prepare sets the account up. It may play steps of its own.
	Prepare func(context.Context, *World) error
	// Templates are those that a history can deploy.
	Templates []*Template
	// Refused names those that the provider must refuse as a first deploy. It must carry out all others.
	Refused []string
}

// History is a family's starting point and the steps from there.
type History struct {
	Family *Family
	Steps  []Step
	// known are invocations that it is known to begin with, from a history that it continues or varies.
	known []*recording
}

// String returns the name by which a history can be played again.
func (h History) String() string {
	parts := []string{h.Family.Name}
	for _, step := range h.Steps {
		parts = append(parts, step.String())
	}
	return strings.Join(parts, "/")
}

func (s Step) String() string {
	text := "delete-stack"
	if s.Template != nil {
		text = s.Template.Name
	}
	if s.Ending.Name != "" {
		text += ":" + s.Ending.Name
	}
	for _, fault := range s.Faults {
		text += "+" + fault.String()
	}
	return text
}

func (h History) then(step Step) History {
	return History{h.Family, append(slices.Clone(h.Steps), step), h.known}
}

func (h History) lastStep() Step { return h.Steps[len(h.Steps)-1] }

// withFault returns the history with a fault in its last step.
func (p played) withFault(fault Fault) History {
	steps := slices.Clone(p.Steps)
	steps[len(steps)-1].Faults = []Fault{fault}
	if fault.Kind == LostReplyReplayed { // Its account differs from the start.
		return History{p.Family, steps, nil}
	}
	return History{p.Family, steps, p.known[:max(p.Moments[fault.At].Invocations-1, 0)]}
}

func (h History) faults() (all []Fault) {
	for _, step := range h.Steps {
		all = append(all, step.Faults...)
	}
	return all
}

func (h History) hasFault(kind FaultKind) bool {
	return slices.ContainsFunc(h.faults(), func(f Fault) bool { return f.Kind == kind })
}

// play returns the world after the history, and the outcome of its last step.
func (h History) play(ctx context.Context, newProvider NewProvider, verbose bool) (*World, Outcome, error) {
	options := h.Family.Options
	options.Account.ReplayTokens = h.hasFault(LostReplyReplayed)
	w := NewWorld(newProvider, options, verbose)
	if !verbose {
		w.recorder.known = h.known
	}
	if err := h.Family.Prepare(ctx, w); err != nil {
		return w, Outcome{}, fmt.Errorf("preparing the account: %w", err)
	}
	var outcome Outcome
	for _, step := range h.Steps {
		outcome = w.Play(ctx, step)
	}
	return w, outcome, nil
}

// state is a digest of all that decides what can happen next.
type state [sha256.Size]byte

// state covers the account, the clock, and what CloudFormation has sent and heard.
// It cannot see how far a waiter has got, so while one may still run it includes the number of calls.
func (w *World) state() state {
	hash := sha256.New()
	encoder := json.NewEncoder(hash)
	for _, name := range w.Sim.Clusters() {
		_ = encoder.Encode([]any{w.Sim.Cluster(name), w.Sim.Profiles(name), w.Sim.Addons(name)}) // They are plain data.
	}
	for _, request := range w.requests {
		event := request.Event
		event.ResponseURL = "" // A delay alone makes no new state.
		_ = encoder.Encode([]any{event, request.Response.Status, request.Response.PhysicalResourceID})
	}
	fmt.Fprint(hash, w.Sim.Now(), w.Stack.Status(), len(w.startedCreation))
	if w.Stack.Unsettled() {
		fmt.Fprint(hash, w.ending.WithoutRollback)
	}
	if w.waitersStillRun {
		fmt.Fprint(hash, w.injector.counts)
	}
	return state(hash.Sum(nil))
}
