// Package preflight checks a deploy before it takes a step that cannot be taken
// back. It is pure: the planned steps and what was read about the cluster go in,
// and findings come out.
package preflight

import (
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ekscfn/ekscfn/pkg/inventory"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// Deploy is what is about to be done to a cluster.
type Deploy struct {
	// Cluster is the live cluster. It is nil when only templates are compared.
	Cluster *types.Cluster
	// CreatesAt is the version of a cluster that is about to be created, if its Config
	// states one. There are no Steps then, and the findings are only warnings.
	CreatesAt string
	// Steps include those for add-ons, which take time too.
	Steps          []plan.Step
	VersionChanges spec.VersionChanges
	// Timeout is the resource's ServiceTimeout. Zero means CloudFormation's default.
	Timeout time.Duration
	Now     time.Time
	// UnretainedKey is the logical ID of the stack's resource that holds the key
	// which the deploy adds, if that resource lacks DeletionPolicy: Retain.
	UnretainedKey string
}

// KeyToCheck returns the ARN or alias of the key for which Check needs UnretainedKey.
// It is empty if the deploy adds no key, or waives the check.
func KeyToCheck(deploy Deploy) string {
	if deploy.waives(keyCheck) {
		return ""
	}
	return deploy.addedKey()
}

// Needs returns the parts of the inventory that Check looks at. A check that is
// waived as a whole needs nothing, so a waiver also gets past a read that keeps failing.
func Needs(deploy Deploy) (parts inventory.Part) {
	for _, check := range checks {
		if check.appliesTo&deploy.occasion() != 0 && !deploy.waives(check.name) {
			parts |= check.needs
		}
	}
	return parts
}

// Check runs every check that applies, in the order of the table. It looks only
// at the parts that the inventory has.
func Check(deploy Deploy, inv inventory.Inventory) Findings {
	var findings Findings
	for _, check := range checks {
		if check.appliesTo&deploy.occasion() == 0 {
			continue
		}
		for _, finding := range slices.Concat(check.run(deploy, inv), check.gaps(deploy, inv)) {
			finding.Check = check.name
			findings = append(findings, deploy.withWaiver(finding))
		}
	}
	return findings
}

// gaps reports what a check did not look at, because of a waiver or a missing permission.
func (c check) gaps(deploy Deploy, inv inventory.Inventory) (findings Findings) {
	if deploy.waives(c.name) && c.needs&^inv.Parts != 0 {
		return Findings{{Severity: Warning, Problem: fmt.Sprintf("the %s check was not made", c.name), Advice: "remove the waiver after this deploy"}}
	}
	for _, action := range inv.MissingActions(c.needs) {
		findings = append(findings, Finding{
			Severity: Warning,
			Problem:  fmt.Sprintf("the %s check could not read all that it needs, and passed over the rest", c.name),
			Advice:   "allow " + action,
		})
	}
	return findings
}

// withWaiver says how a finding is, or could be, waived.
func (d Deploy) withWaiver(finding Finding) Finding {
	switch {
	case d.VersionChanges.Skips(finding.Check):
		finding.Waiver, finding.Waived = finding.Check, true
	case d.VersionChanges.Skips(finding.Waiver):
		finding.Waived = true
	case d.waives(finding.Check):
		finding.Waiver, finding.Waived = "", true
	case finding.Waiver == "":
		finding.Waiver = finding.Check
	}
	return finding
}

// waives reports whether a whole check is waived. Force waives the insights, as it does in EKS.
func (d Deploy) waives(check string) bool {
	return d.VersionChanges.Skips(check) || check == insightsCheck && d.VersionChanges.Force
}

func (d Deploy) occasion() occasion {
	switch {
	case d.CreatesAt != "":
		return creation
	case slices.ContainsFunc(d.Steps, func(step plan.Step) bool { return step.LowersVersion }):
		return downgrade
	case len(d.versions()) > 0:
		return upgrade
	}
	return sameVersion
}

// versions returns the Kubernetes versions that the steps take the cluster to, in order.
func (d Deploy) versions() (versions []string) {
	for _, step := range d.Steps {
		if change, ok := step.VersionChange(); ok {
			versions = append(versions, change.To)
		}
	}
	return versions
}

// target returns the version that the deploy ends at.
func (d Deploy) target() string {
	if versions := d.versions(); len(versions) > 0 {
		return versions[len(versions)-1]
	}
	return d.CreatesAt
}

// addedKey returns the key that the deploy gives the cluster, if any.
func (d Deploy) addedKey() string {
	for _, step := range d.Steps {
		for _, change := range step.Changes {
			if change.Path == spec.Encryption {
				return change.To
			}
		}
	}
	return ""
}

// changes reports whether a step changes one of the settings.
func (d Deploy) changes(paths ...string) bool {
	return slices.ContainsFunc(d.Steps, func(step plan.Step) bool {
		return slices.ContainsFunc(step.Changes, func(change plan.Change) bool { return slices.Contains(paths, change.Path) })
	})
}
