package preflight

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ekscfn/ekscfn/pkg/inventory"
)

// EKS gives an insight no type, so these parts of their names have to tell them apart.
const (
	aboutAddons    = "add-on version compatibility"
	aboutHealth    = "cluster health"
	aboutSkew      = "version skew"
	aboutProxySkew = "kube-proxy " + aboutSkew
)

func isAbout(insight inventory.Insight, topic string) bool {
	return strings.Contains(strings.ToLower(insight.Name), topic)
}

func checkInsights(deploy Deploy, inv inventory.Inventory) (findings Findings) {
	for _, insight := range inv.Insights {
		if minorsBetween(deploy.target(), insight.KubernetesVersion) > 0 || deploy.updatesAll(insight.IncompatibleAddons, inv) {
			continue
		}
		finding := Finding{
			Kind: "insight", Subject: insight.Name, Waiver: insight.Name,
			Problem: strings.TrimSuffix(fmt.Sprintf("EKS reports %s: %s", insight.Status, clause(insight.Reason)), ": "),
			Details: slices.Concat(describeCallers(insight.Callers, deploy.Now), insight.IncompatibleAddons),
		}
		finding.Severity, finding.Advice = deploy.weigh(insight)
		findings = append(findings, finding)
	}
	return findings
}

// updatesAll reports whether there are add-ons, and the deploy updates every one of them.
func (d Deploy) updatesAll(addons []string, inv inventory.Inventory) bool {
	return len(addons) > 0 && !slices.ContainsFunc(addons, func(name string) bool { return !d.updatesAddon(name, inv) })
}

// weigh minds that EKS says ERROR only about the next version. What will break
// in a later one is a WARNING until the cluster gets near it.
func (d Deploy) weigh(insight inventory.Insight) (_ Severity, advice string) {
	versions, isWarning := d.versions(), insight.Status == types.InsightStatusValueWarning
	switch {
	case d.curesInsight(insight):
		return Warning, "this deploy should cure it"
	case len(insight.IncompatibleAddons) > 0 || isAbout(insight, aboutAddons): // The details need eks:DescribeInsight.
		return Warning, insightAdvice(insight) // The same deploy may update an AWS::EKS::Addon after the cluster.
	case isWarning && len(versions) > 1 && isAbout(insight, aboutSkew): // It names the next version, however far the deploy goes.
		return Error, "it would fall further behind with each version, so update it first or move one version at a time"
	case insight.Status == types.InsightStatusValueError, isWarning && minorsBetween(versions[0], insight.KubernetesVersion) > 0:
		return Error, insightAdvice(insight)
	}
	return Warning, insightAdvice(insight)
}

func (d Deploy) curesInsight(insight inventory.Insight) bool {
	if isAbout(insight, aboutHealth) {
		// It is about the cluster's health issues, of which it may be up to a day behind.
		issues := d.healthIssues()
		oneRemains := slices.ContainsFunc(issues, func(issue types.ClusterIssue) bool { return !d.curesIssue(issue) })
		return !oneRemains && (len(issues) > 0 || d.changesNetwork())
	}
	return isAbout(insight, aboutProxySkew) && d.changes("addons.kube-proxy")
}

func insightAdvice(insight inventory.Insight) string {
	if len(insight.Callers) > 0 {
		return "update the callers, and waive the insight once they have stopped, since EKS counts calls for 30 days"
	}
	return cmp.Or(clause(insight.Recommendation), "fix the cause") + ", then run aws eks start-insights-refresh"
}

func describeCallers(callers []inventory.Caller, now time.Time) []string {
	descriptions := make([]string, len(callers))
	for i, caller := range callers {
		descriptions[i] = fmt.Sprintf("%s last called %s", caller.UserAgent, cmp.Or(caller.API, "it"))
		if last := caller.LastRequest; !last.IsZero() {
			descriptions[i] += fmt.Sprintf(" on %s, %s ago", last.UTC().Format(time.DateOnly), roughly(now.Sub(last)))
		}
	}
	return descriptions
}
