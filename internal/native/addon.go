package native

import (
	"slices"
	"strings"

	"github.com/ekscfn/ekscfn/pkg/inventory"
)

func addonVersionIsOffered(a *assessment) {
	name, version, target := a.Name(a.New), text(a.New.Get("AddonVersion")), a.After.Version
	if version == "" || target == "" {
		return
	}
	isOffered := inventory.Addon{Version: version, Offered: a.Offered}.IsCompatibleWith(target)
	wasAsked, upgrades := len(a.Offered) > 0, isLater(target, a.Before.Version)
	builtFor := "" // Only kube-proxy's versions name a Kubernetes version.
	if name == "kube-proxy" {
		builtFor = minorOf(a.New.Get("AddonVersion"))
	}
	switch {
	case isOffered:
	case a.sets("AddonVersion") && (wasAsked || isLater(builtFor, target)):
		a.fail(AddonNotOffered, "AddonVersion", "EKS does not offer %s %s for Kubernetes %s. %s", name, version, target, a.wayToOfferedVersion())
	case a.sets("AddonVersion"), !upgrades:
	case wasAsked:
		a.warn(AddonLeftBehind, "AddonVersion", "%s stays pinned to %s, which EKS does not offer for Kubernetes %s. %s", name, version, target, a.wayToOfferedVersion())
	case builtFor != target:
		a.warn(AddonLeftBehind, "AddonVersion", "%s stays pinned to %s, which may not support Kubernetes %s. Use plan --stack to ask EKS.", name, version, target)
	}
}

func (a *assessment) wayToOfferedVersion() string {
	for _, offered := range a.Offered {
		if slices.Contains(offered.DefaultFor, a.After.Version) {
			return "State one that it does, such as the default, " + offered.Name + "."
		}
	}
	return "State one that aws eks describe-addon-versions lists."
}

func addonVersionIsSetOnce(a *assessment) {
	if name := a.Name(a.New); isStated(a.New.Get("AddonVersion")) && a.After.VersionChanges.Follows(name) {
		a.warn(AddonSetTwice, "AddonVersion", "%s is pinned, but also follows its cluster through VersionChanges.Addons, and the two undo each other. "+
			"Remove AddonVersion, or list only the other add-ons there.", name)
	}
}

// addonIsPreserved reads the old properties, since those are what a Delete carries.
func addonIsPreserved(a *assessment) {
	if a.deletesOld() && !strings.EqualFold(text(a.Old.Get("PreserveOnDelete")), "true") {
		a.warn(AddonNotPreserved, "PreserveOnDelete", "Deleting the add-on %s removes its pods from the cluster. "+
			"To keep them, deploy PreserveOnDelete: true first.", a.Name(a.Old))
	}
}
