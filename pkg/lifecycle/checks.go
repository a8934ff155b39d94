package lifecycle

import (
	"fmt"
	"slices"
	"strconv"
	"time"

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
	findings := preflight.Check(checked, read)
	d.report.Findings, d.report.Inventory = findings, read
	d.report.Warnings = slices.Concat(d.report.Warnings, findings.Warnings(), findings.Waived())
	if refusals := findings.Refusals(); len(refusals) > 0 {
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

// checkNotInUse refuses to replace a cluster that may run workloads, unless the template consents.
func (d *decision) checkNotInUse(live resource, deploy plan.Plan) *Action {
	if deploy.Action != plan.Replace || d.new.cluster == nil || d.new.cluster.StatesReplaceOnChanges() || live.ownership == absent {
		return nil
	}
	children, next := d.readInventory(live, preflight.InUseParts)
	if inUse := preflight.RefuseIfInUse(deploy, live.cluster, children, d.now); next == nil && inUse != nil {
		return refuse(inUse)
	}
	return next
}
