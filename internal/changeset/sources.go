package changeset

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// sources holds both sides with each nested stack in S3 opened by its source.
type sources struct {
	old, updated *project.Tree
}

// differAt reports whether the source of a nested stack, or of one within it, is
// at hand on the new side and is not what the old side has.
func (s sources) differAt(path string) bool {
	if _, err := s.updated.Stack(path); err != nil {
		return !project.IsUnavailable(err)
	}
	return slices.ContainsFunc(s.updated.Stacks(), func(updated *project.Instance) bool {
		if !strings.HasPrefix(updated.Path+"/", path+"/") {
			return false
		}
		old, _ := s.old.Stack(updated.Path)
		return old == nil || s.updated.Err() != nil || s.isSharedFile(old.Template.File, updated.Template.File) ||
			!template.Same(template.AsWritten(old.Template.Root), template.AsWritten(updated.Template.Root))
	})
}

// isSharedFile catches an old root template that was saved beside the new one, without the files that it includes.
func (s sources) isSharedFile(old, updated string) bool {
	return old != "" && old == updated && s.old.Root.Template.File != s.updated.Root.Template.File
}

// includes are the local files that a part of a template includes, with those that they include.
type includes struct {
	paths, sums []string
	docs        []*template.Document
	// isIncomplete is set if a file is not at hand.
	isIncomplete bool
}

// add follows the locations in a value of one of a stack's files.
func (in *includes) add(stack *project.Instance, from *project.Template, v *template.Value) {
	for _, location := range locations(v) {
		file := stack.SourceOf(location)
		if project.IsLocal(location) {
			file = from.LocalFile(location.Text)
		} else if file == "" {
			continue
		}
		if slices.Contains(in.paths, project.RealPath(file)) {
			continue
		}
		sum, doc, err := readIncluded(file)
		in.paths, in.sums, in.isIncomplete = append(in.paths, project.RealPath(file)), append(in.sums, sum), in.isIncomplete || err != nil
		if doc != nil {
			in.docs = append(in.docs, doc)
			in.add(stack, &project.Template{Document: doc, File: file}, bothReadings(template.NewStack(doc, template.Options{}), doc.Root))
		}
	}
}

// areSame reports whether two sides are seen to include the same.
func (s sources) areSame(old, updated includes) bool {
	return !old.isIncomplete && !updated.isIncomplete && slices.Equal(old.sums, updated.sums) &&
		slices.EqualFunc(old.paths, updated.paths, func(a, b string) bool { return !s.isSharedFile(a, b) })
}

// bothReadings returns a node as it is written, which keeps Rain's functions, and as it is evaluated, which computes paths.
func bothReadings(stack *template.Stack, n *yaml.Node) *template.Value {
	return &template.Value{Kind: template.List, Items: []*template.Value{template.AsWritten(n), stack.Evaluate(n)}}
}

// locationKeys name a template's file for aws cloudformation package, or for Rain.
var locationKeys = regexp.MustCompile(`^(Location|TemplateURL|Source|(Fn::)?Rain::(Module|Include|Embed|S3|S3Http))$`)

// locations lists the paths and URLs of the templates that a value includes.
func locations(v *template.Value) (found []*template.Value) {
	for _, item := range slices.Concat(v.Items, v.Choices) {
		found = append(found, locations(item)...)
	}
	for _, f := range v.Fields {
		// Other properties are named Source and Location too, and hold no template.
		if locationKeys.MatchString(f.Key) && (f.Key == "TemplateURL" || templateFile.MatchString(f.Value.Text)) {
			found = append(append(found, f.Value), f.Value.Choices...)
		}
		found = append(found, locations(f.Value)...)
	}
	return found
}

var templateFile = regexp.MustCompile(`(?i)\.(ya?ml|json|template|txt)$`)

// readIncluded returns a file's checksum, and its content if that is YAML or JSON.
func readIncluded(path string) (sum string, doc *template.Document, err error) {
	if project.RealPath(path) == "" {
		return "", nil, fmt.Errorf("%s is not a file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", nil, err
	}
	defer file.Close()
	hash := sha256.New()
	doc, _ = template.LoadDeployed(path, io.TeeReader(file, hash))
	_, err = io.Copy(hash, file)
	return string(hash.Sum(nil)), doc, err
}

// restoreTexts undoes what CloudFormation did to a deployed stack's texts beyond ASCII, where the new side has the same.
func restoreTexts(old Side, updated *project.Tree, parameters template.Parameters) Side {
	originals := template.Originals{}
	for _, stack := range updated.Stacks() {
		template.Walk(stack.Template.Root, func(n *yaml.Node) { originals.Add(n.Value) })
	}
	for _, value := range parameters {
		originals.Add(spec.OrZero(value).Text)
	}
	if len(originals) == 0 {
		return old
	}
	restored := Side{restoredTemplate(old.Template, originals), maps.Clone(old.Parameters)}
	for name, value := range old.Parameters {
		if original := originals[spec.OrZero(value).Text]; original != "" {
			restored.Parameters[name] = template.NewText(original)
		}
	}
	return restored
}

func restoredTemplate(t *project.Template, originals template.Originals) *project.Template {
	return &project.Template{Document: originals.Restore(t.Document), OpenNested: func(nested *template.Resource) (*project.Template, error) {
		child, err := t.OpenNested(nested)
		if err != nil {
			return nil, err
		}
		return restoredTemplate(child, originals), nil
	}}
}
