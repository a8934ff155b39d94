package changeset

import (
	"maps"

	"github.com/ekscfn/ekscfn/internal/template"
)

// parameters decides the values of both sides. One that the new side does not
// give keeps its old value, as in aws cloudformation deploy, except between two
// parameter files: taking a line out of one brings back the default.
func (s *Set) parameters(updated Side) (old, next template.Parameters) {
	old, next = template.Parameters{}, template.Parameters{}
	maps.Copy(old, s.stack.Parameters)
	maps.Copy(next, updated.Parameters)
	betweenFiles := s.stack.ID == "" && updated.Parameters != nil
	oldDefaults := map[string]string{}
	for _, declared := range s.stack.Template.Parameters() {
		oldDefaults[declared.Name] = template.ScalarText(template.Lookup(declared.Value, "Default"))
	}
	if s.stack.ID == "" { // The old file may have a line for a parameter that the stack never had.
		maps.DeleteFunc(old, func(name string, _ *template.Value) bool {
			_, wasDeclared := oldDefaults[name]
			return !wasDeclared
		})
	}

	for _, declared := range updated.Template.Parameters() {
		name, fallback := declared.Name, template.Lookup(declared.Value, "Default")
		previous, hadValue := old[name]
		value, given := next[name]
		hasNewDefault := oldDefaults[name] != template.ScalarText(fallback)
		switch {
		case value != nil: // The new side gives it.
		case !given && !hadValue:
			if _, wasDeclared := oldDefaults[name]; wasDeclared && hasNewDefault && !template.IsNull(fallback) {
				s.note("parameter %s takes its new default; aws cloudformation deploy would keep the old value unless it is given", name)
			}
		case given, template.IsNull(fallback), previous != nil && previous.Is(template.ScalarText(fallback)):
			// UsePreviousValue, or no default that could change it. Both sides say so, even if it is unknown.
			old[name], next[name] = previous, previous
		case betweenFiles:
			s.note("parameter %s is no longer given, so it takes its default; aws cloudformation deploy would keep its value", name)
		default:
			next[name] = previous
			if hasNewDefault {
				s.note("parameter %s has a new default but keeps its value, as in aws cloudformation deploy; give it with --parameters to change it", name)
			}
		}
	}
	return old, next
}
