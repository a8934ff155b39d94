package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/fatih/color"

	"github.com/ekscfn/ekscfn/internal/command/cli"
	"github.com/ekscfn/ekscfn/pkg/preflight"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// reports gives each cluster of a stack in full, and the stack's failure once.
func (f *fleet) reports() string {
	var p page
	for _, r := range f.Clusters {
		r.omitsFailure = f.Failure != nil && spec.OrZero(r.Failure).Stack == f.Failure.Stack
		p.WriteString(r.text() + "\n")
	}
	p.unreadable(f.Unreadable)
	var last page
	last.notes(f.Notes)
	if f.Failure != nil {
		last.failure(f.Failure, time.Now())
	}
	return strings.TrimSpace(strings.TrimSpace(p.String())+"\n"+last.String()) + "\n"
}

// table gives each cluster a line.
func (f *fleet) table(regions []string) string {
	var p page
	rows := [][]string{{"REGION", "CLUSTER", "VERSION", "SUPPORT", "STACK", "DEPLOY", "NEXT VERSION"}}
	for _, r := range f.Clusters {
		rows = append(rows, []string{r.Region, r.Name, r.Version, r.Support.brief(r.Time), spec.OrZero(r.Owner).Stack, r.briefDeploy(), r.NextVersion.brief()})
	}
	if len(f.Clusters) > 0 {
		p.table(rows, len(regions) > 1)
	} else if len(f.Unreadable) == 0 {
		p.line(color.Reset, "There is no EKS cluster in %s", strings.Join(regions, " or "))
	}
	p.unreadable(f.Unreadable)
	isIncomplete := func(r report) bool { return len(r.Notes) > 0 || spec.OrZero(r.NextVersion).Readiness == unknown }
	if i := slices.IndexFunc(f.Clusters, isIncomplete); i >= 0 {
		p.notes([]string{"some clusters, such as " + f.Clusters[i].Name + ", could be read only in part; give one's name to see why"})
	}
	return p.String()
}

func (p *page) table(rows [][]string, withFirstColumn bool) {
	columns := tabwriter.NewWriter(p, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = cli.Safe(cmp.Or(cell, "-"))
		}
		if !withFirstColumn {
			row = row[1:]
		}
		fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	_ = columns.Flush() // A page is in memory.
}

func (p *page) unreadable(all []unreadable) {
	for _, u := range all {
		p.line(color.FgRed, "✗ %s could not be read: %s", strings.TrimPrefix(u.Name+" in "+u.Region, " in "), u.Error)
	}
}

func (s *support) brief(now time.Time) string {
	switch {
	case s == nil:
		return "unknown"
	case s.Status == types.VersionStatusUnsupported:
		return "ended"
	}
	text := strings.ToLower(strings.TrimSuffix(string(s.Status), "_SUPPORT")) + until(s.end())
	if days, isSoon := s.daysLeft(now); isSoon {
		text += " (" + cli.Count(days, "day") + ")"
	}
	return text
}

func (r report) briefDeploy() string {
	parts := []string{cmp.Or(string(spec.OrZero(r.Failure).StackStatus), spec.OrZero(r.Owner).StackStatus)}
	switch d := r.Deploy; {
	case d != nil && d.State == running && d.position() != "":
		parts = append(parts, d.position())
	case r.Status != types.ClusterStatusActive:
		parts = append(parts, "cluster "+string(r.Status))
	case d != nil && parts[0] == "":
		parts = append(parts, string(d.Kind)+" "+string(d.State))
	}
	return strings.TrimPrefix(strings.Join(parts, ", "), ", ")
}

func (n *nextVersion) brief() string {
	if n == nil {
		return ""
	}
	text := n.Version + " " + cmp.Or(map[readiness]string{notOffered: "not offered", degraded: "not blocked"}[n.Readiness], string(n.Readiness))
	if blocking := n.Findings.Where(preflight.Finding.Refuses); n.Readiness == blocked {
		text += " by " + firstOf(blocking)
	}
	return text + prefixed("; degraded: ", firstOf(n.Findings.Where(isDegraded)))
}

// firstOf names what the first finding is about, and counts the others.
func firstOf(findings preflight.Findings) string {
	switch len(findings) {
	case 0:
		return ""
	case 1:
		return findings[0].Kind + " " + findings[0].Subject
	}
	return fmt.Sprintf("%s and %d more", firstOf(findings[:1]), len(findings)-1)
}
