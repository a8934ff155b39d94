package project

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ekscfn/ekscfn/internal/template"
)

// Instance is one stack of a [Tree]. Its evaluator takes plain logical IDs.
type Instance struct {
	*template.Stack
	Template *Template
	// Path is that of the nested stack's resource, and "" for the root.
	Path string
	// Options are those that the stack is evaluated with, including what its parent passes down.
	Options template.Options

	parent *Instance
	exists *template.Value
}

// PathOf returns the path of one of the stack's resources.
func (s *Instance) PathOf(logicalID string) string {
	if s.Path == "" {
		return logicalID
	}
	return s.Path + "/" + logicalID
}

func (s *Instance) resourceInTree(logicalID string, wanted func(property string) bool) *template.Resource {
	r := s.ResourceWith(logicalID, wanted)
	if r != nil {
		r.LogicalID, r.Exists = s.PathOf(logicalID), and(s.exists, r.Exists)
	}
	return r
}

func and(a, b *template.Value) *template.Value {
	switch {
	case a.Is("true") || b.Is("false") || b.Kind == template.Invalid:
		return b
	case b.Is("true") || a.Kind != template.Unknown:
		return a
	}
	return &template.Value{Kind: template.Unknown, At: b.At, Text: a.Text + " and " + b.Text, Symbols: slices.Concat(a.Symbols, b.Symbols)}
}

// opened is the outcome of opening a nested stack. It is zero if the stack's condition is false.
type opened struct {
	stack *Instance
	err   error
	// pending is set while the stack's parameters are evaluated.
	pending bool
}

// maxNestedStacks is above the 2,500 resources that CloudFormation deploys at once through nested stacks.
const maxNestedStacks = 3000

func (t *Tree) open(parent *Instance, logicalID string) (*Instance, error) {
	path := parent.PathOf(logicalID)
	result, seen := t.nested[path]
	if seen && !result.pending {
		return result.stack, result.err
	}
	d := parent.Declaration(logicalID)
	switch {
	case !IsNestedStack(d.Type):
		return nil, nil
	case result.pending:
		return nil, t.fail(problemAt(d, "circular dependency: the nested stack needs its own outputs"))
	case len(t.nested) >= maxNestedStacks:
		return nil, t.fail(template.FileProblem(t.Root.Template.Name, fmt.Errorf("it has more than the limit of %d nested stacks", maxNestedStacks)))
	}
	t.nested[path] = opened{pending: true}
	stack, err := t.openResource(parent, parent.resourceInTree(logicalID, nil))
	if err != nil && !IsUnavailable(err) {
		err = t.fail(err)
	}
	t.nested[path] = opened{stack: stack, err: err}
	return stack, err
}

func (t *Tree) fail(err error) error {
	if !slices.ContainsFunc(t.errs, func(known error) bool { return known.Error() == err.Error() }) {
		t.errs = append(t.errs, err)
	}
	return err
}

func problemAt(d template.Declaration, message string) template.Problem {
	_, logicalID := Split(d.LogicalID)
	return template.Problem{Position: d.At, LogicalID: logicalID, Message: message}
}

func (t *Tree) openResource(parent *Instance, nested *template.Resource) (*Instance, error) {
	if nested.Exists.Is("false") {
		return nil, nil
	}
	child, err := t.templateOf(parent, nested)
	if err != nil {
		return nil, err
	}
	if cycle := parent.cycleTo(child); cycle != nil {
		return nil, problemAt(nested.Declaration, "the nested stacks form a cycle: "+strings.Join(cycle, " nests "))
	}
	options := t.options.Options
	options.Parameters, options.Pseudo, options.NestedAt = passedDown(nested, child), t.pseudoOf(nested.LogicalID), nested.LogicalID
	options.MayBeRewritten = parent.Options.MayBeRewritten || len(parent.Template.OwnTransforms()) > 0
	return t.instantiate(&Instance{Template: child, Path: nested.LogicalID, Options: options, parent: parent, exists: nested.Exists}), nil
}

func (t *Tree) templateOf(parent *Instance, nested *template.Resource) (child *Template, err error) {
	if parent.Template.OpenNested == nil {
		err = notInFolder(parent.Template)
	} else {
		child, err = parent.Template.OpenNested(nested)
	}
	if IsUnavailable(err) && t.options.OpensSources {
		if file := parent.SourceOf(Location(nested)); file != "" {
			return parent.Template.files.readNested(file)
		}
		if parent.Template.File != "" && !IsLocal(Location(nested)) {
			err = Unavailable("no file here has a path that %s ends with", Location(nested))
		}
	}
	if IsUnavailable(err) && t.options.Fallback != nil {
		if fallback := t.options.Fallback(nested.LogicalID, Location(nested)); fallback != nil {
			return fallback, nil
		}
	}
	return child, err
}

// cycleTo names the templates from child down to itself, if this stack is within it.
func (s *Instance) cycleTo(child *Template) []string {
	cycle := []string{child.Name}
	for ; s != nil && child.File != ""; s = s.parent {
		if cycle = slices.Insert(cycle, 0, s.Template.Name); s.Template.File == child.File {
			return cycle
		}
	}
	return nil
}

// passedDown returns the parameters that a nested stack's resource gives it.
func passedDown(nested *template.Resource, child *Template) template.Parameters {
	given, parameters := nested.Properties.Get("Parameters"), template.Parameters{}
	for _, f := range given.Fields {
		parameters[f.Key] = f.Value
	}
	if given.Kind != template.Unknown {
		return parameters
	}
	for _, declared := range child.Parameters() {
		v := given.InEachBranch(func(branch *template.Value) *template.Value {
			if branch.Kind == template.Unknown {
				return template.NewUnknown(template.Symbol{Name: nested.LogicalID + ".Parameters." + declared.Name, Revision: branch.Fingerprint()})
			}
			return branch.Get(declared.Name)
		})
		if v.Kind != template.Absent {
			parameters[declared.Name] = v
		}
	}
	return parameters
}

const stackName, stackID = "AWS::StackName", "AWS::StackId"

func (t *Tree) pseudoOf(stackPath string) map[string]string {
	pseudo := maps.Clone(t.options.Pseudo)
	delete(pseudo, stackName)
	delete(pseudo, stackID)
	id := t.options.StackIDs[stackPath]
	if parts := strings.Split(id, "/"); len(parts) == 3 && pseudo != nil {
		pseudo[stackName], pseudo[stackID] = parts[1], id
	}
	return pseudo
}

func (t *Tree) instantiate(s *Instance) *Instance {
	s.Options.Deployed = func(logicalID, attribute string) *template.Value { return t.attribute(s, logicalID, attribute) }
	s.Stack = template.NewStack(s.Template.Document, s.Options)
	return s
}

// attribute answers Ref and Fn::GetAtt within one of the stacks.
func (t *Tree) attribute(s *Instance, logicalID, attribute string) *template.Value {
	// What the CDK's provider stacks give stays the same, and so it is named alike whether or not they can be opened.
	if output, isOutput := strings.CutPrefix(attribute, "Outputs."); isOutput && !IsCDKProvider(logicalID) {
		if child, _ := t.open(s, logicalID); child != nil {
			return child.OutputValue(output)
		}
	}
	path := s.PathOf(logicalID)
	if t.options.Deployed != nil {
		if v := t.options.Deployed(path, attribute); v != nil {
			return v
		}
	}
	symbol := template.ResourceSymbol(path, attribute)
	if t.options.Guess {
		symbol.Revision = t.revision(path)
	}
	return template.NewUnknown(symbol)
}

// revision changes when a resource is sure to be replaced.
func (t *Tree) revision(path string) string {
	if _, started := t.revisions[path]; !started {
		t.revisions[path] = "" // ends a cycle, which Order reports
		if r := t.Resource(path); r != nil {
			t.revisions[path] = r.Identity()
		}
	}
	return t.revisions[path]
}
