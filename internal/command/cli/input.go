package cli

import (
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
)

const stdinPath = "-"

// ReadFile reads a file, or standard input, with one of package template's loaders.
func ReadFile[T any](cmd *cobra.Command, path string, load func(string, io.Reader) (T, error)) (T, error) {
	if path == stdinPath {
		in := cmd.InOrStdin()
		cmd.SetIn(consumedInput{})
		return load("<stdin>", in)
	}
	file, err := os.Open(path)
	if err != nil {
		var none T
		return none, template.FileProblem(path, err)
	}
	defer file.Close()
	return load(path, file)
}

// consumedInput takes the place of standard input once it has been read.
type consumedInput struct{}

func (consumedInput) Read([]byte) (int, error) {
	return 0, errors.New(`standard input can stand for one file only, so give "-" once`)
}

// ReadTemplates reads template files. It returns those that are readable, and an error for all that are not.
func ReadTemplates(cmd *cobra.Command, paths ...string) ([]*template.Document, error) {
	return readEach(paths, func(path string) (*template.Document, error) { return ReadFile(cmd, path, template.Load) })
}

// ReadProjects is ReadTemplates for template files and cloud assemblies.
func ReadProjects(cmd *cobra.Command, paths ...string) ([]*project.Project, error) {
	return readEach(paths, func(path string) (*project.Project, error) { return readProject(cmd, path) })
}

func readEach[T any](paths []string, read func(path string) (T, error)) (readable []T, errs error) {
	for _, path := range paths {
		if one, err := read(path); err != nil {
			errs = errors.Join(errs, err)
		} else {
			readable = append(readable, one)
		}
	}
	return readable, errs
}

func readProject(cmd *cobra.Command, path string) (*project.Project, error) {
	if path == stdinPath {
		return ReadFile(cmd, path, project.Read)
	}
	p, err := project.Load(path)
	if err == nil && len(p.MissingLookups) > 0 {
		Note(cmd, "%s holds dummy values for %s; run cdk synth with credentials", path, strings.Join(sets.List(p.MissingLookups), ", "))
	}
	return p, err
}

// ReadParameters reads a parameter file, if path names one, for some templates.
// Like aws cloudformation deploy, it accepts parameters that they do not declare.
func ReadParameters(cmd *cobra.Command, path string, docs ...*template.Document) (template.Parameters, error) {
	if path == "" {
		return nil, nil
	}
	parameters, err := ReadFile(cmd, path, template.LoadParameters)
	unused := maps.Clone(parameters)
	for _, doc := range docs {
		for _, declared := range doc.Parameters() {
			delete(unused, declared.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(unused)) {
		Note(cmd, "%s sets %q, which is not a parameter of the template", path, name)
	}
	return parameters, err
}

// AddParametersFlag adds a flag that names a parameter file.
func AddParametersFlag(cmd *cobra.Command, path *string, name, whose string) {
	AddSingleFlag(cmd, path, name, "read "+whose+" parameters from `FILE`, in one of the AWS CLI's forms")
	_ = cmd.MarkFlagFilename(name, TemplateExtensions()...) // fails only for an unknown flag
}

// AddSingleFlag adds a flag that is refused the second time, since dropping either value could hide a change.
func AddSingleFlag(cmd *cobra.Command, value *string, name, usage string) {
	cmd.Flags().Func(name, usage, func(given string) error {
		if *value != "" && *value != given {
			return errors.New("it may be given only once")
		}
		*value = given
		return nil
	})
}

// CompleteTemplates is the ValidArgsFunction of the commands that take templates.
func CompleteTemplates(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return TemplateExtensions(), cobra.ShellCompDirectiveFilterFileExt
}

// TemplateExtensions lists the file extensions that shell completion offers.
func TemplateExtensions() []string {
	return []string{"yaml", "yml", "json", "template"}
}
