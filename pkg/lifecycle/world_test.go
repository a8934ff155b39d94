package lifecycle_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/internal/simulator/stack"
	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/handler"
	"github.com/ekscfn/ekscfn/pkg/spec"
	"github.com/ekscfn/ekscfn/pkg/spec/spectest"
)

const (
	roleA = `"arn:aws:iam::123456789012:role/a"`
	roleB = `"arn:aws:iam::123456789012:role/b"`

	base    = `"version": "1.32", "roleArn": ` + roleA + `, "resourcesVpcConfig": {"subnetIds": ["subnet-0a", "subnet-0b"]}`
	named   = `"name": "prod"`
	newRole = `"roleArn": ` + roleB
	upgrade = `"version": "1.33"`
	apiLogs = `"logging": {"clusterLogging": [{"types": ["api"], "enabled": "true"}]}`
	private = `"resourcesVpcConfig": {"endpointPublicAccess": "false", "endpointPrivateAccess": "true"}`
	apiMode = `"accessConfig": {"authenticationMode": "API"}`

	observe  = `"ManagementPolicies": ["Observe"]`
	takeOver = `"TakeOverFrom": "app/Cluster"`

	updating, rollingBack, madeUpID = "UPDATE_IN_PROGRESS", "UPDATE_ROLLBACK_IN_PROGRESS", "app-Cluster-1A2B3C4D"
)

type object = spectest.Object

var parse = spectest.Parse

// tester is what testing.T and rapid.T share.
type tester interface {
	require.TestingT
	Helper()
	Context() context.Context
}

// world is a simulated account with the provider and one stack in it.
type world struct {
	t        tester
	sim      *simulator.Simulator
	provider stack.Provider
	// log holds the messages of the first handler, a line each.
	log *bytes.Buffer
	*stack.Stack
}

func newWorld(t tester, options simulator.Options) *world {
	sim := simulator.New(options)
	w := &world{t: t, sim: sim, log: &bytes.Buffer{}}
	return w.through(handler.New(eksclient.New(sim.AWSConfig()), handler.Options{
		Logger: slog.New(slog.NewTextHandler(w.log, nil)), Now: sim.Now, RetryPause: time.Nanosecond,
	}))
}

// through returns another stack in the same account, with this provider.
func (w *world) through(provider stack.Provider) *world {
	return &world{w.t, w.sim, provider, w.log, stack.New(w.sim, provider, stack.Options{SkipAhead: true})}
}

// deployed returns a world whose stack holds the resource, and whose calls so far are forgotten.
func deployed(t tester, resource stack.Resource) *world {
	t.Helper()
	w := newWorld(t, simulator.Options{})
	w.succeeds(resource)
	w.sim.TakeCalls()
	return w
}

// merged joins members of JSON objects at every depth.
func merged(members ...string) object {
	var merge func(dst, src object) object
	merge = func(dst, src object) object {
		for key, value := range src {
			have, isObject := dst[key].(object)
			if want, both := value.(object); isObject && both {
				value = merge(have, want)
			}
			dst[key] = value
		}
		return dst
	}
	all := object{}
	for _, text := range members {
		merge(all, parse(text))
	}
	return all
}

// cluster returns a resource whose Config is base with these members.
func cluster(members ...string) stack.Resource {
	return resource("Cluster", spec.ClusterType, merged(append([]string{base}, members...)...))
}

func resource(logicalID, resourceType string, config object) stack.Resource {
	properties := spectest.Properties(config, `"AssumeRoleArn": "arn:aws:iam::123456789012:role/creation"`)
	return stack.Resource{LogicalID: logicalID, Type: resourceType, Properties: properties}
}

// with returns the resource with these properties beside its Config.
func with(r stack.Resource, beside ...string) stack.Resource {
	r.Properties = maps.Clone(r.Properties)
	maps.Copy(r.Properties, parse(beside...))
	return r
}

func (w *world) succeeds(resources ...stack.Resource) *stack.Operation {
	w.t.Helper()
	operation := w.Deploy(w.t.Context(), stack.Trouble{}, resources...)
	require.Empty(w.t, operation.Reason)
	return operation
}

// fails requires a deploy to fail for a reason with these words, and to be rolled back.
func (w *world) fails(words string, resources ...stack.Resource) {
	w.t.Helper()
	require.Contains(w.t, w.rollsBack(stack.Trouble{}, resources...).Reason, words)
}

func (w *world) rollsBack(trouble stack.Trouble, resources ...stack.Resource) *stack.Operation {
	w.t.Helper()
	operation := w.Deploy(w.t.Context(), trouble, resources...)
	require.Regexp(w.t, "ROLLBACK_COMPLETE$", operation.Status, failures(operation))
	return operation
}

// delete deletes the stack, and returns why that failed.
func (w *world) delete() string {
	return w.Delete(w.t.Context(), stack.Trouble{}).Reason
}

// event returns a request that the test sends by itself, and gives the stack the status for it.
// The resources are the new one and, for an Update, the old one.
func (w *world) event(requestType cfn.RequestType, status, physicalID string, resources ...stack.Resource) cfn.Event {
	w.sim.SetStackStatus(w.ID(), status)
	event := cfn.Event{
		RequestType: requestType, RequestID: w.sim.NewID(), StackID: w.ID(), Started: cfn.Started{PhysicalResourceID: physicalID},
		ResourceType: resources[0].Type, LogicalResourceID: resources[0].LogicalID, ResourceProperties: resources[0].Properties,
	}
	if requestType == cfn.Update {
		event.OldResourceProperties = resources[1].Properties
	}
	return event
}

// start returns the event for the polls.
func (w *world) start(event cfn.Event) cfn.Event {
	w.t.Helper()
	started, err := w.provider.OnEvent(w.t.Context(), event)
	require.NoError(w.t, err)
	return event.With(started)
}

func (w *world) poll(event cfn.Event) cfn.Progress {
	w.t.Helper()
	progress, err := w.provider.IsComplete(w.t.Context(), event)
	require.NoError(w.t, err)
	return progress
}

// finish polls until the request ends, and returns its failure.
func (w *world) finish(event cfn.Event) error {
	for range 200 {
		if progress, err := w.provider.IsComplete(w.t.Context(), event); err != nil || progress.IsComplete {
			return err
		}
		if !w.sim.AdvanceToNext() {
			w.sim.Advance(30 * time.Second)
		}
	}
	return errors.New("the request never ends")
}

// send sees a request through, and returns its failure.
func (w *world) send(event cfn.Event) error {
	started, err := w.provider.OnEvent(w.t.Context(), event)
	if err != nil {
		return err
	}
	return w.finish(event.With(started))
}

func (w *world) removeTags() {
	w.t.Helper()
	require.NoError(w.t, w.sim.RemoveTags(w.name(), "ekscfn:"))
}

func failures(operation *stack.Operation) string {
	var reasons []string
	for _, request := range operation.Requests() {
		reasons = append(reasons, string(request.Event.RequestType)+": "+request.Failure())
	}
	return strings.Join(reasons, "\n")
}

func (w *world) name() string {
	deployed, _ := w.Resource("Cluster")
	return deployed.PhysicalID
}

// settings returns the stack's cluster as the simulator words it, with a setting for each of the user's tags.
func (w *world) settings() map[string]string {
	w.t.Helper()
	return w.settingsOf(w.name())
}

func (w *world) settingsOf(name string) map[string]string {
	w.t.Helper()
	live := w.sim.Cluster(name)
	require.NotNil(w.t, live, "the cluster is lost")
	settings := map[string]string{}
	for _, setting := range simulator.SettingsOf(live) {
		settings[setting.Name] = setting.Value
	}
	for key, text := range live.Tags {
		if !strings.HasPrefix(key, "ekscfn:") {
			settings["tag "+key] = "=" + text
		}
	}
	return settings
}

// existing makes a cluster outside any stack, untagged as the CDK's handler leaves it.
func (w *world) existing(members ...string) {
	w.t.Helper()
	properties, errs := spec.DecodeCluster(cluster(members...).Properties)
	require.Empty(w.t, errs)
	require.NoError(w.t, w.sim.Seed(&properties.Config))
}

func (w *world) drift(change func(*types.Cluster)) {
	w.t.Helper()
	require.NoError(w.t, w.sim.Drift(w.name(), change))
}

func closeEndpoint(c *types.Cluster) {
	c.ResourcesVpcConfig.EndpointPublicAccess, c.ResourcesVpcConfig.EndpointPrivateAccess = false, true
}

// operations returns the calls since the last time that it was asked.
func (w *world) operations() []string {
	var operations []string
	for _, call := range w.sim.TakeCalls() {
		operations = append(operations, call.Operation)
	}
	return operations
}

func (w *world) hasWritten() bool {
	return slices.ContainsFunc(w.sim.TakeCalls(), simulator.Call.Writes)
}

// updates returns the kinds of update that the stack's cluster has had.
func (w *world) updates() []simulator.Kind {
	var kinds []simulator.Kind
	for _, update := range w.sim.Updates(w.name()) {
		kinds = append(kinds, update.Kind)
	}
	return kinds
}
