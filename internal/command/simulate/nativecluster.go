package simulate

import (
	"context"
	"fmt"
	"strings"

	"github.com/ekscfn/ekscfn/internal/native"
	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/preflight"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// nativeClusters plays CloudFormation's own handling of AWS::EKS::Cluster. It
// decides on a replacement as CloudFormation does, and leaves the EKS calls to
// ekscfn's handlers with their checks turned off.
type nativeClusters struct{ *Simulation }

func (n nativeClusters) OnEvent(ctx context.Context, event cfn.Event) (cfn.Started, error) {
	switch {
	case !changesCreateOnly(event):
	case n.isRollingBack():
		return cfn.Started{}, nil // The replacement was rejected, so there is nothing to undo.
	case valueOf(event.ResourceProperties).Find("Config.Name").Text == event.PhysicalResourceID:
		return cfn.Started{}, fmt.Errorf("CloudFormation cannot replace a cluster that keeps its custom name, %s", event.PhysicalResourceID)
	default:
		event.PhysicalResourceID = ""
	}
	return n.handlers.OnEvent(ctx, n.forHandlers(event))
}

func (n nativeClusters) IsComplete(ctx context.Context, event cfn.Event) (cfn.Progress, error) {
	if changesCreateOnly(event) && n.isRollingBack() {
		event.OldResourceProperties = event.ResourceProperties
	}
	progress, err := n.handlers.IsComplete(ctx, n.forHandlers(event))
	if progress.IsComplete && n.Account.Cluster(event.PhysicalResourceID) != nil {
		// A native cluster has no owner tag, which matters to a template that adopts it.
		err = n.Account.RemoveTags(event.PhysicalResourceID, "ekscfn:")
	}
	return cfn.Progress{IsComplete: progress.IsComplete, WaitingFor: progress.WaitingFor, Data: nativeAttributes(progress.Data)}, err
}

func changesCreateOnly(event cfn.Event) bool {
	old, updated := valueOf(event.OldResourceProperties["Config"]), valueOf(event.ResourceProperties["Config"])
	return event.RequestType == cfn.Update && len(native.ReplacementOf(native.ClusterType, old, updated).Sure) > 0
}

// forHandlers rewrites an event for ekscfn's handlers, which get a replacement as a Create.
// It comes from an empty stack with the same status, so that their guard on a new logical ID sees nothing.
func (n nativeClusters) forHandlers(event cfn.Event) cfn.Event {
	event.StackID = nestedStackID(event, "native")
	n.Account.ChangeStack(event.StackID, func(s *simulator.Stack) { s.Status = string(n.Stack.Status()) })
	if changesCreateOnly(event) {
		event.RequestType, event.OldResourceProperties = cfn.Create, nil
	}
	event.ResourceType, event.ResourceProperties = spec.ClusterType, withoutChecks(event.ResourceProperties)
	if event.RequestType == cfn.Update {
		event.OldResourceProperties = withoutChecks(event.OldResourceProperties)
	}
	return event
}

func withoutChecks(properties map[string]any) map[string]any {
	return map[string]any{
		"Config":           properties["Config"],
		"ReplaceOnChanges": []any{},
		"VersionChanges":   map[string]any{"AllowDowngrade": "true", "SkipChecks": strings.Join(preflight.Names(), ",")},
	}
}

// nativeAttributes gives attributes the names that AWS::EKS::Cluster has for them.
func nativeAttributes(attributes map[string]string) map[string]string {
	renamed := map[string]string{}
	for _, attribute := range spec.Attributes() {
		if value, has := attributes[attribute.Name]; has && attribute.Native != "" {
			renamed[attribute.Native] = value
		}
	}
	return renamed
}
