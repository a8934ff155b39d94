package changeset

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/spec"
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
	aliasTarget   template.Source = "alias"
	entryValue    template.Source = "value"
	subnetVPC     template.Source = "subnet"
	unretainedKey template.Source = "key"
)

// storedEntry is an output, or a value in Parameter Store or Secrets Manager, for a reader that may spell its name otherwise.
type storedEntry struct {
	pattern string
	written
}

func keyOf(source template.Source, name *template.Value) string {
	return string(source) + ":" + strings.TrimPrefix(name.Text, "/")
}

// writers says which property of a type is found by name, and which other property states that name.
var writers = map[string]struct {
	source      template.Source
	name, value string
}{
	"AWS::SSM::Parameter":         {template.ParameterStore, "Name", "Value"},
	"AWS::SecretsManager::Secret": {template.SecretsManager, "Name", "SecretString"},
	"AWS::KMS::Alias":             {aliasTarget, "AliasName", "TargetKeyId"},
	"AWS::EC2::Subnet":            {subnetVPC, "", "VpcId"},
}

// TellValues tells the project's stacks all that this one writes under a name.
func (s *Set) TellValues() {
	old, updated := s.valuesOf(s.Old, s.OldAttribute), s.valuesOf(s.New, s.NewAttribute)
	for _, key := range sets.List(sets.KeySet(old).Union(sets.KeySet(updated))) {
		w := written{old[key].value, updated[key].value}
		switch v := cmp.Or(updated[key], old[key]); v.source {
		case template.StackOutput:
			s.options.View.tellEverywhere(key, w)
			s.options.View.tellEverywhere(string(v.source), storedEntry{v.name.Text, w})
		case template.SecretsManager: // A secret is never put in a reference's place, and a reference has many forms.
			s.options.View.Tell(string(v.source), storedEntry{template.Wildcard, w})
		case template.ParameterStore:
			if !v.name.IsID() {
				s.options.View.Tell(string(v.source), storedEntry{v.name.Pattern(), w})
			}
			fallthrough
		default:
			s.options.View.Tell(key, w)
		}
	}
}

type namedValue struct {
	source      template.Source
	name, value *template.Value
}

// namedValues holds what one side writes, by key.
type namedValues map[string]namedValue

func (values namedValues) write(source template.Source, name, value *template.Value) {
	if name.Kind == template.Absent || value.Kind == template.Invalid {
		return
	}
	if source == aliasTarget {
		for _, choice := range name.Alternatives() { // An undecided condition chooses the alias's name.
			values.write(source, choice, value)
		}
	}
	key := keyOf(source, name)
	if other, isTaken := values[key]; isTaken && !template.Same(other.value, value) { // Undecided conditions choose between them.
		choices := []*template.Value{other.value, value}
		value = template.NewUnknown(template.Symbol{Name: key, Revision: other.value.Fingerprint() + value.Fingerprint()})
		value.Choices = choices
	}
	values[key] = namedValue{source, name, value}
}

func (s *Set) valuesOf(tree *project.Tree, attribute func(path, name string) *template.Value) namedValues {
	values := namedValues{}
	for _, stack := range tree.Stacks() {
		for _, name := range stack.OutputNames() {
			if output := stack.Output(name); !output.Exists.Is("false") {
				values.write(template.Export, output.ExportName, output.Value)
				values.write(template.StackOutput, template.NewText(stack.Options.Pseudo["AWS::StackName"]+"/"+name), output.Value)
			}
		}
	}
	for _, d := range tree.Declarations() {
		w, writes := writers[d.Type]
		if !writes && !isKey(d.Type) {
			continue
		}
		switch r := existingWith(tree, d.LogicalID, only(w.name, w.value)); {
		case r == nil:
		case writes:
			values.write(w.source, r.Properties.Get(w.name), r.Properties.Find(w.value))
			values.write(w.source, attribute(d.LogicalID, ""), r.Properties.Find(w.value))
			if w.source == template.ParameterStore {
				values.write(entryValue, attribute(d.LogicalID, "Value"), r.Properties.Find(w.value))
			}
		case r.DeletionPolicy.Known() && !r.DeletionPolicy.Is("Retain"):
			values.write(unretainedKey, attribute(d.LogicalID, ""), template.NewText(s.options.Prefix+d.LogicalID))
			values.write(unretainedKey, attribute(d.LogicalID, "Arn"), template.NewText(s.options.Prefix+d.LogicalID))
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

// WithoutWriters returns a resource's old properties, with each value from outside its stack left unknown.
func (s *Set) WithoutWriters(path string) *template.Value {
	return cmp.Or(spec.OrZero(s.sources.old.Resource(path)).Properties, &template.Value{})
}

// oldOutside returns what the writer holds now. A reader that has not been deployed since may have an earlier value.
func (s *Set) oldOutside(source template.Source, name *template.Value) *template.Value {
	w, _ := s.writtenAs(source, name)
	return w.Old
}

func (s *Set) newOutside(source template.Source, name *template.Value) *template.Value {
	w, mayChange := s.writtenAs(source, name)
	if w.New == nil {
		mayChange = mayChange || slices.ContainsFunc(s.entriesLike(source, name.Pattern()), written.changes)
	}
	if mayChange {
		return template.NewUnknown(template.Symbol{Name: keyOf(source, name) + MayChangeMark})
	}
	return cmp.Or(w.New, w.Old)
}

// entriesLike returns the stored values that a name or an ARN may stand for.
func (s *Set) entriesLike(source template.Source, pattern string) (entries []written) {
	if _, path, isARN := strings.Cut(pattern, ":parameter/"); isARN {
		pattern = template.Wildcard + path
	}
	for _, entry := range Find[storedEntry](s.options.View, string(source)) {
		if template.MayMatch(entry.pattern, pattern) {
			entries = append(entries, entry.written)
		}
	}
	return entries
}

// UnretainedKey returns the path of the new template's key that an ARN or an alias stands for, if that lacks DeletionPolicy: Retain.
func (s *Set) UnretainedKey(key *template.Value) string {
	alias, _ := s.writtenAs(aliasTarget, aliasIn(key))
	key = cmp.Or(alias.New, key)
	if _, id, isARN := strings.Cut(key.Text, ":key/"); isARN {
		key = template.NewText(id)
	}
	w, _ := s.writtenAs(unretainedKey, key)
	if path, isOwn := strings.CutPrefix(spec.OrZero(w.New).Text, s.options.Prefix); isOwn {
		return path
	}
	return ""
}

// VPCOf returns the VPC that the project puts a subnet in, before and after the deploy. Either may be nil.
func (s *Set) VPCOf(subnet *template.Value) (old, updated *template.Value) {
	w, _ := s.writtenAs(subnetVPC, subnet)
	return w.Old, w.New
}
