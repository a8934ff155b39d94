package oracle

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ekscfn/ekscfn/internal/simulator"
)

// checkUpgradeIsReady is called for every update that a request starts. A check that
// lacks permission is passed over.
func (o *Oracle) checkUpgradeIsReady(r *request, activity simulator.Activity) {
	from, to := r.before[version], r.settings[version]
	if from == "" || !r.Deploys() || !isOlder(from, to) || r.before.isChanging(version) {
		return
	}
	if r.target.recordLost && !r.changesFrom(r.old)[version] && activity.Kind != simulator.VersionUpdate {
		return // Nothing tells the provider that an earlier deploy has left an upgrade to this one.
	}
	waives := func(name string) bool { return slices.Contains(r.SkipChecks, name) }
	for _, issue := range cmp.Or(o.sim.Cluster(r.target.cluster).Health, &types.ClusterHealth{}).Issues {
		if issue.Code == types.ClusterIssueCodeIamRoleNotFound && !waives("health") {
			o.Report(UpgradeIsChecked, "%s went ahead to %s over the health issue %s", r, to, issue.Code)
		}
	}
	for _, group := range o.sim.Nodegroups(r.target.cluster) {
		if minor(to)-minor(group.Version) > 3 && !waives("nodes") && !r.wasDenied("ListNodegroups", "DescribeNodegroup") {
			o.Report(UpgradeIsChecked, "%s went ahead to %s over node group %s at %s", r, to, group.Name, group.Version)
		}
	}
	for _, insight := range o.sim.Insights(r.target.cluster) {
		concerns, status := minor(*insight.KubernetesVersion), insight.InsightStatus.Status
		blocks := status == types.InsightStatusValueError && concerns > minor(from) || status == types.InsightStatusValueWarning && concerns > minor(from)+1
		if blocks && concerns <= minor(to) && !r.Force && !waives("insights") && !waives(*insight.Name) && !r.wasDenied("ListInsights") {
			o.Report(UpgradeIsChecked, "%s went ahead to %s over the insight %q", r, to, *insight.Name)
		}
	}
}

func (o *Oracle) checkAddonUpdate(r *request, activity simulator.Activity) {
	if activity.Kind != simulator.AddonUpdate {
		return
	}
	if change := activity.Changes[0]; !r.Deploys() || !r.lists(activity.Child) || isOlder(change.To, change.From) {
		o.Report(AddonsOnlyRise, "%s moved %s from %s to %s", r, activity.Child, change.From, change.To)
	}
}

func (v versionChanges) lists(addon string) bool {
	return slices.Contains(v.Addons, addon) || slices.Contains(v.Addons, "*")
}

var digits = regexp.MustCompile(`\d+`)

func numbersIn(version string) (numbers []int) {
	for _, text := range digits.FindAllString(version, -1) {
		numbers = append(numbers, must(strconv.Atoi(text)))
	}
	return numbers
}

// isOlder compares versions of Kubernetes or of an add-on.
func isOlder(version, other string) bool {
	return slices.Compare(numbersIn(version), numbersIn(other)) < 0
}

func minor(version string) int { return numbersIn(version)[1] }
