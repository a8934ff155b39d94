package oracle

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ekscfn/ekscfn/internal/simulator"
)

// settings holds the values of a cluster or a profile by name, in the simulator's words.
type settings map[string]string

type set = map[string]bool

const (
	on, off = "on", "off"

	version = "version"
	// addons is no setting of EKS's. It stands for the add-ons that are to follow the version.
	addons          = "add-ons"
	publicEndpoint  = "public endpoint"
	privateEndpoint = "private endpoint"
	publicCIDRs     = "public CIDRs"
	protection      = "deletion protection"
	autoMode        = "Auto Mode"
	encryptionKey   = "encryption key"
	nodePools       = "node pools"

	// clusterSubnets is the value for a profile that has the subnets of its cluster.
	clusterSubnets = "those of the cluster"

	tagPrefix = "tag "
	// changingPrefix marks the value that a running update is about to give a setting.
	changingPrefix = "changing "
)

// dependsOn maps a setting that only counts while a feature is on to that feature.
var dependsOn = map[string]string{publicCIDRs: publicEndpoint, nodePools: autoMode, "node role": autoMode}

func isTag(name string) bool { return strings.HasPrefix(name, tagPrefix) }

func isOneWay(name string) bool {
	return slices.Contains([]string{version, addons, "authentication", "egress", encryptionKey}, name)
}

// cannotGoBack reports whether a one-way setting is past the value that it is to get.
func cannotGoBack(name string, from, to settings) bool {
	if name == version {
		return isOlder(to[name], from[name])
	}
	return isOneWay(name) && from[name] != defaults[name] && to[name] != "API"
}

// isRisky reports whether the update that takes a setting from one state to another
// widens access, destroys nodes or lifts protection.
func isRisky(name string, from, to settings) bool {
	turns := func(name, value string) bool { return from[name] != value && to[name] == value }
	switch name {
	case publicEndpoint, publicCIDRs, privateEndpoint:
		return turns(publicEndpoint, on) || to[publicEndpoint] == on && from[publicCIDRs] != "0.0.0.0/0" && !includes(from[publicCIDRs], to[publicCIDRs])
	case autoMode, nodePools, "node role":
		return turns(autoMode, off) || !includes(to[nodePools], from[nodePools])
	case protection:
		return turns(protection, off)
	}
	return false
}

func includes(list, other string) bool {
	items := strings.Split(list, ", ")
	return other == "none" || !slices.ContainsFunc(strings.Split(other, ", "), func(item string) bool { return !slices.Contains(items, item) })
}

func (s settings) isChanging(name string) bool {
	_, changing := s[changingPrefix+name]
	return changing
}

// withPendingChanges returns the settings as they will be once the running update has succeeded.
func (s settings) withPendingChanges() settings {
	next := maps.Clone(s)
	for name, value := range s {
		if name, isPending := strings.CutPrefix(name, changingPrefix); isPending {
			next[name] = value
		}
	}
	return next
}

// settingNames returns the names that the oracle judges: no tag but those that templates have stated.
func (o *Oracle) settingNames(of settings) set {
	names := set{}
	for name := range of {
		if !isTag(name) && !strings.HasPrefix(name, changingPrefix) {
			names[name] = true
		}
	}
	for key := range o.tagKeys {
		if of != nil {
			names[tagPrefix+key] = true
		}
	}
	return names
}

// observation is a cluster or a profile as EKS has it now.
type observation struct {
	settings    settings
	usable      bool
	hasChildren bool
	created     time.Time
}

// currentAndPending returns a setting's value and, if an update of it is running, the next one.
func (o *observation) currentAndPending(name string) []string {
	if o.settings.isChanging(name) {
		return []string{o.settings[name], o.settings[changingPrefix+name]}
	}
	return []string{o.settings[name]}
}

func (o *Oracle) observe(at address) *observation { return observe(o.sim, at) }

func (o *Oracle) settingsOf(at address) settings {
	return cmp.Or(o.observe(at), &observation{}).settings
}

// observe returns nil if there is nothing at the address.
func observe(sim *simulator.Simulator, at address) *observation {
	cluster, profiles := sim.Cluster(at.cluster), sim.Profiles(at.cluster)
	if profile := profiles[at.profile]; profile != nil {
		return &observation{settings: profileSettings(profile, cluster), usable: profile.Status == types.FargateProfileStatusActive}
	}
	if cluster == nil || at.profile != "" {
		return nil
	}
	values := clusterSettings(cluster)
	for _, update := range sim.Updates(at.cluster) {
		for _, change := range update.Changes {
			if update.Finished.IsZero() && update.Kind != simulator.AddonUpdate {
				values[changingPrefix+change.Setting] = change.To
			}
		}
	}
	usable := cluster.Status == types.ClusterStatusActive || cluster.Status == types.ClusterStatusUpdating
	hasChildren := len(profiles)+len(sim.Nodegroups(at.cluster)) > 0
	return &observation{settings: values, usable: usable, hasChildren: hasChildren, created: *cluster.CreatedAt}
}

func clusterSettings(cluster *types.Cluster) settings {
	values := tagSettings(cluster.Tags)
	values["name"], values["role"] = aws.ToString(cluster.Name), aws.ToString(cluster.RoleArn)
	values["IP family"] = string(cluster.KubernetesNetworkConfig.IpFamily)
	for _, setting := range simulator.SettingsOf(cluster) {
		values[setting.Name] = setting.Value
	}
	if values[nodePools] == "none" {
		values["node role"] = "none" // EKS keeps the role, which nothing uses then.
	}
	return values
}

func profileSettings(profile *types.FargateProfile, cluster *types.Cluster) settings {
	values := tagSettings(profile.Tags)
	selectors, _ := json.Marshal(profile.Selectors) // They are plain data.
	values["name"], values["role"] = aws.ToString(profile.FargateProfileName), aws.ToString(profile.PodExecutionRoleArn)
	values["selectors"], values["subnets"] = string(selectors), strings.Join(slices.Sorted(slices.Values(profile.Subnets)), ", ")
	if slices.Equal(profile.Subnets, cluster.ResourcesVpcConfig.SubnetIds) {
		values["subnets"] = clusterSubnets
	}
	return values
}

func tagSettings(tags map[string]string) settings {
	values := settings{}
	for key, text := range tags {
		values[tagPrefix+key] = "=" + text // An empty tag differs from none.
	}
	return values
}
