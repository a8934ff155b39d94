package plan

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ekscfn/ekscfn/pkg/spec"
)

// diff brings the request's three sides into normal form.
func (r Request) diff() diff {
	stated, previous := flatten(&r.New.Config), spec.Settings{}
	if r.Old != nil {
		previous = flatten(&r.Old.Config)
	}
	observed := previous
	if r.Live != nil {
		observed = observe(r.Live, previous)
	}
	defaults := defaultsFor(observed, r.Live)
	d := diff{
		old:    withDefaults(previous, defaults),
		new:    withDefaults(stated, defaults),
		live:   withDefaults(observed, defaults),
		adopts: r.rules().adopts(),

		history: r.History,
	}
	d.assumeHiddenSettings()
	d.resolveKeyAlias()
	if d.new[spec.ServiceCidr] == "" && isChosenByEKS(d.live[spec.ServiceCidr]) {
		assign(d.new, d.live, spec.ServiceCidr)
		assign(d.old, d.live, spec.ServiceCidr)
	}
	// CIDRs had no effect while the endpoint was off, so they are compared only with the default when it is turned on or off.
	if wasOn, isOn := d.old.IsOn(spec.PublicAccess), d.new.IsOn(spec.PublicAccess); isOn && !wasOn {
		assign(d.old, defaults, spec.PublicAccessCidrs)
	} else if wasOn && !isOn {
		assign(d.new, defaults, spec.PublicAccessCidrs)
	}
	d.ignoreWhileOff(spec.PublicAccess, spec.PublicAccessCidrs)
	d.ignoreWhileOff(spec.Compute, spec.NodePools, spec.NodeRoleArn, spec.GatewayAPI)
	d.putInPlay(stated)
	return d
}

// ignoreWhileOff takes no account of a change to settings that have no effect in
// either template. They would have one if someone has turned their switch on in the console.
func (d diff) ignoreWhileOff(switchPath string, paths ...string) {
	if !d.old.IsOn(switchPath) && !d.new.IsOn(switchPath) {
		assign(d.old, d.new, paths...)
	}
}

// observe takes the old template's word if a reply lacks the network, since the default is an open endpoint.
func observe(live *types.Cluster, previous spec.Settings) spec.Settings {
	observed := flatten(live)
	if live.ResourcesVpcConfig == nil {
		assign(observed, previous, below(differences(previous, nil), "resourcesVpcConfig")...)
	}
	return observed
}

// assumeHiddenSettings fills in the two flags that DescribeCluster does not show. They are as
// the old template says, unless it was refused for changing them, and as the new one says
// if that adopts the cluster, or the old one may never have been applied.
func (d diff) assumeHiddenSettings() {
	for _, f := range createOnly {
		switch {
		case !f.Hidden:
		case d.adopts, d.history.OldMayNotBeApplied && !d.history.Found.has(f.Path):
			d.live[f.Path] = d.new[f.Path]
		case d.history.Found.has(f.Path):
			d.live[f.Path] = strconv.FormatBool(!d.history.Found.confirms(f.Path, "false"))
		default:
			d.live[f.Path] = d.old[f.Path]
		}
	}
}

// resolveKeyAlias takes an alias to name the cluster's key, since EKS shows only the
// key's ARN. That does not hold for a template that swaps one alias for another.
func (d *diff) resolveKeyAlias() {
	old, alias, key := d.old[spec.Encryption], d.new[spec.Encryption], d.live[spec.Encryption]
	if !isAlias(alias) || key == "" || isAlias(key) || isAlias(old) && old != alias && !d.adopts {
		return
	}
	if old != alias || d.adopts {
		d.notes = append(d.notes, fmt.Sprintf("the cluster keeps its key %s, which EKS gives no way to compare with %s", key, alias))
	}
	d.new[spec.Encryption] = key
	if old == alias {
		d.old[spec.Encryption] = key
	}
}

func isAlias(key string) bool {
	return strings.HasPrefix(key, "alias/") || strings.Contains(key, ":alias/")
}

// Normal returns the settings of a Config, less those that only spell out a default.
// Two Configs that mean the same give equal results.
func Normal(config any) spec.Settings {
	settings := flatten(config)
	for _, f := range allFields() {
		if settings[f.Path] == f.Default {
			delete(settings, f.Path)
		}
	}
	return settings
}

func isChosenByEKS(serviceCidr string) bool {
	return serviceCidr == "10.100.0.0/16" || serviceCidr == "172.20.0.0/16"
}

// defaultsFor returns what a fresh create of this kind of cluster would give.
func defaultsFor(observed spec.Settings, live *types.Cluster) spec.Settings {
	fields := allFields()
	defaults := make(spec.Settings, 2*len(fields)) // Its clones have room for what a Config adds.
	for _, f := range fields {
		if f.Default != "" {
			defaults[f.Path] = f.Default
		}
	}
	// Older IPv6 clusters have an IPv4 endpoint, under amazonaws.com, and reject IPv6 ranges.
	if observed[spec.IPFamily] == string(types.IpFamilyIpv6) && (live == nil || strings.Contains(aws.ToString(live.Endpoint), ".api.")) {
		defaults[spec.PublicAccessCidrs] = everyAddress
	}
	return defaults
}

func withDefaults(settings, defaults spec.Settings) spec.Settings {
	result := maps.Clone(defaults)
	for path, value := range settings {
		if value != "" {
			result[path] = value
		}
	}
	return result
}

var allFields = sync.OnceValue(func() []Field {
	fields := slices.Clone(createOnly)
	for _, kind := range kinds {
		fields = append(fields, kind.Fields...)
	}
	return fields
})

// ConfigOf returns a Config that describes a live cluster, leaving out defaults
// and what has no effect. Adopting the cluster with it changes nothing.
func ConfigOf(live *types.Cluster) map[string]any {
	observed := flatten(live)
	defaults := defaultsFor(observed, live)
	settings := pick(observed, within(differences(defaults, withDefaults(observed, defaults)), allFields())...)
	if settings[spec.PublicAccess] == "false" {
		delete(settings, spec.PublicAccessCidrs)
	}
	if !settings.IsOn(spec.Compute) {
		maps.DeleteFunc(settings, func(path, _ string) bool { return spec.Within(path, "computeConfig") || path == spec.GatewayAPI })
	} else if settings[spec.NodePools] == "" {
		delete(settings, spec.NodeRoleArn)
	}
	return settings.Config()
}
