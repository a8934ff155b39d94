package lifecycle

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ekscfn/ekscfn/pkg/inventory"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/preflight"
)

// checkSteps makes the checks that come before a deploy's first change.
func (d *decision) checkSteps(live resource, deploy plan.Plan) *Action {
	d.report.Warnings = append(d.report.Warnings, deploy.Notes...)
	if len(deploy.Updates()) == 0 {
		return nil
	}
	checked := d.toCheck(live, deploy)
	read, next := d.readInventory(live, preflight.Needs(checked))
	if next != nil {
		return next
	}
	if checked.UnretainedKey, next = d.findUnretainedKey(checked); next != nil {
		return next
	}
	if refusals := d.reportFindings(checked, read).Refusals(); len(refusals) > 0 {
		return refuse(refusals...)
	}
	d.note("the plan for %s: %s", live.ref, deploy.Outline())
	return nil
}

func (d *decision) toCheck(live resource, deploy plan.Plan) preflight.Deploy {
	seconds, _ := strconv.Atoi(fmt.Sprint(d.new.ServiceTimeout)) // Zero means the default.
	return preflight.Deploy{
		Cluster: live.cluster, Steps: deploy.Steps, VersionChanges: d.new.cluster.VersionChanges,
		Timeout: time.Duration(seconds) * time.Second, Now: d.now,
	}
}

// warnOfVersion makes the checks for a new cluster. They only warn, so a read that fails is passed over.
func (d *decision) warnOfVersion(ref Ref) *Action {
	if d.new.cluster == nil {
		return nil
	}
	creation := preflight.Deploy{CreatesAt: aws.ToString(d.new.cluster.Config.Version), VersionChanges: d.new.cluster.VersionChanges, Now: d.now}
	call := Call{Operation: ReadInventory, Ref: ref, Parts: preflight.Needs(creation)}
	if call.Parts == 0 {
		return nil
	}
	d.reportFindings(creation, d.observed.replyTo(call).Inventory)
	return d.observed.read(call)
}

func (d *decision) reportFindings(deploy preflight.Deploy, read inventory.Inventory) preflight.Findings {
	findings := preflight.Check(deploy, read)
	d.report.Findings, d.report.Inventory = findings, read
	d.report.Warnings = slices.Concat(d.report.Warnings, findings.Warnings(), findings.Waived())
	return findings
}
