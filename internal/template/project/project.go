// Package project reads everything that one deploy covers: a template file or a
// CDK cloud assembly, with the nested stacks below it.
//
// A [Project] lists the root stacks. A [Tree] evaluates one of them together
// with its nested stacks, passing parameters down and outputs up.
package project

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/ekscfn/ekscfn/internal/template"
)

// Project is a template file, which is one stack without a name, or a cloud assembly.
type Project struct {
	// Path is the file or folder as the user gave it.
	Path       string
	IsAssembly bool
	// Stacks are in the order of deployment: each comes after those that it depends on.
	Stacks []*Stack
	// MissingLookups names the context lookups that the CDK has not made. The templates hold dummy values for them.
	MissingLookups sets.Set[string]
}

// Stack is a root stack. Only a cloud assembly gives it more than a template.
type Stack struct {
	// Template is nil for a stack of an assembly that was only listed.
	Template *Template
	// Name is the stack's name in CloudFormation, such as "Prod-Eks".
	Name string
	// DisplayName is its name in the CDK's commands, such as "Prod/Eks".
	DisplayName string
	// Account and Region are empty if the app leaves them to the credentials.
	Account, Region string
	// LookupRoleArn is the role with which the CDK reads the stack's account. It may hold ${AWS::Partition}.
	LookupRoleArn, LookupExternalID string
	// Parameters are those that the assembly gives. They are nil if it gives none.
	Parameters template.Parameters
	DependsOn  []*Stack

	read func() (*Template, error)
}

// Open returns the stack's template. If the stack was only listed, it reads the template anew, and does not keep it.
func (s *Stack) Open() (*Template, error) {
	if s.Template != nil {
		return s.Template, nil
	}
	return s.read()
}

// Loader is [template.Load] or [template.LoadDeployed].
type Loader func(name string, r io.Reader) (*template.Document, error)

// Load reads a template file, or a cloud assembly by its folder or its manifest.json.
// Its errors are of type [template.Problem].
func Load(path string) (*Project, error) {
	p, err := List(path, template.Load)
	if err != nil {
		return nil, err
	}
	for _, stack := range p.Stacks {
		if stack.Template, err = stack.Open(); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// List is Load, but leaves the templates of an assembly to [Stack.Open], so that they need not be in memory together.
func List(path string, load Loader) (*Project, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return listAssembly(path, path, load)
	}
	if filepath.Base(path) == manifestFile && isAssembly(filepath.Dir(path)) {
		return listAssembly(path, filepath.Dir(path), load)
	}
	root, err := newFiles(newAssets(filepath.Dir(path)), load).read(path)
	if err != nil {
		return nil, err
	}
	return Of(root), nil
}

// Read reads a template that is in no folder, such as standard input. Its nested
// stacks stay unopened, since the files at hand may be of another revision.
func Read(name string, r io.Reader) (*Project, error) {
	doc, err := template.Load(name, r)
	if err != nil {
		return nil, err
	}
	return Of(&Template{Document: doc}), nil
}

// Of returns the project that consists of one template.
func Of(root *Template) *Project {
	return &Project{Path: root.Name, Stacks: []*Stack{{Template: root}}}
}

// Documents lists the templates of the root stacks.
func (p *Project) Documents() []*template.Document {
	docs := make([]*template.Document, len(p.Stacks))
	for i, stack := range p.Stacks {
		docs[i] = stack.Template.Document
	}
	return docs
}

// Select returns the stacks that a name in CloudFormation picks, or a pattern of the
// CDK's, in which * stands for part of one name in a path and ** for any text.
// The Region only tells apart stacks of one name, so a pattern picks stacks in any.
func (p *Project) Select(pattern, region string) ([]*Stack, error) {
	wildcards := strings.NewReplacer(`\*\*`, ".*", `\*`, "[^/]*", `\?`, "[^/]")
	matches := regexp.MustCompile("^" + wildcards.Replace(regexp.QuoteMeta(strings.ToValidUTF8(pattern, ""))) + "$").MatchString
	var selected []*Stack
	var names []string
	for _, stack := range p.Stacks {
		names = append(names, stack.DisplayName)
		if pattern == stack.Name && MayBeSame(region, stack.Region) || pattern != stack.Name && matches(stack.DisplayName) {
			selected = append(selected, stack)
		}
	}
	if len(selected) == 0 {
		return nil, fmt.Errorf("%s has no stack %q in %s; its stacks are %s", p.Path, pattern, cmp.Or(region, "any Region"), strings.Join(names, ", "))
	}
	return selected, nil
}

// Label names one of the project's stacks, with its account and Region if another has the same name.
// It is empty for a template.
func (p *Project) Label(stack *Stack) string {
	if !p.IsAssembly {
		return ""
	}
	if slices.ContainsFunc(p.Stacks, func(other *Stack) bool { return other != stack && other.Name == stack.Name }) {
		return stack.Name + " (" + cmp.Or(stack.Account, "any account") + ", " + cmp.Or(stack.Region, "any Region") + ")"
	}
	return stack.Name
}

// ParametersWith returns the stack's parameters, overridden by those that the user gives. It is nil if both are.
func (s *Stack) ParametersWith(given template.Parameters) template.Parameters {
	if s.Parameters == nil {
		return given
	}
	parameters := maps.Clone(s.Parameters)
	maps.Copy(parameters, given)
	return parameters
}

// Pseudo returns the pseudo parameters that are known before a deploy.
func (s *Stack) Pseudo() map[string]string {
	pseudo := map[string]string{}
	for name, value := range map[string]string{"AWS::StackName": s.Name, "AWS::AccountId": s.Account, "AWS::Region": s.Region} {
		if value != "" {
			pseudo[name] = value
		}
	}
	return pseudo
}
