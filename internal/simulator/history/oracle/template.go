package oracle

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ekscfn/ekscfn/internal/simulator"
)

// template is what a resource's properties say. It is never changed.
type template struct {
	// name is empty if the provider is to choose one.
	name string
	// clusterName is set for a profile.
	clusterName string
	// settings are those that EKS would give a fresh create, and nil if it would reject one.
	settings settings
	// What the policies allow.
	creates, updates, deletes bool
	// allowsReplacement says that it states ReplaceOnChanges.
	allowsReplacement bool
	inOtherAccount    bool
	takesOverFrom     string
	versionChanges
}

// properties are as much of a resource as the oracle reads.
type properties struct {
	Config             json.RawMessage
	ManagementPolicies *[]string
	DeletionPolicy     string
	AssumeRoleArn      string
	TakeOverFrom       string
	ReplaceOnChanges   []string
	VersionChanges     versionChanges
}

type versionChanges struct {
	Force              bool
	SkipChecks, Addons []string
}

// templates holds each template that has been read, by its type and JSON.
var templates sync.Map

// read panics on properties that it cannot read, since that is a mistake in a test.
func (o *Oracle) read(resourceType string, raw map[string]any) *template {
	key := resourceType + string(must(json.Marshal(raw)))
	cached, found := templates.Load(key)
	if !found {
		cached, _ = templates.LoadOrStore(key, newTemplate(resourceType, decode[properties](must(json.Marshal(withBooleans(raw))))))
	}
	t, _ := cached.(*template)
	for name := range t.settings {
		if key, isTag := strings.CutPrefix(name, tagPrefix); isTag {
			o.tagKeys[key] = true
		}
	}
	return t
}

func newTemplate(resourceType string, p properties) *template {
	policies := *cmp.Or(p.ManagementPolicies, &[]string{"*"})
	all := slices.Contains(policies, "*")
	t := &template{
		creates: all || slices.Contains(policies, "Create"),
		updates: all || slices.Contains(policies, "Update"),
		deletes: all && p.DeletionPolicy != "Orphan" || slices.Contains(policies, "Delete"),

		allowsReplacement: p.ReplaceOnChanges != nil,
		takesOverFrom:     p.TakeOverFrom,
		inOtherAccount:    strings.Contains(p.AssumeRoleArn, simulator.OtherAccount),
		versionChanges:    p.VersionChanges,
	}
	if strings.HasSuffix(resourceType, "FargateProfile") {
		in := decode[eks.CreateFargateProfileInput](p.Config)
		t.name, t.clusterName = aws.ToString(in.FargateProfileName), aws.ToString(in.ClusterName)
		t.settings = freshProfile(in)
	} else {
		in := decode[eks.CreateClusterInput](p.Config)
		t.name, t.settings = aws.ToString(in.Name), freshCluster(in)
	}
	if t.name == "" {
		delete(t.settings, "name")
	}
	return t
}

const anyName = "any"

func plainCluster() eks.CreateClusterInput {
	return eks.CreateClusterInput{
		Name: new(anyName), RoleArn: new(anyName), ResourcesVpcConfig: &types.VpcConfigRequest{SubnetIds: []string{"subnet-01", "subnet-02"}},
	}
}

// defaults are the settings of a cluster that states as little as it can.
var defaults = freshCluster(plainCluster())

// freshCluster creates the cluster in an empty account.
func freshCluster(in eks.CreateClusterInput) settings {
	sim := simulator.New(simulator.Options{})
	if compute := in.ComputeConfig; compute != nil && !aws.ToBool(compute.Enabled) {
		compute.NodePools, compute.NodeRoleArn = nil, nil // They only count in Auto Mode.
	}
	if in.Name = cmp.Or(in.Name, new(anyName)); sim.Seed(&in) != nil {
		return nil
	}
	return observe(sim, address{cluster: *in.Name}).settings
}

func freshProfile(in eks.CreateFargateProfileInput) settings {
	sim := simulator.New(simulator.Options{})
	in.ClusterName, in.FargateProfileName = new(anyName), cmp.Or(in.FargateProfileName, new(anyName))
	if sim.Seed(new(plainCluster())) != nil || sim.SeedProfile(&in) != nil {
		return nil
	}
	return observe(sim, address{anyName, *in.FargateProfileName}).settings
}

func (t *template) addressOf(physicalID string) address {
	if t.clusterName != "" {
		return address{t.clusterName, physicalID}
	}
	return address{cluster: physicalID}
}

// states reports whether the template gives a setting a value that leaving it out would not.
func (t *template) states(name string) bool {
	return t.settings[name] != defaults[name] && t.settings[name] != clusterSubnets || name == version
}

// changesFrom returns the settings in which two templates differ, and none if EKS would reject either.
func (t *template) changesFrom(old *template) set {
	changed := set{}
	if t.settings == nil || old.settings == nil {
		return changed
	}
	for _, values := range []settings{t.settings, old.settings} {
		for name := range values {
			if t.settings[name] != old.settings[name] {
				changed[name] = true
			}
		}
	}
	if changed[version] || !slices.Equal(t.Addons, old.Addons) {
		changed[addons] = true
	}
	return changed
}

// withBooleans turns back into booleans the strings that CloudFormation made of them.
func withBooleans(value any) any {
	switch value := value.(type) {
	case map[string]any:
		converted := map[string]any{}
		for key, member := range value {
			if converted[key] = member; key != "tags" {
				converted[key] = withBooleans(member)
			}
		}
		return converted
	case []any:
		converted := make([]any, len(value))
		for i, item := range value {
			converted[i] = withBooleans(item)
		}
		return converted
	case string:
		if value == "true" || value == "false" {
			return value == "true"
		}
	}
	return value
}

func decode[T any](data []byte) (value T) {
	if err := json.Unmarshal(data, &value); err != nil {
		panic(fmt.Sprintf("the oracle cannot read %s: %v", data, err))
	}
	return value
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
