package predict_test

import (
	"maps"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/ekscfn/ekscfn/internal/command/simulate"
	"github.com/ekscfn/ekscfn/internal/predict"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
)

// aspects lists the choices for each thing that varies. The first of each makes a plain, valid cluster.
type aspects map[string][]string

// choices holds one choice for each aspect.
type choices map[string]string

func (a aspects) first() choices {
	c := choices{}
	for aspect, all := range a {
		c[aspect] = all[0]
	}
	return c
}

// edited returns a copy of c with new choices for some aspects.
func (a aspects) edited(t *rapid.T, c choices, most int) choices {
	edited := maps.Clone(c)
	// A permutation, since rapid otherwise favours the start of a list.
	order := rapid.Permutation(slices.Sorted(maps.Keys(a))).Draw(t, "aspects")
	for _, aspect := range order[:rapid.IntRange(most/2, most).Draw(t, "edits")] {
		edited[aspect] = rapid.SampledFrom(a[aspect]).Draw(t, aspect)
	}
	return edited
}

func joinMembers(members ...string) string {
	return strings.Join(slices.DeleteFunc(members, func(member string) bool { return member == "" }), ", ")
}

// revision is a project as it is at one deploy.
type revision struct {
	choices choices
	// files holds the templates by path or URL.
	files      map[string]string
	parameters map[string]string
}

const rootFile = "root.yaml"

// emptyRevision has the parameters among the choices, and no file yet.
func emptyRevision(c choices) revision {
	r := revision{c, map[string]string{}, map[string]string{}}
	for aspect, choice := range c {
		if name, isParameter := strings.CutPrefix(aspect, "parameter "); isParameter {
			r.parameters[name] = choice
		}
	}
	return r
}

// source is the project as CloudFormation sees it, with the templates in S3.
func (r revision) source(t *rapid.T) simulate.Source {
	return simulate.Source{Template: r.open(t, rootFile, true), Parameters: r.values()}
}

// side is the project as plan sees it, without them.
func (r revision) side(t *rapid.T) predict.Input {
	return predict.Input{Project: project.Of(r.open(t, rootFile, false)), Parameters: r.values()}
}

func (r revision) values() template.Parameters {
	values := template.Parameters{}
	for name, text := range r.parameters {
		values[name] = template.NewText(text)
	}
	return values
}

func (r revision) open(t *rapid.T, file string, readsS3 bool) *project.Template {
	doc, err := template.Load(file, strings.NewReader(r.files[file]))
	require.NoError(t, err)
	return &project.Template{Document: doc, OpenNested: func(nested *template.Resource) (*project.Template, error) {
		if location := project.Location(nested); readsS3 || project.IsLocal(location) {
			return r.open(t, location.Text, readsS3), nil
		}
		return nil, project.Unavailable("it is in S3")
	}}
}
