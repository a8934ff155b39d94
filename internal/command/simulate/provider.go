package simulate

import (
	"context"
	"strings"

	"github.com/ekscfn/ekscfn/internal/native"
	"github.com/ekscfn/ekscfn/internal/simulator/stack"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// dispatcher hands each event of a stack to the provider of its type, and records what that does.
type dispatcher struct{ *Simulation }

func (d dispatcher) OnEvent(ctx context.Context, event cfn.Event) (cfn.Started, error) {
	defer d.journal.open(event)()
	if spec.IsOurs(event.ResourceType) {
		d.seed(event)
	}
	return d.providerOf(event.ResourceType).OnEvent(ctx, fromOwnStack(event))
}

func (d dispatcher) IsComplete(ctx context.Context, event cfn.Event) (cfn.Progress, error) {
	defer d.journal.open(event)()
	return d.providerOf(event.ResourceType).IsComplete(ctx, fromOwnStack(event))
}

func (d dispatcher) providerOf(resourceType string) stack.Provider {
	switch {
	case spec.IsOurs(resourceType):
		return d.handlers
	case resourceType == native.ClusterType:
		return nativeClusters(d)
	case project.IsNestedStack(resourceType):
		return nestedStacks{}
	}
	return dependents{d.Simulation, native.DependentOf(resourceType)}
}

// fromOwnStack returns the event as the nested stack that holds its resource sends it.
func fromOwnStack(event cfn.Event) cfn.Event {
	if stackPath, logicalID := project.Split(event.LogicalResourceID); stackPath != "" {
		event.StackID, event.LogicalResourceID = nestedStackID(event, stackPath), logicalID
	}
	return event
}

// nestedStackID makes up the ARN of a stack within the one that sent the event.
func nestedStackID(event cfn.Event, path string) string {
	name := event.StackName()
	return strings.Replace(event.StackID, "/"+name+"/", "/"+name+"-"+strings.ReplaceAll(path, "/", "-")+"/", 1)
}

// nestedStacks has nothing to do for a nested stack, since its resources get events of their own.
type nestedStacks struct{}

func (nestedStacks) OnEvent(_ context.Context, event cfn.Event) (cfn.Started, error) {
	return cfn.Started{PhysicalResourceID: nestedStackID(event, event.LogicalResourceID)}, nil
}

func (nestedStacks) IsComplete(context.Context, cfn.Event) (cfn.Progress, error) {
	return cfn.Progress{IsComplete: true}, nil
}
