package simulate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ekscfn/ekscfn/internal/native"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/plan"
)

// dependents plays CloudFormation's own handler for one type in the table of a
// cluster's dependents. It fails by that table's rules, and creates and updates at once.
type dependents struct {
	*Simulation
	*native.Dependent
}

// dependent is one that exists in the account.
type dependent struct {
	*native.Dependent
	cluster, name string
}

func (d dependent) physicalID() string { return d.cluster + "/" + d.name }
func (d dependent) String() string     { return d.Noun + " " + d.name }

func (p dependents) OnEvent(ctx context.Context, event cfn.Event) (cfn.Started, error) {
	d, exists := p.find(event.PhysicalResourceID)
	if event.RequestType == cfn.Delete {
		if !exists || p.Account.Cluster(d.cluster) == nil {
			return cfn.Started{}, nil
		}
		return cfn.Started{}, p.detach(ctx, d)
	}
	properties := valueOf(event.ResourceProperties)
	if !p.isRollingBack() { // A rollback returns the same resource to properties that it has had.
		action, err := p.assess(event, properties)
		if err != nil {
			return cfn.Started{}, err
		}
		if action == plan.Create || action == plan.Replace {
			d = p.newDependent(event.LogicalResourceID, properties)
		}
	}
	if err := p.attach(d, properties); err != nil {
		return cfn.Started{}, err
	}
	p.logicalIDs[d] = event.LogicalResourceID
	return cfn.Started{PhysicalResourceID: d.physicalID()}, nil
}

func (p dependents) IsComplete(_ context.Context, event cfn.Event) (cfn.Progress, error) {
	if d, exists := p.find(event.PhysicalResourceID); exists && event.RequestType == cfn.Delete {
		if p.isAttached(d) {
			return cfn.Progress{}, nil
		}
		delete(p.logicalIDs, d)
	}
	return cfn.Progress{IsComplete: true}, nil
}

func (p dependents) find(physicalID string) (dependent, bool) {
	cluster, name, _ := strings.Cut(physicalID, "/")
	d := dependent{p.Dependent, cluster, name}
	return d, p.logicalIDs[d] != ""
}

// assess returns what CloudFormation does with an event, or why that fails.
func (p dependents) assess(event cfn.Event, properties *template.Value) (plan.Action, error) {
	named := dependent{p.Dependent, p.ClusterName(properties).Text, p.Name(properties)}
	live := p.Account.Cluster(named.cluster)
	cluster := native.Cluster{Version: *live.Version, AuthenticationMode: string(live.AccessConfig.AuthenticationMode)}
	change := native.Change{New: properties, Before: cluster, After: cluster}
	if event.RequestType == cfn.Update {
		change.Old = valueOf(event.OldResourceProperties)
	}
	if named.physicalID() != event.PhysicalResourceID {
		change.KeyHeldBy = p.logicalIDs[named]
	}
	outcome := p.Assess(change)
	var failures []error
	for _, finding := range outcome.Findings {
		if finding.Fails {
			failures = append(failures, errors.New(finding.Message))
		}
	}
	return outcome.Action, errors.Join(failures...)
}

// newDependent names one after its logical ID, unless its properties give a name.
func (p dependents) newDependent(logicalID string, properties *template.Value) dependent {
	d := dependent{p.Dependent, p.ClusterName(properties).Text, cmp.Or(p.Name(properties), logicalID)}
	for n := 2; p.logicalIDs[d] != ""; n++ {
		d.name = fmt.Sprint(logicalID, "-", n)
	}
	return d
}

// valueOf turns an event's properties back into a template's value.
func valueOf(sent any) *template.Value {
	v := &template.Value{}
	switch sent := sent.(type) {
	case string:
		return template.NewText(sent)
	case []any:
		v.Kind = template.List
		for _, item := range sent {
			v.Items = append(v.Items, valueOf(item))
		}
	case map[string]any:
		v.Kind = template.Map
		for _, key := range slices.Sorted(maps.Keys(sent)) {
			if field := valueOf(sent[key]); field.Kind != template.Absent {
				v.Fields = append(v.Fields, template.Field{Key: key, Value: field})
			}
		}
	}
	return v
}
