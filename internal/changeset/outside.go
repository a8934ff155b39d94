package changeset

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
)

// written is a value that a stack writes under a name. Old or New is nil if that side does not.
type written struct {
	Old, New *template.Value
}

func (w written) changes() bool {
	return w.New != nil && (w.Old == nil || !template.Same(w.Old, w.New))
}

// Besides exports, outputs and Parameter Store, these are found by name.
const (
	aliasTarget template.Source = "alias"
	subnetVPC   template.Source = "subnet"
)

// changedEntries is the key of the names in Parameter Store whose values change.
const changedEntries = "changed entries"

func keyOf(source template.Source, name *template.Value) string {
	return string(source) + ":" + strings.TrimPrefix(name.Text, "/")
}

// writers says which property of a type is found by name, and which other property states that name.
var writers = map[string]struct {
	source      template.Source
	name, value string
}{
	"AWS::SSM::Parameter": {template.ParameterStore, "Name", "Value"},
	"AWS::KMS::Alias":     {aliasTarget, "AliasName", "TargetKeyId"},
	"AWS::EC2::Subnet":    {subnetVPC, "", "VpcId"},
}

// TellValues tells the project's stacks all that this one writes under a name.
func (s *Set) TellValues() {
	old, updated := s.valuesOf(s.Old, s.OldAttribute), s.valuesOf(s.New, s.NewAttribute)
	for _, key := range sets.List(sets.KeySet(old).Union(sets.KeySet(updated))) {
		w := written{old[key].value, updated[key].value}
		if cmp.Or(old[key].source, updated[key].source) == template.StackOutput {
			s.options.View.tellEverywhere(key, w)
		} else {
			s.options.View.Tell(key, w)
		}
		if updated[key].source == template.ParameterStore && w.changes() && !updated[key].name.IsID() {
			s.options.View.Tell(changedEntries, updated[key].name.Pattern())
		}
	}
}

type namedValue struct {
	source      template.Source
	name, value *template.Value
}

func (s *Set) valuesOf(tree *project.Tree, attribute func(path, name string) *template.Value) map[string]namedValue {
	values := map[string]namedValue{}
	write := func(source template.Source, name, value *template.Value) {
		if name.Kind == template.Absent || value.Kind == template.Invalid {
			return
		}
		key := keyOf(source, name)
		if other, isTaken := values[key]; isTaken && !template.Same(other.value, value) { // Undecided conditions choose between them.
			value = template.NewUnknown(template.Symbol{Name: key, Revision: other.value.Fingerprint() + value.Fingerprint()})
		}
		values[key] = namedValue{source, name, value}
	}
	for _, stack := range tree.Stacks() {
		for _, name := range stack.OutputNames() {
			if output := stack.Output(name); !output.Exists.Is("false") {
				write(template.Export, output.ExportName, output.Value)
				if stack.Path == "" && s.options.Name != "" {
					write(template.StackOutput, template.NewText(s.options.Name+"/"+name), output.Value)
				}
			}
		}
	}
	for _, d := range tree.Declarations() {
		if w, writes := writers[d.Type]; writes {
			if r := existingWith(tree, d.LogicalID, only(w.name, w.value)); r != nil {
				write(w.source, r.Properties.Get(w.name), r.Properties.Find(w.value))
				write(w.source, attribute(d.LogicalID, ""), r.Properties.Find(w.value))
			}
		}
	}
	return values
}

// writtenAs returns what the project writes under a name. If several stacks do,
// it is not known which one is meant, and only whether any of them changes it.
func (s *Set) writtenAs(source template.Source, name *template.Value) (w written, mayChange bool) {
	all := Find[written](s.options.View, keyOf(source, name))
	for _, next := range all {
		if w.Old != nil && next.Old != nil || w.New != nil && next.New != nil {
			return written{}, slices.ContainsFunc(all, written.changes)
		}
		w = written{cmp.Or(w.Old, next.Old), cmp.Or(w.New, next.New)}
	}
	return w, false
}

func (s *Set) oldOutside(source template.Source, name *template.Value) *template.Value {
	w, _ := s.writtenAs(source, name)
	return w.Old
}

func (s *Set) newOutside(source template.Source, name *template.Value) *template.Value {
	w, mayChange := s.writtenAs(source, name)
	if source == template.ParameterStore && w.New == nil { // The writer may spell the name otherwise.
		mayChange = mayChange || slices.ContainsFunc(Find[string](s.options.View, changedEntries), func(changed string) bool {
			return template.MayMatch(changed, entryPattern(name))
		})
	}
	if mayChange {
		return template.NewUnknown(template.Symbol{Name: keyOf(source, name) + MayChangeMark})
	}
	return cmp.Or(w.New, w.Old)
}

// entryPattern returns the name of an entry in Parameter Store, which may be given as its ARN.
func entryPattern(name *template.Value) string {
	if _, path, isARN := strings.Cut(name.Pattern(), ":parameter/"); isARN {
		return template.Wildcard + path
	}
	return name.Pattern()
}

// VPCOf returns the VPC that the project puts a subnet in, before and after the deploy. Either may be nil.
func (s *Set) VPCOf(subnet *template.Value) (old, updated *template.Value) {
	w, _ := s.writtenAs(subnetVPC, subnet)
	return w.Old, w.New
}
