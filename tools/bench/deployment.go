package main

import (
	"errors"
	"fmt"

	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/pkg/cfn"
)

const (
	// pollsPerCreate is EKS's ten minutes, at one poll in ten seconds.
	pollsPerCreate = 60
	updates        = 6
	pollsPerUpdate = 4
	rolePrefix     = "arn:aws:iam::" + simulator.Account + ":role/"
)

// A deployment plays CloudFormation to one provider, and records what it costs.
type deployment struct {
	*provider
	aws                 *simulator.Simulator
	onEvent, isComplete *function
}

type object = map[string]any

type invocation struct {
	milliseconds, calls float64
}

// run creates a cluster, then turns its audit log on and off.
func (d deployment) run() error {
	create := cfn.Event{
		RequestType:        cfn.Create,
		RequestID:          requestID(0),
		StackID:            d.aws.NewStackID("bench"),
		ResourceType:       "Custom::AWSCDK-EKS-Cluster",
		LogicalResourceID:  "Cluster",
		ResourceProperties: properties("api"),
	}
	event, err := d.create(create)
	if err != nil {
		return fmt.Errorf("creating: %w", err)
	}

	update := create.With(cfn.Started{PhysicalResourceID: event.PhysicalResourceID})
	update.RequestType = cfn.Update
	update.OldResourceProperties = properties("api", "audit")
	for i := range updates {
		update.RequestID = requestID(i + 1)
		update.ResourceProperties, update.OldResourceProperties = update.OldResourceProperties, update.ResourceProperties
		if err := d.update(update); err != nil {
			return fmt.Errorf("updating: %w", err)
		}
	}
	return errors.Join(d.recordMemory(onEventMemory, d.onEvent), d.recordMemory(isCompleteMemory, d.isComplete))
}

func (d deployment) create(event cfn.Event) (cfn.Event, error) {
	event, cold, err := d.start(event)
	if err != nil {
		return event, err
	}
	d.record(coldOnEvent, cold.milliseconds)

	polls, err := d.await(event, pollsPerCreate)
	if err != nil {
		return event, err
	}
	d.record(coldPoll, polls[0].milliseconds)
	for _, poll := range polls[1:] {
		d.record(warmPoll, poll.milliseconds)
		d.record(pollCalls, poll.calls)
	}
	return event, nil
}

func (d deployment) update(event cfn.Event) error {
	event, warm, err := d.start(event)
	if err != nil {
		return err
	}
	d.record(warmOnEvent, warm.milliseconds)
	d.record(onEventCalls, warm.calls)

	_, err = d.await(event, pollsPerUpdate)
	return err
}

// start calls onEvent, and returns the event for isComplete.
func (d deployment) start(event cfn.Event) (cfn.Event, invocation, error) {
	var started cfn.Started
	call, err := d.invoke(d.onEvent, event, &started)
	return event.With(started), call, err
}

// await polls count times while the work is unfinished, and returns those polls. Then it lets the work finish.
func (d deployment) await(event cfn.Event, count int) ([]invocation, error) {
	polls := make([]invocation, count+1)
	for i := range polls {
		finished := i == count
		if finished {
			d.aws.Settle()
		}
		var progress struct{ IsComplete bool }
		var err error
		if polls[i], err = d.invoke(d.isComplete, event, &progress); err != nil {
			return nil, err
		}
		// A wrong answer may come quicker than the right one.
		if progress.IsComplete != finished {
			return nil, fmt.Errorf("%s answered IsComplete: %t", d.isComplete.process, progress.IsComplete)
		}
	}
	return polls[:count], nil
}

func (d deployment) invoke(f *function, event cfn.Event, result any) (invocation, error) {
	took, err := f.invoke(event, result)
	return invocation{milliseconds(took), float64(len(d.aws.TakeCalls()))}, err
}

func (d deployment) recordMemory(m metric, f *function) error {
	peak, err := f.peakMegabytes()
	d.record(m, peak)
	return err
}

func requestID(n int) string {
	return fmt.Sprintf("5d478078-13e9-4baf-8f0e-%012d", n)
}

// properties are those of an aws-eks cluster with these logs, as CloudFormation sends them.
func properties(logTypes ...string) map[string]any {
	return object{
		"AssumeRoleArn":      rolePrefix + "creation",
		"AttributesRevision": "5",
		"Config": object{
			"version":                 simulator.DefaultVersion,
			"roleArn":                 rolePrefix + "cluster",
			"accessConfig":            object{},
			"kubernetesNetworkConfig": object{"ipFamily": "ipv4"},
			"logging":                 object{"clusterLogging": []object{{"enabled": "true", "types": logTypes}}},
			"resourcesVpcConfig": object{
				"subnetIds":             []string{"subnet-0a1b2c3d", "subnet-4e5f6a7b"},
				"securityGroupIds":      []string{"sg-0a1b2c3d"},
				"endpointPublicAccess":  "true",
				"endpointPrivateAccess": "true",
			},
		},
	}
}
