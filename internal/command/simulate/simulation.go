// Package simulate is "ekscfn simulate". It deploys templates to a simulator of its
// own through the real handlers, and keeps what each request did. It makes no network call.
package simulate

import (
	"errors"
	"log/slog"
	"maps"
	"time"

	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/internal/simulator/stack"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/handler"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// Source is a root template and the parameters to deploy it with.
type Source struct {
	Template   *project.Template
	Parameters template.Parameters
}

// Simulation is one root stack, and the templates to deploy to it in turn.
type Simulation struct {
	*environment
	Stack     *stack.Stack
	Templates []*stack.Template

	// parameters are those of the last template.
	parameters template.Parameters
}

// environment is one Region of a simulated account, with the provider installed.
type environment struct {
	Account  *simulator.Simulator
	handlers stack.Provider
	journal  *journal
	// declared holds what the templates say of each cluster, by name and in order.
	declared map[string][]*spec.Cluster
	// logicalIDs holds the dependents that exist, with the resource that made each.
	logicalIDs map[dependent]string
}

// New prepares the sources for one stack in an account of its own. The error joins
// the problems for which CloudFormation would turn any of them down.
func New(sources ...Source) (*Simulation, error) {
	s := newEnvironment("").newSimulation("")
	var problems []error
	for _, source := range sources {
		_, err := s.add(source)
		problems = append(problems, err)
	}
	return s, errors.Join(problems...)
}

// newEnvironment takes "" for the default Region.
func newEnvironment(region string) *environment {
	account := simulator.New(simulator.Options{Region: region})
	e := &environment{Account: account, journal: newJournal(account), declared: map[string][]*spec.Cluster{}, logicalIDs: map[dependent]string{}}
	e.handlers = handler.New(eksclient.New(account.AWSConfig()), handler.Options{
		Logger:     slog.New(warnings{e.journal}),
		Now:        account.Now,
		RetryPause: time.Nanosecond, // Its pauses are in real time, where nothing simulated changes.
	})
	return e
}

// newSimulation takes "" for the default name.
func (e *environment) newSimulation(stackName string) *Simulation {
	s := &Simulation{environment: e}
	s.Stack = stack.New(e.Account, dispatcher{s}, stack.Options{Name: stackName, SkipAhead: true})
	return s
}

// add prepares the stack's next template.
func (s *Simulation) add(source Source) (*stack.Template, error) {
	s.parameters = withPreviousValues(source.Parameters, s.parameters)
	prepared, err := s.Stack.Prepare(source.Template, s.parameters)
	if err != nil {
		return nil, err
	}
	s.Templates = append(s.Templates, prepared)
	s.recordDeclared(prepared)
	return prepared, nil
}

func (s *Simulation) isRollingBack() bool {
	return cfn.StackStatus(s.Stack.Status()).IsRollback()
}

// withPreviousValues resolves UsePreviousValue.
func withPreviousValues(given, previous template.Parameters) template.Parameters {
	resolved := maps.Clone(given)
	for name, value := range given {
		if value == nil {
			resolved[name] = previous[name]
		}
	}
	return resolved
}
