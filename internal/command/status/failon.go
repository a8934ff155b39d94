package status

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ekscfn/ekscfn/internal/command/cli"
	"github.com/ekscfn/ekscfn/pkg/preflight"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// conditions are those of --fail-on. Each says whether it holds, and whether what it depends on could be read.
var conditions = map[string]func(report) (holds, isKnown bool){
	"blocked": func(r report) (bool, bool) {
		next := spec.OrZero(r.NextVersion)
		isUnhealthyAtNewest := next.Readiness == notOffered && slices.ContainsFunc(next.Findings, preflight.Finding.Refuses)
		return next.Readiness == blocked || isUnhealthyAtNewest || r.Status == types.ClusterStatusFailed, next.Readiness != unknown
	},
	"extended-support": func(r report) (bool, bool) {
		return r.Support != nil && r.Support.Status != types.VersionStatusStandardSupport, r.Support != nil
	},
	"support-ending": func(r report) (bool, bool) {
		_, isSoon := spec.OrZero(r.Support).daysLeft(r.Time)
		return isSoon, spec.OrZero(r.Support).end() != ""
	},
}

func conditionNames() string { return strings.Join(slices.Sorted(maps.Keys(conditions)), ", ") }

// exit never lets a scheduled job pass on what could not be read.
func (f *fleet) exit(failOn []string) error {
	status := cli.OK
	if len(f.Unreadable) > 0 {
		status = cli.Usage
	}
	var reasons []error
	for _, r := range f.Clusters {
		var held, unread []string
		for _, name := range failOn {
			if holds, isKnown := conditions[name](r); holds {
				held = append(held, name)
			} else if !isKnown {
				unread = append(unread, name)
			}
		}
		if len(held) > 0 {
			status, reasons = status.And(cli.FailOn), append(reasons, fmt.Errorf("%s in %s: %s", r.Name, r.Region, strings.Join(held, ", ")))
		} else if len(unread) > 0 {
			status, reasons = status.And(cli.Unknown), append(reasons, fmt.Errorf("%s in %s: cannot tell whether %s holds", r.Name, r.Region, strings.Join(unread, " or ")))
		}
	}
	return status.Exit(errors.Join(reasons...))
}
