package history_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"

	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/internal/simulator/history"
	"github.com/ekscfn/ekscfn/internal/simulator/stack"
	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/handler"
	"github.com/ekscfn/ekscfn/pkg/spec"
	"github.com/ekscfn/ekscfn/pkg/spec/spectest"
)

func newProvider(config aws.Config, now func() time.Time) stack.Provider {
	return handler.New(eksclient.New(config), handler.Options{Now: now, RetryPause: time.Nanosecond})
}

// Members of a resource's properties. Those that start with a capital stand beside Config.
const (
	baseCluster = `"version": "1.35", "roleArn": "arn:aws:iam::123456789012:role/a", "resourcesVpcConfig": {"subnetIds": ["subnet-0a", "subnet-0b"]}`
	baseProfile = `"clusterName": "blue", "podExecutionRoleArn": "arn:aws:iam::123456789012:role/pods", "selectors": [{"namespace": "default"}]`

	blue, green = `"name": "blue"`, `"name": "green"`
	newRole     = `"roleArn": "arn:aws:iam::123456789012:role/b"`
	logs        = `"logging": {"clusterLogging": [{"types": ["api"], "enabled": "true"}]}`
	private     = `"resourcesVpcConfig": {"endpointPublicAccess": "false", "endpointPrivateAccess": "true"}`
	open        = `"resourcesVpcConfig": {"endpointPublicAccess": "true", "endpointPrivateAccess": "true"}`
	tagged      = `"tags": {"team": "a"}`
	upgrade     = `"version": "1.36"`
	keyAlias    = `"encryptionConfig": [{"provider": {"keyArn": "` + alias + `"}}]`
	invalid     = `"kubernetesNetworkConfig": {"ipFamily": "ipv7"}`

	web, inGreen = `"fargateProfileName": "web"`, `"clusterName": "green"`
	otherPods    = `"selectors": [{"namespace": "other"}]`

	assumesRole         = `"AssumeRoleArn": "arn:aws:iam::123456789012:role/creation"`
	assumesOtherAccount = `"AssumeRoleArn": "arn:aws:iam::` + simulator.OtherAccount + `:role/creation"`
	roleInOtherAccount  = `"roleArn": "arn:aws:iam::` + simulator.OtherAccount + `:role/a"`

	observe = `"ManagementPolicies": ["Observe"]`
	paused  = `"ManagementPolicies": []`
	orphan  = `"DeletionPolicy": "Orphan"`
	consent = `"ReplaceOnChanges": ["name", "roleArn"]`
)

type object = spectest.Object

func merge(into, from object) object {
	for key, value := range from {
		have, isObject := into[key].(object)
		if more, both := value.(object); isObject && both {
			value = merge(have, more)
		}
		into[key] = value
	}
	return into
}

func resource(logicalID, resourceType string, members []string) stack.Resource {
	return stack.Resource{LogicalID: logicalID, Type: resourceType, Properties: with(spectest.Properties(object{}), members...)}
}

// with returns a copy of the properties with the members added.
func with(properties object, members ...string) object {
	text, _ := json.Marshal(properties) // They are plain data.
	properties = spectest.Parse(string(text[1 : len(text)-1]))
	for _, member := range members {
		if member == "" {
			continue
		}
		parsed := spectest.Parse(member)
		if initial := member[1:2]; initial == strings.ToLower(initial) {
			parsed = object{"Config": parsed}
		}
		merge(properties, parsed)
	}
	return properties
}

// edited returns a template that is the stack's own, with members added to each cluster and profile.
func edited(name, forCluster, forProfile string) *history.Template {
	return &history.Template{Name: name, Edit: func(deployed []stack.Resource) (resources []stack.Resource) {
		for _, r := range deployed {
			if member := map[string]string{spec.ClusterType: forCluster, spec.CDKProfileType: forProfile}[r.Type]; member != "" {
				r.Properties = with(r.Properties, member)
			}
			resources = append(resources, r)
		}
		return resources
	}}
}

func cluster(members ...string) stack.Resource {
	return resource("Cluster", spec.ClusterType, append([]string{baseCluster}, members...))
}

func profile(members ...string) stack.Resource {
	return resource("Profile", spec.CDKProfileType, append([]string{baseProfile}, members...))
}

func retained(r stack.Resource) stack.Resource {
	r.DeletionPolicy, r.UpdateReplacePolicy = stack.Retain, stack.Retain
	return r
}

func template(name string, resources ...stack.Resource) *history.Template {
	return &history.Template{Name: name, Resources: resources}
}

// deploy deploys templates that must succeed.
func deploy(ctx context.Context, w *history.World, templates ...*history.Template) error {
	for _, t := range templates {
		if reason := w.Play(ctx, history.Step{Template: t}).Operations[0].Reason; reason != "" {
			return errors.New(reason)
		}
	}
	return nil
}

// seed makes plain clusters outside any stack, untagged as the CDK's handler leaves them.
func seed(w *history.World, names ...string) error {
	for _, name := range names {
		in := eks.CreateClusterInput{Name: &name}
		if err := json.Unmarshal([]byte("{"+baseCluster+"}"), &in); err != nil {
			return err
		}
		if err := w.Sim.Seed(&in); err != nil {
			return err
		}
	}
	return nil
}

// clusterName returns the physical ID of the stack's cluster.
func clusterName(w *history.World) string {
	for _, deployed := range w.Stack.Resources() {
		return deployed.PhysicalID
	}
	return ""
}
