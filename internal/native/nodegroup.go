package native

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/validation"
)

// firstWithoutAL2 is the first version for which EKS has no Amazon Linux 2 images.
const firstWithoutAL2 = "1.33"

var minorVersion = regexp.MustCompile(`^v?(\d+\.\d+)`)

// minorOf returns the "1.35" of a known "1.35", "1.35.2-20261201" or "v1.35.2-eksbuild.1", or else "".
func minorOf(v *template.Value) string {
	if match := minorVersion.FindStringSubmatch(text(v)); match != nil {
		return match[1]
	}
	return ""
}

// isLater is false unless both versions are known.
func isLater(version, than string) bool {
	distance, _ := validation.MinorDistance(than, version)
	return distance > 0
}

// PinnedVersion returns the Kubernetes version that a node group's properties state, or "".
func PinnedVersion(properties *template.Value) string {
	if version := properties.Get("Version"); version.Kind != template.Absent {
		return minorOf(version)
	}
	return releaseMinor(properties)
}

// releaseMinor returns the Kubernetes version of ReleaseVersion. Bottlerocket numbers its releases itself.
func releaseMinor(properties *template.Value) string {
	if amiType := properties.Get("AmiType"); !amiType.Known() || strings.HasPrefix(amiType.Text, "BOTTLEROCKET") {
		return ""
	}
	return minorOf(properties.Get("ReleaseVersion"))
}

func (a *assessment) oldNodeVersion() string {
	return cmp.Or(a.LiveVersion, PinnedVersion(a.Old))
}

// mayMoveNodes reports whether an update may give the nodes another image.
func (a *assessment) mayMoveNodes() bool {
	return slices.ContainsFunc(slices.Concat(a.Changed, a.Unresolved), selectsImage)
}

func selectsImage(property string) bool {
	return isVersion(property) || property == "LaunchTemplate"
}

func isVersion(property string) bool {
	return property == "Version" || property == "ReleaseVersion"
}

// settleNodeVersion works out the version that the later rules check. Without
// Version, a node group takes its cluster's at creation and stays there.
func settleNodeVersion(a *assessment) {
	switch {
	case a.creates() && at(a.New, "Version").Kind == template.Absent:
		a.Version = a.After.Version
	case a.creates(), a.mayMoveNodes():
		a.Version = PinnedVersion(a.New)
	default:
		a.Version = a.oldNodeVersion()
	}
}

func nodesRoll(a *assessment) {
	if a.Action == plan.Update && a.mayMoveNodes() {
		a.risk(RollsNodes, slices.ContainsFunc(a.Changed, selectsImage))
	}
}

// failsInPlace reports an update that EKS cannot make. It only warns if the resource may be replaced instead.
func (a *assessment) failsInPlace(rule Rule, property, format string, args ...any) {
	a.Findings = append(a.Findings, Finding{rule, len(a.Replacement.Possible) == 0, property, fmt.Sprintf(format, args...)})
}

func versionChangesAlone(a *assessment) {
	moved := slices.IndexFunc(a.Changed, func(name string) bool { return isVersion(name) && isStated(a.New.Get(name)) })
	others := slices.DeleteFunc(slices.Clone(a.Changed), isVersion)
	const message = "CloudFormation %s change a node group's %s together with its %s. Deploy the other change first, and the new version after it."
	switch settings := slices.DeleteFunc(slices.Clone(others), selectsImage); {
	case a.Action != plan.Update:
	case moved >= 0 && len(others) > 0:
		a.failsInPlace(VersionNotAlone, a.Changed[moved], message, "cannot", a.Changed[moved], strings.Join(others, " and "))
	case slices.Contains(others, "LaunchTemplate") && len(settings) > 0: // Users' reports of this disagree.
		a.warn(VersionNotAlone, "LaunchTemplate", message, "often fails to", "LaunchTemplate", strings.Join(settings, " and "))
	}
}

// launchTemplateStays lets one template be given by its Id before and by its Name after.
func launchTemplateStays(a *assessment) {
	if a.Action != plan.Update {
		return
	}
	old, updated := a.Old.Get("LaunchTemplate"), a.New.Get("LaunchTemplate")
	differs := func(key string) bool {
		return isStated(old.Get(key)) && isStated(updated.Get(key)) && template.Differ(old.Get(key), updated.Get(key))
	}
	const way = "To change it, replace the node group: give it a new NodegroupName, or a new logical ID if it has no name."
	switch {
	case differs("Id"), differs("Name"), old.Kind == template.Absent && updated.Kind == template.Map:
		a.failsInPlace(OtherLaunchTemplate, "LaunchTemplate", "A node group can only take new versions of the launch template that it was created with. "+way)
	case old.Kind == template.Map && updated.Kind == template.Absent:
		a.warn(OtherLaunchTemplate, "LaunchTemplate", "EKS has no update that takes a node group's launch template away. "+way)
	}
}

func sizesAreInOrder(a *assessment) {
	least, leastErr := strconv.Atoi(text(at(a.New, "ScalingConfig.MinSize")))
	most, mostErr := strconv.Atoi(text(at(a.New, "ScalingConfig.MaxSize")))
	if a.sets("ScalingConfig") && leastErr == nil && mostErr == nil && least > most {
		a.fail(SizesOutOfOrder, "ScalingConfig", "MinSize is %d, which is above the MaxSize of %d. Raise MaxSize, or lower MinSize.", least, most)
	}
}

func releaseMatchesVersion(a *assessment) {
	if release := releaseMinor(a.New); (a.sets("Version") || a.sets("ReleaseVersion")) && (isLater(release, a.Version) || isLater(a.Version, release)) {
		a.fail(ReleaseMismatch, "ReleaseVersion", "ReleaseVersion %s is for Kubernetes %s, but the node group will be at %s. "+
			"State a release of %[3]s, or remove ReleaseVersion to get the latest.", a.New.Get("ReleaseVersion"), release, a.Version)
	}
}

func amazonLinux2Ends(a *assessment) {
	amiType := text(a.New.Get("AmiType"))
	if strings.HasPrefix(amiType, "AL2_") && (a.creates() || a.mayMoveNodes()) && a.Version != "" && !isLater(firstWithoutAL2, a.Version) {
		a.fail(AmazonLinux2, "AmiType", "EKS has no %s image for Kubernetes %s, since Amazon Linux 2 ends before %s. "+
			"Change AmiType to AL2023 or Bottlerocket, which replaces the node group.", amiType, a.Version, firstWithoutAL2)
	}
}

// nodesGoBackFirst allows for CloudFormation's order: the cluster, then what refers to it, and deletions last.
func nodesGoBackFirst(a *assessment) {
	old, target := a.oldNodeVersion(), a.After.Version
	movesInTime := a.GoesFirst && a.Action == plan.Update && a.mayMoveNodes()
	if isLater(a.Before.Version, target) && isLater(old, target) && !movesInTime {
		a.fail(NodesAhead, "Version", "The node group is still at %s when its cluster goes back to %s, and EKS allows none ahead of its cluster. "+
			"Take it to %[2]s or remove it in a deploy of its own, and lower the cluster's version in the next.", old, target)
	}
}

func nodesAreNotAhead(a *assessment) {
	if isLater(a.Version, a.After.Version) && (a.sets("Version") || a.sets("ReleaseVersion")) {
		a.fail(NodesAhead, "Version", "The node group would be at %s, and EKS allows none ahead of its cluster at %s. "+
			"Upgrade the cluster first, or state %[2]s here.", a.Version, a.After.Version)
	}
}

func nodesKeepUp(a *assessment) {
	if !isLater(a.After.Version, a.Before.Version) {
		return
	}
	const way = "To upgrade its nodes too, set its Version to the cluster's."
	switch {
	case isLater(a.After.Version, a.Version):
		a.warn(NodesLeftBehind, "Version", "The node group stays at %s while its cluster goes to %s. "+way, a.Version, a.After.Version)
	case a.Version == "" && !a.creates() && !a.mayMoveNodes():
		a.warn(NodesLeftBehind, "Version", "The node group keeps its version while its cluster goes to %s. "+way, a.After.Version)
	}
}
