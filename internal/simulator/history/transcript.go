package history

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/internal/simulator/stack"
)

// transcript writes a history down for whoever has to understand its failure.
type transcript struct {
	sim     *simulator.Simulator
	verbose bool

	mu   sync.Mutex // A provider may make calls concurrently.
	text strings.Builder

	activities int // How many of the simulator's activities have been written down.
	// started and undone are the kinds of activity of the current step's deploy and rollback.
	started, undone []simulator.Kind
}

func (t *transcript) String() string { return t.text.String() }

func (t *transcript) printf(format string, args ...any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text.WriteString(t.sim.Now().Format(time.TimeOnly) + " ")
	fmt.Fprintf(&t.text, format+"\n", args...)
}

func (t *transcript) begin(step Step) {
	t.started, t.undone, t.activities = nil, nil, len(t.sim.History())
	t.printf("%s", step)
}

func (t *transcript) sent(number int, request *stack.Request) {
	t.printf("  #%d %s(%s) of %s, in %s", number, request.Event.RequestType, request.Event.PhysicalResourceID, request.Event.LogicalResourceID, request.During)
}

func (t *transcript) invoked(number int, request *stack.Request) {
	for activity, exists := t.sim.Activity(t.activities); exists; activity, exists = t.sim.Activity(t.activities) {
		t.activities++
		switch {
		case activity.By.Operation == "":
			continue
		case request.Deploys():
			t.started = append(t.started, activity.Kind)
		case strings.Contains(string(request.During), "ROLLBACK"):
			t.undone = append(t.undone, activity.Kind)
		}
		t.printf("    #%d starts %s of %s %s %v", number, activity.Kind, activity.Cluster, activity.Child, activity.Changes)
	}
}

func (t *transcript) ended(number int, request *stack.Request) {
	t.printf("    #%d %s %s %s", number, cmp.Or(string(request.Response.Status), "is cancelled"), request.Response.PhysicalResourceID, request.Response.Reason)
}

func (t *transcript) call(call simulator.Call) {
	if !t.verbose {
		return
	}
	words := []string{call.Operation, call.Cluster}
	for _, change := range call.Retagged {
		words = append(words, change.Setting+"="+change.To)
	}
	if call.Err != nil {
		words = append(words, call.Err.Error())
	}
	t.printf("        %s", strings.Join(words, " "))
}
