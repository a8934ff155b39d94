package project

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/ekscfn/ekscfn/internal/template"
)

// Template is a template, and the way to the templates of its nested stacks.
type Template struct {
	*template.Document
	// File is the template's absolute path without symbolic links, or "" if it is not from a file.
	File string
	// OpenNested returns the template of a nested stack. If it is nil, none can be opened.
	OpenNested func(nested *template.Resource) (*Template, error)

	files *files
}

// UnavailableError says why a nested stack's template is not at hand. Unlike
// other errors, it does not mean that the project is wrong.
type UnavailableError struct{ Reason string }

func (e *UnavailableError) Error() string { return e.Reason }

// Unavailable returns an [UnavailableError].
func Unavailable(format string, args ...any) error {
	return &UnavailableError{fmt.Sprintf(format, args...)}
}

// IsUnavailable reports whether an error is an [UnavailableError].
func IsUnavailable(err error) bool {
	_, unavailable := errors.AsType[*UnavailableError](err)
	return unavailable
}

// The resource types that are nested stacks.
const (
	NestedStackType = "AWS::CloudFormation::Stack"
	applicationType = "AWS::Serverless::Application"
)

// IsNestedStack reports whether a resource of this type is a nested stack.
func IsNestedStack(resourceType string) bool {
	return resourceType == NestedStackType || resourceType == applicationType
}

// Location returns the path or URL of a nested stack's template.
func Location(nested *template.Resource) *template.Value {
	switch {
	case nested.Properties.Kind == template.Unknown:
		return nested.Properties
	case nested.Type == applicationType:
		return nested.Properties.Get("Location")
	}
	return nested.Properties.Get("TemplateURL")
}

// IsLocal reports whether a location is a path that aws cloudformation package would upload.
func IsLocal(location *template.Value) bool {
	return location.Kind == template.Text && !strings.Contains(location.Text, "://")
}

// LocalFile returns the file that a local path in the template stands for, or ""
// if the template is in no folder.
func (t *Template) LocalFile(path string) string {
	switch path = filepath.FromSlash(strings.ReplaceAll(path, `\`, "/")); {
	case t.File == "":
		return ""
	case filepath.IsAbs(path):
		return path
	}
	return filepath.Join(filepath.Dir(t.Name), path)
}

// CheckIsTemplate tells a template from some other file, which would pass for an empty stack.
func (t *Template) CheckIsTemplate() error {
	if sections := template.Index(t.Root); len(sections) > 0 && sections["Resources"].Key == nil && sections["Fn::Transform"].Key == nil {
		return template.FileProblem(t.Name, errors.New("not a template: it has no Resources section"))
	}
	return nil
}

// files reads the templates of one root stack, each of them once.
type files struct {
	assets *assets
	load   Loader
	byPath map[string]*Template
}

func newFiles(a *assets, load Loader) *files {
	return &files{assets: a, load: load, byPath: map[string]*Template{}}
}

func (f *files) read(path string) (*Template, error) {
	if t := f.byPath[path]; t != nil {
		return t, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, template.FileProblem(path, err)
	}
	defer file.Close()
	doc, err := f.load(path, file)
	if err != nil {
		return nil, err
	}
	t := &Template{Document: doc, File: RealPath(path), files: f}
	t.OpenNested = func(nested *template.Resource) (*Template, error) { return f.openNested(t, nested) }
	f.byPath[path] = t
	return t, nil
}

// RealPath returns an absolute path without symbolic links, or "" for what is not a regular file, such as the pipe that a shell makes of <(...).
func RealPath(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	absolute, _ := filepath.Abs(path)
	resolved, _ := filepath.EvalSymlinks(absolute)
	return resolved
}

func (f *files) openNested(parent *Template, nested *template.Resource) (*Template, error) {
	if parent.File == "" {
		return nil, notInFolder(parent)
	}
	file, err := f.locate(parent, nested)
	if err != nil {
		return nil, err
	}
	if RealPath(file) == "" {
		return nil, Unavailable("there is no file %s", file)
	}
	return f.readNested(file)
}

func (f *files) readNested(file string) (*Template, error) {
	child, err := f.read(file)
	if err != nil {
		return nil, err
	}
	return child, child.CheckIsTemplate()
}

func notInFolder(parent *Template) error {
	return Unavailable("%s is not a file in a folder", parent.Name)
}

func (f *files) locate(parent *Template, nested *template.Resource) (string, error) {
	location := Location(nested)
	if IsLocal(location) {
		return parent.LocalFile(location.Text), nil
	}
	assets, err := f.assets.files()
	if file := assets[path.Base(location.Text)]; file != "" || err != nil {
		return file, err
	}
	// Beside asset manifests that lack the URL, the file of this name is another revision.
	if hint := template.ScalarText(template.Lookup(template.Lookup(nested.Node, "Metadata"), "aws:asset:path")); hint != "" && len(assets) == 0 {
		return parent.LocalFile(hint), nil
	}
	return "", Unavailable("%s is neither a local path nor a CDK asset", location)
}

// SourceOf returns the file that a template in S3 is likely to be uploaded from, or "".
// That has the longest path which the URL ends with, from the folder of this
// stack's template, that of the root stack's, or the one above that.
func (s *Instance) SourceOf(location *template.Value) string {
	root := s
	for root.parent != nil {
		root = root.parent
	}
	if s.Template.File == "" || IsLocal(location) {
		return ""
	}
	const longestKey = 1024 // in S3
	url, _, _ := strings.Cut(location.Pattern(), "?")
	url = url[max(0, len(url)-longestKey, strings.LastIndex(url, template.Wildcard)+1):]
	for end, more := strings.TrimPrefix(url, "/"), true; more; _, end, more = strings.Cut(end, "/") {
		for _, file := range []string{s.Template.LocalFile(end), root.Template.LocalFile(end), root.Template.LocalFile("../" + end)} {
			if found := RealPath(file); filepath.IsLocal(end) && found != "" && found != s.Template.File {
				return file
			}
		}
	}
	return ""
}
