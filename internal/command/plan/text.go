package plan

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fatih/color"

	"github.com/ekscfn/ekscfn/internal/command/cli"
	"github.com/ekscfn/ekscfn/internal/predict"
	"github.com/ekscfn/ekscfn/pkg/plan"
)

// actionStyle is how an action is shown.
type actionStyle struct {
	action plan.Action
	// phrase follows a resource's name, and total follows a count.
	sign, phrase, total string
	colour              color.Attribute
}

var actionStyles = []actionStyle{
	{plan.Create, "+", "will be created", "to create", color.FgGreen},
	{plan.Update, "~", "will be updated in place", "to update", color.FgYellow},
	{plan.Replace, "±", "will be REPLACED", "to replace", color.FgRed},
	{plan.Delete, "-", "will be DELETED", "to delete", color.FgRed},
	{plan.Refuse, "x", "will be refused", "refused", color.FgRed},
	{predict.Unknown, "?", "cannot be planned for certain", "unknown", color.FgMagenta},
	{plan.None, "=", "stays as it is", "unchanged", color.Faint},
}

func styleOf(action plan.Action) actionStyle {
	return actionStyles[slices.IndexFunc(actionStyles, func(s actionStyle) bool { return s.action == action })]
}

// textPrinter writes the lines of a plan. It treats all that it is given as users' text.
type textPrinter struct {
	w io.Writer
	// isPlain leaves out colours even on a terminal.
	isPlain bool
}

func printText(w io.Writer, r report) error {
	out := bufio.NewWriter(w)
	p, stack := textPrinter{w: out}, ""
	for _, resource := range r.Resources {
		if resource.Stack != stack {
			stack = resource.Stack
			p.line(0, color.Bold, "Stack %s", stack)
		}
		p.heading(resource)
		p.details(resource)
		fmt.Fprintln(out)
	}
	p.footnotes(r.Result)
	p.line(0, color.Bold, "Plan: %s.", totals(r.Result))
	for _, failure := range r.failures() {
		p.line(0, color.FgRed, "%s", failure)
	}
	return out.Flush()
}

// failures says which conditions of --fail-on hold, or may. It holds no text of the user's.
func (r report) failures() (lines []string) {
	if len(r.failedOn) > 0 {
		lines = append(lines, "Fails on: "+strings.Join(r.failedOn, ", ")+".")
	}
	if len(r.mayFailOn) > 0 {
		lines = append(lines, "Cannot rule out: "+strings.Join(r.mayFailOn, ", ")+".")
	}
	return lines
}

func (p textPrinter) line(depth int, colour color.Attribute, format string, args ...any) {
	if p.isPlain {
		colour = color.Reset
	}
	fmt.Fprintln(p.w, strings.Repeat("  ", depth)+cli.Styled(colour, fmt.Sprintf(format, args...)))
}

func (p textPrinter) heading(r predict.Resource) {
	style := styleOf(r.Action)
	p.line(0, style.colour, "%s %s (%s) %s%s", style.sign, r.LogicalID, strings.TrimSpace(string(r.Kind)+" "+r.Name), style.phrase, headingMarks(r))
}

func (p textPrinter) details(r predict.Resource) {
	p.changes("Only a deployment knows:", r.Unresolved)
	if len(r.Unresolved) > 0 && r.Action == predict.Unknown && len(r.Steps)+len(r.Settings)+len(r.Changes)+len(r.Causes)+len(r.Refusals) > 0 {
		p.line(1, color.Reset, "Apart from that:")
	}
	p.changes("", slices.Concat(r.Settings, r.Changes))
	p.changes("These changes need a replacement:", r.Causes)
	p.steps(r.Steps)
	p.refusals(r)
	p.changes("Drift, from the deployed template to what EKS has now:", r.Drift)
	for _, warning := range r.Warnings {
		p.line(1, color.FgYellow, "Warning: %s", warning)
	}
	for _, note := range r.Notes {
		p.line(1, color.Bold, "%s", note)
	}
	p.duration(r)
}

func (p textPrinter) steps(steps []predict.Step) {
	for i, step := range steps {
		colour := color.Bold
		if len(step.Risks) > 0 {
			colour = color.FgRed
		}
		p.line(1, colour, "%d. %s, %s%s", i+1, step.Name, estimate(step.Duration), marks("!", inWords(step.Risks)))
		p.changes("", step.Changes)
	}
}

// headingMarks shows the risks that belong to no step, and after a question mark those that are possible.
func headingMarks(r predict.Resource) string {
	sure, possible := inWords(r.Risks), inWords(r.PossibleRisks)
	if r.LosesCluster {
		sure = append(sure, "loses a cluster")
	}
	if r.MayLoseCluster {
		possible = []string{"loses a cluster"}
	}
	return marks("!", sure) + marks("?", possible)
}

func inWords(risks []predict.Risk) (words []string) {
	for _, risk := range risks {
		words = append(words, cmp.Or(riskWords[risk], strings.ReplaceAll(string(risk), "-", " ")))
	}
	return words
}

var riskWords = map[predict.Risk]string{predict.OneWay: "one-way", predict.LowersVersion: "lowers the version"}

func marks(sign string, words []string) string {
	if len(words) == 0 {
		return ""
	}
	return "  [" + sign + " " + strings.Join(words, ", ") + "]"
}

func (p textPrinter) changes(title string, changes []predict.Change) {
	if title != "" && len(changes) > 0 {
		p.line(1, color.Reset, "%s", title)
	}
	for _, c := range changes {
		switch path := strings.TrimPrefix(c.Path, "Config."); {
		case len(c.Removed)+len(c.Added) > 0:
			p.items(path, c)
		case c.From == nil:
			p.line(2, color.FgGreen, "+ %s: %s", path, valueText(c.To))
		case c.To == nil:
			p.line(2, color.FgRed, "- %s: %s", path, valueText(c.From))
		case *c.From == *c.To:
			p.line(2, color.Reset, "? %s: %s", path, valueText(c.To))
		default:
			p.line(2, color.FgYellow, "~ %s: %s -> %s", path, valueText(c.From), valueText(c.To))
		}
	}
}

func (p textPrinter) items(path string, c predict.Change) {
	if c.From == nil {
		p.line(2, color.FgGreen, "+ %s:", path)
	} else {
		p.line(2, color.FgYellow, "~ %s:", path)
	}
	for _, item := range c.Removed {
		p.line(4, color.FgRed, "- %s", item)
	}
	for _, item := range c.Added {
		p.line(4, color.FgGreen, "+ %s", item)
	}
}

// valueText quotes a value only where its ends could not be seen.
func valueText(value *string) string {
	switch {
	case value == nil:
		return "absent"
	case *value == "" || *value != strings.TrimSpace(*value):
		return strconv.Quote(*value)
	}
	return *value
}

func (p textPrinter) refusals(r predict.Resource) {
	for _, problem := range r.Problems {
		if problem.LogicalID == r.LogicalID {
			problem.LogicalID = ""
		}
		p.line(1, color.FgRed, "%v", problem)
	}
	for _, refusal := range r.Refusals {
		p.line(1, color.FgRed, "%s", predict.Sentence(refusal.Reason()))
		if advice := refusal.Advice(); advice != "" {
			p.line(2, color.Reset, "%s", predict.Sentence(strings.TrimPrefix(refusal.Path()+": "+advice, ": ")))
		}
	}
}

func (p textPrinter) duration(r predict.Resource) {
	switch allowed := r.Timeout.Minutes(); {
	case r.Duration == 0:
	case r.Timeout == 0:
		p.line(1, color.Reset, "Takes %s.", estimate(r.Duration))
	case r.TakesTooLong():
		p.line(1, color.FgRed, "Takes %s, and CloudFormation gives up after %.3g. Deploy less at once.", estimate(r.Duration), allowed)
	default:
		p.line(1, color.Reset, "Takes %s of the %.3g that CloudFormation allows.", estimate(r.Duration), allowed)
	}
}

func estimate(d time.Duration) string {
	if d == 0 {
		return "at once"
	}
	return "about " + cli.Count(int(d.Minutes()), "minute")
}

func (p textPrinter) footnotes(result predict.Result) {
	for _, note := range result.Notes {
		p.line(0, color.Reset, "Note: %s.", note)
	}
	if len(result.Assumed) > 0 {
		p.line(0, color.Reset, "Taken to keep their values: %s.", strings.Join(result.Assumed, ", "))
	}
	if slices.ContainsFunc(result.Resources, func(r predict.Resource) bool { return r.Action == predict.Unknown && len(r.Unresolved) > 0 }) {
		p.line(0, color.Reset, "Parameter files, --region and --stack each let plan resolve more.")
	}
}

// totals counts the resources by action. It holds no text of the user's.
func totals(result predict.Result) string {
	counts := map[plan.Action]int{plan.None: result.Unchanged}
	for _, r := range result.Resources {
		counts[r.Action]++
	}
	var parts []string
	for _, style := range actionStyles {
		if counts[style.action] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[style.action], style.total))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "neither side shows a cluster or anything that goes with one")
}
