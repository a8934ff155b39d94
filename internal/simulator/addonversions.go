package simulator

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
)

// AddonVersion is one version of an add-on that EKS offers.
type AddonVersion struct {
	Version string
	// Compatible lists the Kubernetes versions that it runs on.
	Compatible []string
	// DefaultFor lists those of them that it is the default for.
	DefaultFor []string
}

// SetAddonVersions replaces what EKS offers of an add-on. They are listed in this order.
func (s *Simulator) SetAddonVersions(addon string, versions ...AddonVersion) {
	defer s.lock()()
	s.addonCatalog()[addon] = versions
}

// OfferAddonVersion adds a version that the catalog lacks, as compatible with every
// Kubernetes version. It becomes the default of an add-on that is new too.
func (s *Simulator) OfferAddonVersion(addon, version string) {
	defer s.lock()()
	offered, added := s.addonCatalog()[addon], AddonVersion{Version: version}
	for minor := oldestMinor; minor <= s.newestMinor(); minor++ {
		added.Compatible = append(added.Compatible, versionOf(minor))
	}
	if len(offered) == 0 {
		added.DefaultFor = added.Compatible
	}
	if !slices.ContainsFunc(offered, func(v AddonVersion) bool { return v.Version == version }) {
		s.addonCatalog()[addon] = append(offered, added)
	}
}

// DefaultAddonVersion returns an add-on's default for a Kubernetes version, or "" if it has none.
func (s *Simulator) DefaultAddonVersion(addon, kubernetesVersion string) string {
	defer s.lock()()
	return s.defaultAddonVersion(addon, kubernetesVersion)
}

func (s *Simulator) defaultAddonVersion(addon, kubernetesVersion string) string {
	for _, offered := range s.addonCatalog()[addon] {
		if slices.Contains(offered.DefaultFor, kubernetesVersion) {
			return offered.Version
		}
	}
	return ""
}

func (s *Simulator) checkAddonOffered(c *cluster, addon, version string) *Error {
	for _, offered := range s.addonCatalog()[addon] {
		if offered.Version == version && slices.Contains(offered.Compatible, *c.state.Version) {
			return nil
		}
	}
	return invalidParameter("Addon version specified is not supported")
}

// addonCatalog is built on first use, since most simulations have no add-ons.
func (s *Simulator) addonCatalog() map[string][]AddonVersion {
	if s.addonVersions == nil {
		s.addonVersions = newAddonCatalog(s.newestMinor())
	}
	return s.addonVersions
}

// newAddonCatalog makes up versions that are as awkward as the real ones. They
// have no order, the default is neither the newest nor the last as text,
// vpc-cni's default moves two of its minors at a time, and adot has no default.
func newAddonCatalog(newest int) map[string][]AddonVersion {
	between := func(first, last int) (versions []string) {
		for minor := max(first, oldestMinor); minor <= min(last, newest); minor++ {
			versions = append(versions, versionOf(minor))
		}
		return versions
	}
	all := between(oldestMinor, newest)
	catalog := map[string][]AddonVersion{"adot": {{"v0.99.0-eksbuild.1", all, nil}, {"v0.100.0-eksbuild.1", all, nil}}}
	offer := func(addon string, compatible, defaultFor []string, format string, number int) {
		catalog[addon] = append(catalog[addon], AddonVersion{fmt.Sprintf(format, number), compatible, defaultFor})
	}
	for minor := oldestMinor; minor <= newest; minor++ {
		own, age := between(minor, minor), minor-oldestMinor
		offer("kube-proxy", between(minor, minor+2), nil, "v1.%d.0-eksbuild.9", minor)
		offer("kube-proxy", between(minor, minor+2), own, "v1.%d.0-eksbuild.10", minor)
		offer("kube-proxy", between(minor, minor+2), nil, "v1.%d.3-eksbuild.1", minor)
		offer("coredns", between(minor, minor+1), own, "v1.%d.1-eksbuild.1", 6+age)
		offer("vpc-cni", all, own, "v1.%d.0-eksbuild.1", 6+2*age)
		offer("vpc-cni", all, nil, "v1.%d.0-eksbuild.1", 7+2*age)
	}
	for _, versions := range catalog {
		// Any order will do that is the same every time and means nothing.
		slices.SortStableFunc(versions, func(a, b AddonVersion) int { return cmp.Compare(checksum(a.Version), checksum(b.Version)) })
	}
	return catalog
}

func checksum(text string) uint32 { return crc32.ChecksumIEEE([]byte(text)) }

func (s *Simulator) describeAddonVersions(r *request) (reply, *Error) {
	found := map[string][]types.AddonVersionInfo{}
	for addon, versions := range s.addonCatalog() {
		if !passes(r.query["addonName"], addon) {
			continue
		}
		for _, offered := range versions {
			if info := offered.described(r.query["kubernetesVersion"]); len(info.Compatibilities) > 0 {
				found[addon] = append(found[addon], info)
			}
		}
	}
	names, next := page(s, r, found)
	out := &eks.DescribeAddonVersionsOutput{Addons: []types.AddonInfo{}, NextToken: next}
	for _, name := range names {
		out.Addons = append(out.Addons, types.AddonInfo{AddonName: &name, AddonVersions: found[name]})
	}
	return out, nil
}

func (v AddonVersion) described(kubernetesVersions []string) types.AddonVersionInfo {
	info := types.AddonVersionInfo{AddonVersion: &v.Version}
	for _, version := range v.Compatible {
		if passes(kubernetesVersions, version) {
			info.Compatibilities = append(info.Compatibilities, types.Compatibility{
				ClusterVersion:   &version,
				DefaultVersion:   slices.Contains(v.DefaultFor, version),
				PlatformVersions: []string{"*"},
			})
		}
	}
	return info
}
