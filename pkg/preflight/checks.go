package preflight

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ekscfn/ekscfn/pkg/inventory"
	"github.com/ekscfn/ekscfn/pkg/spec"
	"github.com/ekscfn/ekscfn/pkg/validation"
)

const (
	// maxKubeletSkew is how many minor versions Kubernetes lets a node be behind its control plane.
	maxKubeletSkew = 3
	// firstWithoutAL2 is the first version for which EKS has no Amazon Linux 2 images.
	firstWithoutAL2 = "1.33"

	// longestTimeout is both the default and the maximum of ServiceTimeout.
	longestTimeout = time.Hour
	// autoModeDowngradeTime is the shortest timeout that EKS allows for such a downgrade.
	autoModeDowngradeTime = 2 * time.Hour
)

// networkIssues are the health issues that other subnets or security groups can cure.
var networkIssues = []types.ClusterIssueCode{
	types.ClusterIssueCodeInsufficientFreeAddresses,
	types.ClusterIssueCodeEc2SubnetNotFound,
	types.ClusterIssueCodeEc2SecurityGroupNotFound,
}

func checkVersion(deploy Deploy, inv inventory.Inventory) Findings {
	if !inv.Has(inventory.Versions) {
		return nil
	}
	finding := Finding{Kind: "version", Subject: deploy.target()}
	version, isListed := inv.Version(deploy.target())
	switch isOffered := isListed && version.Status != types.VersionStatusUnsupported; {
	case !isOffered && deploy.occasion() != creation: // EKS rejects such a create itself, before anything has changed.
		finding.Severity, finding.Problem = Error, "EKS does not offer it in this Region"
		finding.Advice = "choose one that aws eks describe-cluster-versions lists"
	case version.Status == types.VersionStatusExtendedSupport:
		finding.Severity, finding.Problem = Warning, "it is in extended support, which costs more"
		finding.Advice = "plan the next upgrade"
		if end := version.EndOfExtendedSupport; !end.IsZero() {
			finding.Advice += " before that ends on " + end.UTC().Format(time.DateOnly)
		}
	default:
		return nil
	}
	return Findings{finding}
}

func checkHealth(deploy Deploy, _ inventory.Inventory) (findings Findings) {
	for _, issue := range deploy.healthIssues() {
		if !deploy.curesIssue(issue) {
			findings = append(findings, Finding{
				Severity: Error, Kind: "health issue", Subject: string(issue.Code),
				Problem: cmp.Or(clause(aws.ToString(issue.Message)), "EKS reports it for the cluster"),
				Details: issue.ResourceIds,
				Advice:  "repair it before the version changes",
			})
		}
	}
	return findings
}

func (d Deploy) healthIssues() []types.ClusterIssue {
	return spec.OrZero(spec.OrZero(d.Cluster).Health).Issues
}

func (d Deploy) curesIssue(issue types.ClusterIssue) bool {
	return issue.Code == types.ClusterIssueCodeUnsupportedVersion || d.changesNetwork() && slices.Contains(networkIssues, issue.Code)
}

func (d Deploy) changesNetwork() bool { return d.changes(spec.SubnetIDs, spec.SecurityGroupIDs) }

func checkNodes(deploy Deploy, inv inventory.Inventory) (findings Findings) {
	for _, group := range inv.Nodegroups {
		if group.Status != string(types.NodegroupStatusDeleting) {
			findings = append(findings, checkNodegroup(deploy, group)...)
		}
	}
	for _, profile := range inv.Profiles {
		findings = append(findings, Finding{
			Severity: Warning, Kind: "Fargate profile", Subject: profile.Name,
			Problem: "running pods keep their Kubernetes version", Advice: "restart them once the cluster is at " + deploy.target(),
		})
	}
	return findings
}

func checkNodegroup(deploy Deploy, group inventory.Nodegroup) (findings Findings) {
	report := func(severity Severity, problem, advice string) {
		findings = append(findings, Finding{Severity: severity, Kind: "node group", Subject: group.Name, Problem: problem, Advice: advice})
	}
	target, isUpgrade := deploy.target(), deploy.occasion() == upgrade
	switch behind := minorsBetween(group.Version, target); {
	case behind < 0:
		report(Error, fmt.Sprintf("version %s would be ahead of the control plane's %s, which Kubernetes does not allow", group.Version, target),
			"take the nodes back in a deploy of their own first")
	case isUpgrade && behind > maxKubeletSkew:
		report(Error, fmt.Sprintf("version %s would be %d minor versions behind %s, and Kubernetes allows %d", group.Version, behind, target, maxKubeletSkew),
			"update the nodes in a deploy of their own first")
	case isUpgrade && behind > 0 && !group.UpdatedAfterwards:
		report(Warning, fmt.Sprintf("version %s will be behind %s", group.Version, target),
			"update the nodes afterwards, unless the same deploy does")
	}
	if strings.HasPrefix(group.AMIType, "AL2_") && minorsBetween(firstWithoutAL2, target) >= 0 {
		report(Warning, "EKS has no Amazon Linux 2 images for "+firstWithoutAL2+" or later", "move to AL2023 or Bottlerocket")
	}
	if group.IsDegraded() {
		findings = append(findings, degraded("node group", group.Name, group.Status, group.Issues))
	}
	return findings
}

// degraded only warns, since a new version may be the repair.
func degraded(kind, name, status string, issues []string) Finding {
	finding := Finding{Severity: Warning, Kind: kind, Subject: name, Degraded: true, Problem: "it is " + status, Advice: "repair it before the version changes"}
	if len(issues) > 0 {
		finding.Problem += " and has health issues"
	}
	for _, issue := range issues {
		finding.Details = append(finding.Details, clause(issue))
	}
	return finding
}

func checkAddons(deploy Deploy, inv inventory.Inventory) (findings Findings) {
	for _, addon := range inv.Addons {
		if addon.IsDegraded() {
			findings = append(findings, degraded("add-on", addon.Name, addon.Status, addon.Issues))
		}
		if !inv.Has(inventory.Addons|inventory.AddonVersions) || addon.IsCompatibleWith(deploy.target()) || deploy.updatesAddon(addon.Name, inv) {
			continue
		}
		finding := Finding{
			Severity: Warning, Kind: "add-on", Subject: addon.Name,
			Problem: fmt.Sprintf("EKS does not list %s as compatible with %s", addon.Version, deploy.target()),
			Advice:  "update it, or list it in VersionChanges.Addons",
		}
		if deploy.occasion() == downgrade {
			finding.Advice = "take it back first, since the provider never lowers an add-on"
		} else if deploy.VersionChanges.Follows(addon.Name) {
			finding.Advice = "choose its version yourself, since the provider finds no newer default"
		}
		findings = append(findings, finding)
	}
	return findings
}

// updatesAddon reports whether the deploy gives an add-on another version.
func (d Deploy) updatesAddon(name string, inv inventory.Inventory) bool {
	return d.changes("addons."+name) ||
		slices.ContainsFunc(inv.Addons, func(addon inventory.Addon) bool { return addon.Name == name && addon.UpdatedAfterwards })
}

func checkKey(deploy Deploy, _ inventory.Inventory) Findings {
	if deploy.addedKey() == "" || deploy.UnretainedKey == "" {
		return nil
	}
	return Findings{{
		Severity: Error, Kind: "key", Subject: deploy.UnretainedKey,
		Problem: "the cluster keeps its key for good, but a rollback would delete it, and a cluster cannot be recovered without its key",
		Advice:  "give the key DeletionPolicy: Retain (in the CDK, RemovalPolicy.RETAIN)",
	}}
}

// checkTime reports the first step that would outlast the request. CloudFormation
// would then roll the stack back while EKS carries on with a change that stays.
func checkTime(deploy Deploy, _ inventory.Inventory) Findings {
	timeout := cmp.Or(deploy.Timeout, longestTimeout)
	var end, lastOneWayEnd time.Duration
	var late string
	for _, step := range deploy.Steps {
		if step.LowersVersion && runsAutoMode(deploy.Cluster) {
			step.Duration = autoModeDowngradeTime
		}
		if end += step.Duration; (step.OneWay || step.LowersVersion) && end > timeout {
			late, lastOneWayEnd = cmp.Or(late, step.String()), end
		}
	}
	if late == "" {
		return nil
	}
	advice := fmt.Sprintf("raise ServiceTimeout to %.0f", longestTimeout.Seconds())
	if lastOneWayEnd > longestTimeout {
		advice = "CloudFormation waits an hour at most, so split the change into several deploys, or make it in EKS first"
	}
	return Findings{{
		Severity: Error, Kind: "step", Subject: late,
		Problem: fmt.Sprintf("it cannot be stopped, and would typically end after the ServiceTimeout of %.0f seconds, since the steps take about %.0f minutes",
			timeout.Seconds(), end.Minutes()),
		Advice: advice,
	}}
}

// minorsBetween returns how many minor versions to lies above from, or 0 if they cannot be compared.
func minorsBetween(from, to string) int {
	distance, _ := validation.MinorDistance(from, to)
	return distance
}
