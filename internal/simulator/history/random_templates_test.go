package history_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"pgregory.net/rapid"

	"github.com/ekscfn/ekscfn/internal/simulator/stack"
)

// choice is some JSON for a template, and the value that it gives its setting.
type choice struct{ json, value string }

// option is one thing that a template can vary. Its first choice leaves it out.
type option struct {
	name    string
	choices []choice
}

// oneOf fills the format with each value.
func oneOf(name, byDefault, format string, values ...string) option {
	o := option{name, []choice{{"", byDefault}}}
	for _, value := range values {
		o.choices = append(o.choices, choice{fmt.Sprintf(format, value), value})
	}
	return o
}

// listOf fills the format with each list, whose items are joined by a comma and a space.
func listOf(name, byDefault, format string, lists ...string) option {
	o := oneOf(name, byDefault, format, lists...)
	for i, list := range lists {
		o.choices[i+1].json = fmt.Sprintf(format, `["`+strings.ReplaceAll(list, ", ", `", "`)+`"]`)
	}
	return o
}

func onOff(name, byDefault, format string) option {
	return option{name, []choice{{"", byDefault}, {fmt.Sprintf(format, "true"), "on"}, {fmt.Sprintf(format, "false"), "off"}}}
}

const (
	key1, key2 = "arn:aws:kms:us-east-1:123456789012:key/1", "arn:aws:kms:us-east-1:123456789012:key/2"
	alias      = "arn:aws:kms:us-east-1:123456789012:alias/eks"
	nodeRole   = "arn:aws:iam::123456789012:role/node"
)

var (
	tagOption    = oneOf("tag a", "none", `"tags": {"a": %q}`, "1", "")
	policyOption = option{"policy", []choice{{"", "manage"}, {observe, "observe"}, {paused, "observe"}, {orphan, "orphan"}, {`"ManagementPolicies": ["*"]`, "manage"}}}
	// retainOption is CloudFormation's attribute, and presence whether the template has the resource at all.
	retainOption   = option{"retain", []choice{{"", "no"}, {"", "yes"}, {"", "no"}}}
	presenceOption = option{"present", []choice{{"", "yes"}, {"", "no"}}}
)

var clusterOptions = []option{
	listOf("logs", "none", `"logging": {"clusterLogging": [{"types": %s, "enabled": "true"}]}`, "api", "api, audit", "scheduler"),
	onOff("public endpoint", "on", `"resourcesVpcConfig": {"endpointPublicAccess": %q}`),
	onOff("private endpoint", "off", `"resourcesVpcConfig": {"endpointPrivateAccess": %q}`),
	listOf("public CIDRs", "0.0.0.0/0", `"resourcesVpcConfig": {"publicAccessCidrs": %s}`, "1.2.3.0/24", "5.6.7.8/32"),
	oneOf("version", "1.35", `"version": %q`, "1.34", "1.36", "1.37"),
	oneOf("authentication", "CONFIG_MAP", `"accessConfig": {"authenticationMode": %q}`, "API_AND_CONFIG_MAP", "API"),
	onOff("deletion protection", "off", `"deletionProtection": %q`),
	oneOf("encryption key", "none", `"encryptionConfig": [{"provider": {"keyArn": %q}}]`, key1, key2, alias),
	listOf("security groups", "none", `"resourcesVpcConfig": {"securityGroupIds": %s}`, "sg-0a", "sg-0a, sg-0b"),
	oneOf("egress", "AWS_MANAGED", `"resourcesVpcConfig": {"controlPlaneEgressMode": %q}`, "CUSTOMER_ROUTED"),
	onOff("Auto Mode", "off", `"storageConfig": {"blockStorage": {"enabled": %q}},
		"computeConfig": {"enabled": %[1]q}, "kubernetesNetworkConfig": {"elasticLoadBalancing": {"enabled": %[1]q}}`),
	listOf("node pools", "none", `"computeConfig": {"nodePools": %s, "nodeRoleArn": "`+nodeRole+`"}`, "system", "general-purpose, system"),
	listOf("remote node networks", "none", `"remoteNetworkConfig": {"remoteNodeNetworks": [{"cidrs": %s}]}`, "10.80.0.0/16", "10.81.0.0/16"),
	oneOf("support", "EXTENDED", `"upgradePolicy": {"supportType": %q}`, "STANDARD"),
	onOff("zonal shift", "off", `"zonalShiftConfig": {"enabled": %q}`),
	oneOf("tier", "standard", `"controlPlaneScalingConfig": {"tier": %q}`, "tier-xl", "tier-2xl"),
	oneOf("event TTL", "60m", `"kubeApiServerConfig": {"eventTtl": %q}`, "30m"),
	oneOf("autoscaler sync period", "15s", `"kubeControllerManagerConfig": {"horizontalPodAutoscalerControllerConfig": {"horizontalPodAutoscalerSyncPeriod": %q}}`, "10s"),

	oneOf("name", "", `"name": %q`, "blue", "green", "taken"),
	oneOf("role", "a", `"roleArn": "arn:aws:iam::123456789012:role/%s"`, "b"),
	oneOf("family", "ipv4", `"kubernetesNetworkConfig": {"ipFamily": %q}`, "ipv4", "ipv7"),
	oneOf("creator is admin", "true", `"accessConfig": {"bootstrapClusterCreatorAdminPermissions": %q}`, "false"),
	oneOf("may downgrade", "", `"VersionChanges": {"MaxMinorSteps": "3", "AllowDowngrade": %q}`, "false", "true"),
	listOf("add-ons", "", `"VersionChanges": {"Addons": %s}`, "kube-proxy", "*"),
	listOf("skipped checks", "", `"VersionChanges": {"SkipChecks": %s}`, "nodes", "insights, nodes"),
	listOf("replace on", "", `"ReplaceOnChanges": %s`, "name, roleArn"),
	{"logical ID", []choice{{"", "Cluster"}, {"", "Renamed"}}},
	tagOption, policyOption, retainOption, presenceOption,
}

var profileOptions = []option{
	oneOf("name", "", `"fargateProfileName": %q`, "web", "batch", "taken"),
	oneOf("cluster", "blue", `"clusterName": %q`, "green"),
	oneOf("namespace", "default", `"selectors": [{"namespace": %q}]`, "other"),
	listOf("subnets", "", `"subnets": %s`, "subnet-0a"),
	tagOption, policyOption, retainOption, presenceOption,
}

// values holds a value for each option.
type values map[string]string

// randomTemplate is a template, as the number of a choice for each option.
type randomTemplate struct {
	options []option
	chosen  map[string]int
}

func (t randomTemplate) values() values {
	all := values{}
	for _, o := range t.options {
		all[o.name] = o.choices[t.chosen[o.name]].value
	}
	return all
}

func (t randomTemplate) resources(build func(...string) stack.Resource, members ...string) []stack.Resource {
	for _, o := range t.options {
		members = append(members, o.choices[t.chosen[o.name]].json)
	}
	all, built := t.values(), build(members...)
	switch built.LogicalID = cmp.Or(all["logical ID"], built.LogicalID); {
	case all["present"] == "no":
		return nil
	case all["retain"] == "yes":
		return []stack.Resource{retained(built)}
	}
	return []stack.Resource{built}
}

func (t randomTemplate) String() string {
	var said []string
	for _, o := range t.options {
		if t.chosen[o.name] != 0 {
			said = append(said, o.name+"="+o.choices[t.chosen[o.name]].value)
		}
	}
	return "{" + strings.Join(said, "; ") + "}"
}

// edited returns the template with a few random changes, most often along with what those need.
func (t randomTemplate) edited(r *rapid.T) randomTemplate {
	t.chosen = maps.Collect(maps.All(t.chosen))
	delete(t.chosen, "present")
	for _, i := range rapid.SliceOfN(evenly(len(t.options)), 1, 1+len(t.options)/6).Draw(r, "edits") {
		t.chosen[t.options[i].name] = evenly(len(t.options[i].choices)).Draw(r, t.options[i].name)
	}
	if oneIn(r, 8, "leave out what the edits need") {
		return t
	}
	all := t.values()
	if all["public endpoint"] == "off" {
		t.chosen["private endpoint"] = 1
	}
	if all["Auto Mode"] == "off" {
		t.chosen["node pools"] = 0
	}
	if all.needsAPI() || all["creator is admin"] == "false" {
		t.chosen["authentication"] = max(t.chosen["authentication"], 1)
	}
	if all["autoscaler sync period"] == "10s" {
		t.chosen["tier"] = max(t.chosen["tier"], 1)
	}
	return t
}

// evenly draws from 0 to n-1 without rapid's liking for small numbers, and still shrinks toward 0.
func evenly(n int) *rapid.Generator[int] {
	return rapid.Map(rapid.SliceOfN(rapid.Bool(), 8, 8), func(bits []bool) (number int) {
		for _, bit := range bits {
			if number *= 2; bit {
				number++
			}
		}
		return number * n / 256
	})
}

func oneIn(r *rapid.T, n int, label string) bool { return evenly(n).Draw(r, label) == n-1 }

func anyOf[T any](r *rapid.T, label string, items ...T) T {
	return items[evenly(len(items)).Draw(r, label)]
}

func (v values) needsAPI() bool {
	return v["Auto Mode"] == "on" || strings.Contains(v["remote node networks"], "/")
}

func (v values) isPossible() bool {
	return (v["public endpoint"] == "on" || v["private endpoint"] == "on") &&
		(v["authentication"] != "CONFIG_MAP" || !v.needsAPI()) &&
		(v["autoscaler sync period"] == "15s" || v["tier"] != "standard")
}

// oneWay holds the one-way settings, with their values in order.
var oneWay = map[string][]string{
	"version":        {"1.34", "1.35", "1.36", "1.37"},
	"authentication": {"CONFIG_MAP", "API_AND_CONFIG_MAP", "API"},
	"egress":         {"AWS_MANAGED", "CUSTOMER_ROUTED"},
	"encryption key": {"none", key1, key2, alias},
}

func stepsUp(name string, from, to values) int {
	return slices.Index(oneWay[name], to[name]) - slices.Index(oneWay[name], from[name])
}

// mustSucceed reports whether the provider has promised to make this change to a live cluster in place.
func mustSucceed(live, was, wants values) bool {
	target := maps.Clone(live)
	for name := range wants {
		if was[name] != wants[name] {
			target[name] = wants[name]
		}
	}
	for _, name := range []string{"name", "role", "creator is admin", "present", "logical ID"} {
		if was[name] != wants[name] {
			return false
		}
	}
	for name := range oneWay {
		if stepsUp(name, live, target) < 0 {
			return false
		}
	}
	isValid := wants.isPossible() && wants["family"] == "ipv4" && (wants["Auto Mode"] == "on" || wants["node pools"] == "none") &&
		(wants["creator is admin"] == "true" || wants["authentication"] != "CONFIG_MAP")
	return isValid && target.isPossible() && was["policy"] != "observe" &&
		(live["encryption key"] == "none" || live["encryption key"] == target["encryption key"]) &&
		(stepsUp("version", live, target) <= 1 || wants["may downgrade"] != "")
}

// drifts are changes that someone makes in the console, and the choices that catch up with them.
var drifts = []struct {
	option string
	choice int
	apply  func(*types.Cluster)
}{
	{"public endpoint", 2, closeEndpoint},
	{"public CIDRs", 1, func(c *types.Cluster) { c.ResourcesVpcConfig.PublicAccessCidrs = []string{"1.2.3.0/24"} }},
	{"logs", 3, func(c *types.Cluster) {
		c.Logging.ClusterLogging = []types.LogSetup{{Enabled: new(true), Types: []types.LogType{"scheduler"}}}
	}},
	{"tag a", 1, func(c *types.Cluster) { c.Tags["a"] = "1" }},
	{"security groups", 1, func(c *types.Cluster) { c.ResourcesVpcConfig.SecurityGroupIds = []string{"sg-0a"} }},
	{"deletion protection", 1, func(c *types.Cluster) { c.DeletionProtection = new(true) }},
	{"authentication", 2, func(c *types.Cluster) { c.AccessConfig.AuthenticationMode = "API" }},
	{"version", 2, func(c *types.Cluster) { c.Version = new(max(*c.Version, "1.36")) }},
}
