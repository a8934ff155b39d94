package predict

import (
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/refusal"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// display turns a plan's stand-ins back into the expressions that they stand for.
type display struct {
	*strings.Replacer
}

func newDisplay(standIns template.StandIns) display {
	var replacements []string
	// Backwards, so that a stand-in comes before any that it starts with.
	for _, standIn := range slices.Backward(slices.Sorted(maps.Keys(standIns))) {
		replacements = append(replacements, standIn, standIns[standIn].Text)
	}
	return display{strings.NewReplacer(replacements...)}
}

func (d display) steps(steps []plan.Step) []Step {
	var shown []Step
	for _, step := range steps {
		shown = append(shown, Step{Name: step.Name, Changes: d.changes(step.Changes), Duration: step.Duration, Risks: risksOf(step)})
	}
	return shown
}

func (d display) refusals(refusals []*refusal.Refusal) []*refusal.Refusal {
	var shown []*refusal.Refusal
	for _, r := range refusals {
		shown = append(shown, withValues(r, d.Replace))
	}
	return shown
}

func (d display) changes(changes []plan.Change) []Change {
	var shown []Change
	for _, c := range changes {
		from, to := d.items(c.Path, c.From), d.items(c.Path, c.To)
		change := Change{Path: "Config." + c.Path, From: joined(from), To: joined(to)}
		if len(from) > 1 || len(to) > 1 {
			change.Removed, change.Added = sets.List(from.Difference(to)), sets.List(to.Difference(from))
		}
		shown = append(shown, change)
	}
	return shown
}

// items reads a value in normal form as a set, which is empty if the setting is absent.
func (d display) items(path, value string) sets.Set[string] {
	settings, items := spec.Settings{path: value}, sets.New[string]()
	if _, text, set := settings.Tag(path); set && spec.Within(path, spec.Tags) {
		return items.Insert(d.Replace(text))
	}
	for _, item := range settings.List(path) {
		items.Insert(d.Replace(item))
	}
	return items
}

func joined(items sets.Set[string]) *string {
	if len(items) == 0 {
		return nil
	}
	return new(strings.Join(sets.List(items), ", "))
}

// additions lists all settings as new.
func additions(settings spec.Settings) []plan.Change {
	var changes []plan.Change
	for _, path := range slices.Sorted(maps.Keys(settings)) {
		if settings[path] != "" {
			changes = append(changes, plan.Change{Path: path, To: settings[path]})
		}
	}
	return changes
}

// withValues returns a copy of a refusal in which each value is rewritten.
func withValues(r *refusal.Refusal, rewrite func(string) string) *refusal.Refusal {
	rewritten := refusal.New(r.Code).At(r.Paths...)
	for _, value := range r.Values {
		rewritten.Values = append(rewritten.Values, rewrite(value))
	}
	return rewritten
}

// changeOf shows a value as both templates give it.
func changeOf(path string, old, updated *template.Value) Change {
	show := func(v *template.Value) *string {
		if v.Kind == template.Absent {
			return nil
		}
		return new(v.String())
	}
	return Change{Path: path, From: show(old), To: show(updated)}
}

// differences shows the change of a value, down to the keys that differ. The path may be empty.
func differences(path string, old, updated *template.Value) (changes []Change) {
	switch {
	case template.Same(old, updated):
	case template.Both(old, updated, template.Map) && len(old.Fields)+len(updated.Fields) > 0:
		for _, p := range template.Pairs(old, updated) {
			changes = append(changes, differences(strings.TrimPrefix(path+"."+p.Key, "."), p.Old, p.New)...)
		}
	default:
		changes = append(changes, changeOf(path, old, updated))
	}
	return changes
}

// Sentence gives one of the provider's messages a capital letter and a full stop.
func Sentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(text[size:], ".") + "."
}

func sentences(texts []string) (all []string) {
	for _, text := range texts {
		all = append(all, Sentence(text))
	}
	return all
}
