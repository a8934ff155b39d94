package predict_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/command/cli"
	command "github.com/ekscfn/ekscfn/internal/command/plan"
)

// files holds the texts of a project by path.
type files map[string]string

func (f files) write(tb testing.TB, folder string) {
	tb.Helper()
	for name, text := range f {
		path := filepath.Join(folder, name)
		require.NoError(tb, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(tb, os.WriteFile(path, []byte(text), 0o600))
	}
}

// edited returns a copy with the replacements made in every file. Each must apply somewhere.
func (f files) edited(tb testing.TB, replacements edit) files {
	tb.Helper()
	edited := maps.Clone(f)
	for pair := range slices.Chunk(replacements, 2) {
		require.Contains(tb, fmt.Sprint(edited), pair[0])
		for name, text := range edited {
			edited[name] = strings.ReplaceAll(text, pair[0], pair[1])
		}
	}
	return edited
}

// answer is what the command says.
type answer struct {
	status cli.Status
	// actions has one "Stack/LogicalID: action" for each entry of the plan.
	actions string
	// text is all that it printed, and its error.
	text string
}

func run(tb testing.TB, args ...string) (a answer) {
	tb.Helper()
	var stdout, stderr strings.Builder
	cmd := command.Command()
	cmd.SetArgs(append(args, "--json"))
	cmd.SetOut(&stdout)
	cmd.SetErr(&stderr)
	cmd.SilenceUsage = true
	err := cmd.ExecuteContext(tb.Context())
	if exit, ok := errors.AsType[*cli.ExitError](err); ok {
		a.status = exit.Status
	} else if err != nil {
		return answer{status: cli.Usage, text: err.Error()}
	}
	var printed struct {
		Resources []struct{ Stack, LogicalID, Action string }
	}
	require.NoError(tb, json.Unmarshal([]byte(stdout.String()), &printed))
	var actions []string
	for _, r := range printed.Resources {
		actions = append(actions, strings.TrimPrefix(r.Stack+"/"+r.LogicalID, "/")+": "+r.Action)
	}
	a.actions, a.text = strings.Join(actions, "; "), stdout.String()+stderr.String()
	return a
}

// expect checks the status and the actions, and that the text says something.
func (a answer) expect(t *testing.T, status cli.Status, actions, says string) {
	t.Helper()
	assert.Equal(t, status, a.status, a.text)
	assert.Equal(t, actions, a.actions)
	assert.Contains(t, a.text, says)
}

// projectCase edits a project on both sides, and then on the new side alone.
type projectCase struct {
	reason        string
	both, change  edit
	flags         string
	status        cli.Status
	actions, says string
}

// planCases writes each case's sides to the folders old and new, and plans a path within them.
func planCases(t *testing.T, project files, path string, cases []projectCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.reason, func(t *testing.T) {
			t.Chdir(t.TempDir())
			old := project.edited(t, c.both)
			old.write(t, "old")
			old.edited(t, c.change).write(t, "new")
			args := append(strings.Fields(c.flags), filepath.Join("old", path), filepath.Join("new", path))
			run(t, args...).expect(t, c.status, c.actions, c.says)
		})
	}
}

const (
	someRole    = "arn:aws:iam::123456789012:role/cluster"
	someNetwork = "resourcesVpcConfig: {subnetIds: [subnet-0000000a, subnet-0000000b]}"
)

// clusterResource is the definition of a cluster, in which each #word is a place to add to.
func clusterResource(roleArn string) string {
	return `
    Type: Custom::EKSCluster
    #attribute
    Properties:
      ServiceToken: !ImportValue token
      #property
      Config:
        version: "1.35"
        roleArn: ` + roleArn + `
        ` + someNetwork + `
        #config
`
}

// with returns a copy that has one more file.
func (f files) with(name, text string) files {
	more := maps.Clone(f)
	more[name] = text
	return more
}
