package command

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"

	"github.com/ekscfn/ekscfn/internal/simulator"
)

const ciTemplate = `
Parameters: {Version: {Type: String, Default: "1.35"}}
Resources:
  Cluster:
    Type: Custom::EKSCluster
    Properties:
      ServiceToken: !ImportValue token
      Config:
        version: !Ref Version
        roleArn: arn:aws:iam::123456789012:role/cluster
        resourcesVpcConfig: {subnetIds: [subnet-0000000a, subnet-0000000b], publicAccessCidrs: [52.94.76.0/24]}
`

// invalidChange is stopped by validate, so it gets no plan.
const invalidChange = "a misspelt key"

// ciChanges are the pull requests that each recipe gets, with the exit status that it should end with.
var ciChanges = []struct {
	name, from, to string
	status         int
}{
	{"an upgrade", "!Ref Version", `"1.36"`, 0},
	{invalidChange, "version:", "versions:", 1},
	{"a new logical ID", "  Cluster:", "  Renamed:", 1},
	{"a new role, with consent to replace", "      Config:\n        version: !Ref Version\n        roleArn: arn:aws:iam::123456789012:role/cluster",
		"      ReplaceOnChanges: [roleArn]\n      Config:\n        version: !Ref Version\n        roleArn: arn:aws:iam::123456789012:role/other", 3},
	{"an imported role", "arn:aws:iam::123456789012:role/cluster", "!ImportValue role", 4},
	{"a wider allow list", "52.94.76.0/24", "0.0.0.0/0", 5},
}

// ciRecipes returns the commands that each recipe runs on a push, by name.
func ciRecipes(t *testing.T) map[string]string {
	t.Helper()
	blocks := ciBlocks(t, "yaml")
	require.Len(t, blocks, 2)
	var workflow struct {
		Jobs struct{ Cluster struct{ Steps []ciStep } }
	}
	var cdkSteps []ciStep
	require.NoError(t, yaml.Unmarshal([]byte(blocks[0]), &workflow))
	require.NoError(t, yaml.Unmarshal([]byte(blocks[1]), &cdkSteps))
	steps := workflow.Jobs.Cluster.Steps
	return map[string]string{
		"plain stacks": scriptOf(steps),
		"a CDK app":    scriptOf(slices.Concat(steps[:len(steps)-3], cdkSteps)),
	}
}

func TestTheCIWorkflowsDeployOnlyWhatPlanAllows(t *testing.T) {
	for name, script := range ciRecipes(t) {
		for _, change := range ciChanges {
			t.Run(name+"/"+change.name, func(t *testing.T) {
				r := newRunner(t)
				r.write(t, "cluster.yaml", strings.Replace(ciTemplate, change.from, change.to, 1))
				assert.Equal(t, change.status, r.run(t, script))
				assert.Equal(t, change.status == 0, strings.Contains(r.read(t, "commands"), " deploy "))
				assert.Equal(t, change.name != invalidChange, strings.Contains(r.read(t, "summary"), "### ekscfn plan"))
			})
		}
	}
}

// The CDK package's tests synthesize this recipe, and check where the pipeline runs it.
func TestTheGateForCDKPipelinesPlansItsStageAlone(t *testing.T) {
	gate := regexp.MustCompile(`"(ekscfn plan .*)"`).FindStringSubmatch(ciBlocks(t, "ts")[0])[1]
	for _, change := range ciChanges {
		t.Run(change.name, func(t *testing.T) {
			r := newRunner(t)
			r.write(t, "cluster.yaml", strings.Replace(ciTemplate, change.from, change.to, 1))
			r.write(t, "invalid.yaml", strings.Replace(ciTemplate, "roleArn:", "role:", 1))
			r.write(t, "manifest.json", `{"artifacts": {
				"prod": {"type": "aws:cloudformation:stack", "displayName": "Pipeline/Prod/Platform", "properties": {"templateFile": "cluster.yaml"}},
				"test": {"type": "aws:cloudformation:stack", "displayName": "Pipeline/Test/Platform", "properties": {"templateFile": "invalid.yaml"}}}}`)
			assert.Equal(t, change.status, r.run(t, gate))
		})
	}
}

func TestTheInstallScriptTakesOnlyThePinnedArchive(t *testing.T) {
	r := newRunner(t, "curl", "sha256sum", "tar")
	server := httptest.NewServer(http.FileServer(http.Dir(r.folder)))
	defer server.Close()
	pack := func(program string) {
		r.write(t, "ekscfn", program)
		require.Zero(t, r.run(t, "mkdir -p bin; tar -czf release.tar.gz ekscfn"))
	}

	pack("the release")
	script := regexp.MustCompile(`https://\S+`).ReplaceAllLiteralString(ciBlocks(t, "sh")[0], server.URL+"/release.tar.gz")
	checksum := fmt.Sprintf("%x", sha256.Sum256([]byte(r.read(t, "release.tar.gz"))))
	script = strings.NewReplacer("ITS_CHECKSUM", checksum, "/usr/local/bin", "bin").Replace(script)
	r.write(t, "install-ekscfn.sh", script)
	assert.Zero(t, r.run(t, "sh install-ekscfn.sh"))

	pack("something else")
	assert.NotZero(t, r.run(t, "sh install-ekscfn.sh"))
	assert.Equal(t, "the release", r.read(t, "bin/ekscfn"))
}

func TestTheCICommands(t *testing.T) {
	commands := ciBlocks(t, "sh")
	require.Len(t, commands, 3)
	offline, drift := commands[1], commands[2]
	r := newRunner(t, "git", "tar")

	assert.Zero(t, r.run(t, drift))
	require.NoError(t, r.account.Drift("prod", func(c *types.Cluster) { c.ResourcesVpcConfig.EndpointPrivateAccess = true }))
	assert.Equal(t, 5, r.run(t, drift))

	r.account.TakeCalls()
	require.Zero(t, r.run(t, "git init -q; git add .; git -c user.name=a -c user.email=a@example.com commit -qm a; git update-ref refs/remotes/origin/main HEAD"))
	assert.Zero(t, r.run(t, offline))
	r.write(t, "cluster.yaml", strings.Replace(ciTemplate, "role/cluster", "role/other", 1))
	assert.Equal(t, 3, r.run(t, offline))
	assert.Empty(t, r.account.Calls())
}

// ciBlocks returns the code in one language that docs/ci.md shows.
func ciBlocks(t *testing.T, language string) (blocks []string) {
	t.Helper()
	page, err := os.ReadFile("../../docs/ci.md")
	require.NoError(t, err)
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllSubmatch(page, -1) {
		blocks = append(blocks, string(match[1]))
	}
	return blocks
}

type ciStep struct{ Run string }

func scriptOf(steps []ciStep) string {
	var script strings.Builder
	for _, step := range steps {
		fmt.Fprintln(&script, step.Run)
	}
	return script.String()
}

// runner is a checkout in CI, with the manual's permissions in an account that has the stack "prod".
type runner struct {
	folder, endpoint string
	account          *simulator.Simulator
}

func newRunner(t *testing.T, programs ...string) runner {
	t.Helper()
	for _, program := range append(programs, "sh") {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(err)
		}
	}
	r := runner{folder: t.TempDir(), account: ciAccount(t)}
	server := httptest.NewServer(r.account)
	t.Cleanup(server.Close)
	r.endpoint = server.URL
	for name, text := range map[string]string{
		"cluster.yaml": ciTemplate, "prod.json": `["Version=1.35"]`, "commands": "", "summary": "",
		"install-ekscfn.sh":     "# The tests put ekscfn on the PATH.",
		"cdk.out/manifest.json": `{"artifacts": {"prod": {"type": "aws:cloudformation:stack", "properties": {"templateFile": "../cluster.yaml"}}}}`,
	} {
		r.write(t, name, text)
	}
	return r
}

func ciAccount(t *testing.T) *simulator.Simulator {
	t.Helper()
	account := simulator.New(simulator.Options{})
	require.NoError(t, account.Seed(&eks.CreateClusterInput{
		Name: new("prod"), Version: new("1.35"), RoleArn: new("arn:aws:iam::123456789012:role/cluster"),
		ResourcesVpcConfig: &types.VpcConfigRequest{SubnetIds: []string{"subnet-0000000a", "subnet-0000000b"}, PublicAccessCidrs: []string{"52.94.76.0/24"}},
	}))
	account.PutStack(simulator.Stack{
		ID: account.NewStackID("prod"), Status: "CREATE_COMPLETE", Template: ciTemplate, Parameters: map[string]string{"Version": "1.35"},
		Resources: []simulator.StackResource{{LogicalID: "Cluster", PhysicalID: "prod", Type: "Custom::EKSCluster"}},
	})
	var policy struct{ Statement []struct{ Action []string } }
	require.NoError(t, json.Unmarshal([]byte(ciBlocks(t, "json")[0]), &policy))
	account.SetPolicy(simulator.OwnRole, simulator.Policy{{Actions: policy.Statement[0].Action, Resources: []string{"*"}}})
	t.Cleanup(func() {
		for _, call := range account.Calls() {
			assert.Nil(t, call.Err, call.Operation)
		}
	})
	return account
}

func (r runner) write(t *testing.T, name, text string) {
	t.Helper()
	path := filepath.Join(r.folder, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

func (r runner) read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(r.folder, name))
	require.NoError(t, err)
	return string(text)
}

// standIns write their arguments to the file "commands", and do nothing else.
const standIns = `for program in aws npm npx; do eval "$program() { echo $program \"\$@\" >> commands; }"; done` + "\n"

// run returns the exit status of a script, which stops at the first command that fails.
func (r runner) run(t *testing.T, script string) int {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", standIns+script)
	cmd.Dir, cmd.Stdout, cmd.Stderr = r.folder, t.Output(), t.Output()
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + r.folder, "TMPDIR=" + t.TempDir(), "GITHUB_STEP_SUMMARY=summary", "AWS_ENDPOINT_URL=" + r.endpoint,
		"AWS_REGION=us-east-1", "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test", "AWS_EC2_METADATA_DISABLED=true",
	}
	_ = cmd.Run() // The exit status tells of any failure.
	return cmd.ProcessState.ExitCode()
}
