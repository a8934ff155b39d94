package predict_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/command/simulate"
	"github.com/ekscfn/ekscfn/internal/deployed"
	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/internal/simulator/stack"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
)

// deploy writes a project to a new working folder, and deploys its root.yaml
// as the stack "app" of a simulated account, which the command then reads.
func deploy(t *testing.T, f files) *simulate.Simulation {
	t.Helper()
	t.Chdir(t.TempDir())
	f.write(t, ".")
	p, err := project.Load(rootFile)
	require.NoError(t, err)
	source := simulate.Source{Template: p.Stacks[0].Template}
	s, err := simulate.New(source)
	require.NoError(t, err)
	require.Empty(t, s.Stack.DeployTemplate(t.Context(), stack.Trouble{}, s.Templates[0]).Reason)
	publish(t, s, source)

	s.Account.TakeCalls()
	t.Cleanup(func() {
		for _, call := range s.Account.Calls() {
			assert.False(t, call.Writes(), "plan called %s", call.Operation)
		}
	})
	serve(t, s.Account)
	return s
}

// serve makes a handler the command's AWS.
func serve(t *testing.T, aws http.Handler) {
	t.Helper()
	server := httptest.NewServer(aws)
	t.Cleanup(server.Close)
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": server.URL, "AWS_REGION": "us-east-1", "AWS_ACCESS_KEY_ID": "own", "AWS_SECRET_ACCESS_KEY": "none",
		"AWS_PROFILE": "", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_EC2_METADATA_DISABLED": "true",
	} {
		t.Setenv(name, value)
	}
}

// publish makes the simulated CloudFormation show the stacks that a simulation has deployed from a source.
func publish(t require.TestingT, s *simulate.Simulation, source simulate.Source) {
	tree := project.NewTree(source.Template, project.Options{Options: template.Options{Parameters: source.Parameters}})
	stacks := map[string]*simulator.Stack{"": {ID: s.Stack.ID(), Parameters: map[string]string{}}}
	for name, value := range source.Parameters {
		stacks[""].Parameters[name] = value.Text
	}
	for _, r := range s.Stack.Resources() {
		stackPath, logicalID := project.Split(r.LogicalID)
		stacks[stackPath].Resources = append(stacks[stackPath].Resources, simulator.StackResource{LogicalID: logicalID, PhysicalID: r.PhysicalID, Type: r.Type})
		if project.IsNestedStack(r.Type) {
			stacks[r.LogicalID] = &simulator.Stack{ID: r.PhysicalID, ParentID: stacks[stackPath].ID, RootID: s.Stack.ID()}
		}
	}
	for _, instance := range tree.Stacks() {
		text, err := instance.Template.Encode()
		require.NoError(t, err)
		described := *stacks[instance.Path]
		described.Status, described.Template = string(s.Stack.Status()), string(text)
		s.Account.PutStack(described)
	}
}

func accountsOf(account *simulator.Simulator) *deployed.Accounts {
	return deployed.NewAccounts(func() (aws.Config, error) { return account.AWSConfig(), nil })
}
