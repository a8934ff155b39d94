package preflight

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ekscfn/ekscfn/pkg/refusal"
)

// Severity says what a finding does to the deploy.
type Severity string

// The severities.
const (
	// Error stops the deploy, unless it is waived.
	Error Severity = "error"
	// Warning is only reported.
	Warning Severity = "warning"
)

// Finding is one thing that a check found. Its JSON form is part of the commands' output.
type Finding struct {
	Check    string   `json:"check"`
	Severity Severity `json:"severity"`
	// Kind and Subject say what it is about, such as "node group" and its name.
	// They are empty if it is about the check itself.
	Kind    string `json:"kind,omitempty"`
	Subject string `json:"subject,omitempty"`
	Problem string `json:"problem"`
	// Details are the resources or callers concerned, the most important first.
	Details []string `json:"details,omitempty"`
	Advice  string   `json:"advice"`
	// Waiver is the entry of VersionChanges.SkipChecks that waives it, or that
	// would. It is empty if VersionChanges.Force has done so.
	Waiver string `json:"waiver,omitempty"`
	Waived bool   `json:"waived,omitempty"`
	// Degraded marks a finding about how the subject is now, whatever the version will be.
	Degraded bool `json:"-"`
}

// Refuses reports whether the finding stops the deploy.
func (f Finding) Refuses() bool { return f.Severity == Error && !f.Waived }

// Findings are the results of Check.
type Findings []Finding

// listBytes is the room for all the lists of names in one message. CloudFormation
// shows only the start of a long reason, and the findings matter more than their lists.
const listBytes = 900

// Refusals returns why the deploy cannot go ahead, or nil if it can. The first
// holds the waiver for all of them, so that it survives when the text is cut.
func (fs Findings) Refusals() []*refusal.Refusal {
	refusing := fs.Where(Finding.Refuses)
	if len(refusing) == 0 {
		return nil
	}
	refusals := []*refusal.Refusal{
		refusal.New(refusal.CheckFailed,
			"The checks before this deploy found "+count(len(refusing), "problem"),
			"fix what follows or, to accept the risk, set "+fs.Waiver(),
		).At("VersionChanges.SkipChecks"),
	}
	// Each is a sentence of its own, since the console may not show the line breaks between them.
	for _, group := range refusing.describe() {
		refusals = append(refusals, refusal.New(refusal.CheckFailed, capitalized(group.problem), group.advice+"."))
	}
	return refusals
}

// Waiver returns the line for VersionChanges that lets the deploy go ahead. It
// keeps the entries that are needed already.
func (fs Findings) Waiver() string {
	var entries []string
	for _, finding := range fs {
		isNeeded := finding.Waiver != "" && (finding.Severity == Error || finding.Waived)
		if entry := strconv.Quote(finding.Waiver); isNeeded && !slices.Contains(entries, entry) {
			entries = append(entries, entry)
		}
	}
	return "SkipChecks: [" + strings.Join(entries, ", ") + "]"
}

// Warnings returns a line for each warning that is not waived.
func (fs Findings) Warnings() []string {
	return fs.Where(func(f Finding) bool { return f.Severity == Warning && !f.Waived }).Lines()
}

// Waived returns a line for each finding that a waiver covers, and each check that it left out.
func (fs Findings) Waived() []string {
	return fs.Where(func(f Finding) bool { return f.Waived }).Lines()
}

// Lines puts the findings into words. Those that differ only in their subject share a line.
func (fs Findings) Lines() (lines []string) {
	for _, group := range fs.describe() {
		lines = append(lines, group.problem+"; "+group.advice)
	}
	return lines
}

// Where returns the findings for which keep is true.
func (fs Findings) Where(keep func(Finding) bool) Findings {
	return slices.DeleteFunc(slices.Clone(fs), func(f Finding) bool { return !keep(f) })
}

type description struct{ problem, advice string }

func (fs Findings) describe() (descriptions []description) {
	groups := fs.grouped()
	for _, group := range groups {
		first, room := group[0], listBytes/len(groups)
		problem := first.Problem
		if first.Subject != "" {
			problem = named(first.Kind, group.subjects(), room) + ": " + problem
		}
		if len(first.Details) > 0 {
			problem += " (" + shortList(first.Details, "; ", room) + ")"
		}
		descriptions = append(descriptions, description{problem, first.Advice})
	}
	return descriptions
}

// grouped puts together the findings that differ only in their subject.
func (fs Findings) grouped() (groups []Findings) {
	positions := map[string]int{}
	for _, f := range fs {
		key := fmt.Sprintln(f.Kind, f.Problem, f.Details, f.Advice)
		if _, ok := positions[key]; !ok {
			positions[key], groups = len(groups), append(groups, nil)
		}
		groups[positions[key]] = append(groups[positions[key]], f)
	}
	return groups
}

func (fs Findings) subjects() []string {
	subjects := make([]string, len(fs))
	for i, finding := range fs {
		subjects[i] = finding.Subject
	}
	return subjects
}
