package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/fatih/color"

	"github.com/ekscfn/ekscfn/internal/command/cli"
	"github.com/ekscfn/ekscfn/pkg/preflight"
	"github.com/ekscfn/ekscfn/pkg/state"
)

var (
	marks  = map[progress]string{done: "✓", running: "▸", waiting: "·", stopped: "·", failed: "✗"}
	colors = map[progress]color.Attribute{
		done: color.FgGreen, running: color.FgCyan, waiting: color.Faint, stopped: color.FgYellow, failed: color.FgRed,
	}
)

// page is text for a terminal. Tags and EKS's messages reach it only through its methods, which escape them.
type page struct{ strings.Builder }

func (p *page) line(style color.Attribute, format string, args ...any) {
	p.WriteString(cli.Styled(style, strings.TrimRight(fmt.Sprintf(format, args...), " ")) + "\n")
}

// paragraph wraps a long text, and indents every line of it.
func (p *page) paragraph(style color.Attribute, indent, text string) {
	if text == "" {
		return
	}
	for _, line := range cli.Wrap(text) {
		p.line(style, "%s%s", indent, line)
	}
}

func (p *page) heading(style color.Attribute, text string) {
	p.line(style, "")
	p.paragraph(style, "", text)
}

func (p *page) notes(notes []string) {
	for _, note := range notes {
		p.heading(color.Faint, "note: "+note)
	}
}

func (r report) text() string {
	var p page
	p.line(color.Bold, "Cluster %s is %s", r.Name, r.Status)
	if r.Status == deleted {
		return p.String()
	}
	if r.Version != "" {
		p.line(color.Reset, "  Version  %s%s", r.Version, r.Support.text())
	}
	p.line(color.Reset, "  Owner    %s", r.Owner.text())
	if r.Deploy != nil && (r.Failure == nil || r.Deploy.State != done && r.Deploy.Kind != state.Refused) { // The failure says more than those do.
		p.deploy(r.Deploy, r.Time)
	}
	for _, u := range r.Updates {
		p.update(u, r.Time)
	}
	if r.NextVersion != nil {
		p.nextVersion(r.NextVersion)
	}
	p.notes(r.Notes)
	if len(r.BlocksDeletion) > 0 {
		p.heading(color.FgRed, "The cluster cannot be deleted while it has "+strings.Join(r.BlocksDeletion, ", "))
	}
	if r.Failure != nil && !r.omitsFailure {
		p.failure(r.Failure, r.Time)
	}
	return p.String()
}

func (s *support) text() string {
	if s == nil {
		return ""
	}
	switch s.Status {
	case types.VersionStatusStandardSupport:
		text := ", in standard support" + until(s.EndOfStandard)
		if s.UpgradePolicy == types.SupportTypeStandard {
			return text + ", after which EKS upgrades it"
		}
		return text + ", then extended support" + until(s.EndOfExtended)
	case types.VersionStatusExtendedSupport:
		return ", in extended support" + until(s.EndOfExtended) + ", after which EKS upgrades it"
	case types.VersionStatusUnsupported:
		return ", which EKS no longer supports"
	}
	return ""
}

func until(date string) string { return prefixed(" until ", date) }

// prefixed returns the text with a prefix, or nothing if there is no text.
func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}

func (o *owner) text() string {
	if o == nil {
		return "unknown: its tags name no stack"
	}
	text := cmp.Or(o.LogicalID, "a resource")
	if o.ManagedBy == byCloudFormation {
		text += ", an AWS::EKS::Cluster,"
	}
	return text + " in stack " + o.Stack + prefixed(", which is ", o.StackStatus)
}

func (p *page) deploy(d *deploy, now time.Time) {
	heading := d.summary()
	switch {
	case d.State == running && d.Spent > 0 && d.Remaining > 0:
		heading += fmt.Sprintf(" (%s so far, about %s to go)", d.Spent, d.Remaining.rounded())
	case d.State == running && d.Spent > 0:
		heading += fmt.Sprintf(" (%s so far)", d.Spent)
	case d.State != running && !d.StartedAt.IsZero():
		heading += " (started " + moment(d.StartedAt, now) + ")"
	}
	p.heading(colors[d.State], heading)
	if d.State == done {
		return
	}
	width := 0
	for _, s := range d.Steps {
		width = max(width, utf8.RuneCountInString(s.title()))
	}
	for _, s := range d.Steps {
		p.line(colors[s.State], "  %s %-*s  %s", marks[s.State], width, s.title(), s.detail())
		if s.Update != nil {
			p.errors(*s.Update)
		}
	}
}

// summary says where a deploy is, without any times.
func (d *deploy) summary() string {
	noun := "deploy"
	switch d.Kind {
	case state.Refused:
		return "The last deploy was refused and changed nothing; the stack's events say why"
	case state.Create:
		noun = "creation"
	case state.Rollback:
		noun = "rollback"
	case state.Replace:
		noun = "replacement by " + d.ReplacedBy
		if d.State == done {
			return "The last deploy set out to replace this cluster with " + d.ReplacedBy
		}
	}
	switch d.State {
	case running:
		return "A " + noun + " is in progress" + prefixed(": ", d.position())
	case done:
		return "The " + noun + " finished"
	}
	return "The " + noun + " " + string(d.State) + prefixed(" at ", d.position())
}

func (d *deploy) position() string {
	switch {
	case d.Step == 0:
		return ""
	case d.OnlyCurrentStep:
		return "one of an unknown number of steps"
	}
	return fmt.Sprintf("step %d of %d", d.Step, len(d.Steps))
}

func (s step) title() string {
	title := s.Name + prefixed(" ", s.Addon)
	if s.Update != nil {
		title += prefixed(" → ", s.Update.Version)
	}
	return title
}

func (s step) detail() string {
	switch {
	case s.State == running && s.Spent > 0:
		return fmt.Sprintf("running for %s, usually %s", s.Spent, s.Expected.rounded())
	case s.State == waiting && s.WaitsFor != "":
		return "waiting for update " + s.WaitsFor
	case s.State == running, s.State == waiting:
		return fmt.Sprintf("%s, usually %s", s.State, s.Expected.rounded())
	case s.State == stopped:
		return "not done"
	}
	return string(s.State)
}

func (p *page) update(u update, now time.Time) {
	style := colors[failed]
	if u.isRunning() {
		style = colors[running]
	}
	p.heading(style, u.summary()+" (started "+moment(u.StartedAt, now)+")")
	p.errors(u)
}

func (u update) summary() string {
	outcome := map[types.UpdateStatus]string{
		types.UpdateStatusInProgress: "is running", types.UpdateStatusFailed: "failed", types.UpdateStatusCancelled: "was cancelled",
	}[u.Status]
	return "EKS's " + u.Type + prefixed(" of ", u.Addon) + prefixed(" to ", u.Version) + " " + outcome
}

func (p *page) errors(u update) {
	if u.hasFailed() {
		for _, text := range append(slices.Clip(u.Errors), "The update's ID is "+u.ID+".") {
			p.paragraph(color.Reset, "      ", text)
		}
	}
}

func (p *page) nextVersion(next *nextVersion) {
	style, heading := color.FgGreen, "Ready for "+next.Version
	switch next.Readiness {
	case degraded:
		style, heading = color.FgYellow, "Nothing blocks "+next.Version
	case blocked:
		style, heading = color.FgRed, "Not ready for "+next.Version
	case notOffered:
		style, heading = color.Reset, "EKS does not offer "+next.Version+" yet"
	case unknown:
		style, heading = color.FgYellow, "Not every check for "+next.Version+" could be made"
	}
	if slices.ContainsFunc(next.Findings, isDegraded) {
		heading += ". The cluster is degraded"
	}
	p.heading(style, heading)
	for _, line := range next.Findings.Where(preflight.Finding.Refuses).Lines() {
		p.paragraph(color.FgRed, "  ", "✗ "+line)
	}
	for _, line := range next.Findings.Warnings() {
		p.paragraph(color.FgYellow, "  ", "! "+line)
	}
}

func (s seconds) String() string { return (time.Duration(s) * time.Second).String() }

// rounded is for estimates, which are not good to the second.
func (s seconds) rounded() string { return fmt.Sprintf("%dm", (s+59)/60) }

// moment gives a recent time as an age, and an older one as a date.
func moment(t, now time.Time) string {
	if now.Sub(t) < time.Hour {
		return since(t, now).String() + " ago"
	}
	return t.UTC().Format("2006-01-02 15:04 MST")
}
