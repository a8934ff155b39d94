package project

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/ekscfn/ekscfn/internal/template"
)

const (
	manifestFile = "manifest.json"
	// maxStages also ends a cycle of folders.
	maxStages = 1000
)

// manifest is the part of a cloud assembly's manifest.json that matters here.
type manifest struct {
	Artifacts map[string]artifact
	Missing   []struct{ Key string }
}

type artifact struct {
	Type, Environment, DisplayName string
	Dependencies                   []string
	Properties                     struct {
		TemplateFile, StackName, DirectoryName string
		Parameters                             map[string]string
		LookupRole                             struct{ Arn, AssumeRoleExternalID string }
	}
}

func isAssembly(folder string) bool {
	var m manifest
	return readJSON(filepath.Join(folder, manifestFile), &m) == nil && m.Artifacts != nil
}

func listAssembly(path, folder string, load Loader) (*Project, error) {
	if _, err := os.Stat(filepath.Join(folder, manifestFile)); err != nil {
		return nil, template.FileProblem(path, errors.New("this folder is not a cloud assembly, since it has no manifest.json; run cdk synth, or give a template file"))
	}
	p := &Project{Path: path, IsAssembly: true, MissingLookups: sets.New[string]()}
	for i, folders := 0, []string{folder}; i < len(folders); i++ {
		if i > maxStages {
			return nil, template.FileProblem(path, fmt.Errorf("its stages form a cycle, or are more than the limit of %d", maxStages))
		}
		s, err := readStage(folders[i], load)
		if err != nil {
			return nil, err
		}
		p.Stacks, folders = append(p.Stacks, s.stacks...), append(folders, s.stages...)
		for _, lookup := range s.manifest.Missing {
			p.MissingLookups.Insert(lookup.Key)
		}
	}
	if len(p.Stacks) == 0 {
		return nil, template.FileProblem(path, errors.New("the cloud assembly has no stack"))
	}
	return p, nil
}

// stage is one folder of a cloud assembly. The app is the outermost stage.
type stage struct {
	folder   string
	manifest manifest
	assets   *assets
	load     Loader
	// read holds the stacks by artifact ID. One is nil while its dependencies are read.
	read   map[string]*Stack
	stacks []*Stack
	// stages are the folders of the stages within this one.
	stages []string
}

func readStage(folder string, load Loader) (*stage, error) {
	s := &stage{folder: folder, load: load, assets: newAssets(folder), read: map[string]*Stack{}}
	if err := readJSON(filepath.Join(folder, manifestFile), &s.manifest); err != nil {
		return nil, err
	}
	for _, id := range slices.Sorted(maps.Keys(s.manifest.Artifacts)) {
		if a := s.manifest.Artifacts[id]; a.Type == "cdk:cloud-assembly" {
			s.stages = append(s.stages, filepath.Join(folder, a.Properties.DirectoryName))
		} else if _, err := s.stack(id); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// stack lists a stack after those that it depends on. It returns nil for any other artifact.
func (s *stage) stack(id string) (*Stack, error) {
	a := s.manifest.Artifacts[id]
	switch stack, started := s.read[id]; {
	case a.Type != "aws:cloudformation:stack" || stack != nil:
		return stack, nil
	case started:
		return nil, s.problem("the stack %s depends on itself, through a cycle of stacks", id)
	}
	s.read[id] = nil
	stack := a.describe(id)
	for _, dependency := range a.Dependencies {
		other, err := s.stack(dependency)
		if err != nil {
			return nil, err
		}
		if other != nil {
			stack.DependsOn = append(stack.DependsOn, other)
		}
	}
	stack.read = func() (*Template, error) {
		return newFiles(s.assets, s.load).read(filepath.Join(s.folder, a.Properties.TemplateFile))
	}
	s.read[id], s.stacks = stack, append(s.stacks, stack)
	return stack, nil
}

func (s *stage) problem(format string, args ...any) error {
	return template.FileProblem(filepath.Join(s.folder, manifestFile), fmt.Errorf(format, args...))
}

// describe returns what the manifest says of a stack.
func (a artifact) describe(id string) *Stack {
	role := a.Properties.LookupRole
	stack := &Stack{Name: cmp.Or(a.Properties.StackName, id), LookupRoleArn: role.Arn, LookupExternalID: role.AssumeRoleExternalID}
	// The CDK adds the stack's name in brackets where it differs from the path.
	stack.DisplayName = strings.TrimSuffix(cmp.Or(a.DisplayName, id), " ("+stack.Name+")")
	account, region, _ := strings.Cut(strings.TrimPrefix(a.Environment, "aws://"), "/")
	if account != "unknown-account" {
		stack.Account = account
	}
	if region != "unknown-region" {
		stack.Region = region
	}
	for name, value := range a.Properties.Parameters {
		if stack.Parameters == nil {
			stack.Parameters = template.Parameters{}
		}
		stack.Parameters[name] = template.NewText(value)
	}
	return stack
}
