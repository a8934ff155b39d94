package predict_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/command/cli"
	"github.com/ekscfn/ekscfn/internal/command/simulate"
	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/pkg/state"
)

// accountChange is something that happens to the cluster "prod" outside its stack.
type accountChange func(*simulator.Simulator) error

func tagged(tags map[string]string) accountChange {
	return func(account *simulator.Simulator) error {
		return account.Drift("prod", func(c *types.Cluster) { maps.Copy(c.Tags, tags) })
	}
}

func withNodes(version string) accountChange {
	return func(account *simulator.Simulator) error {
		return account.PutNodegroup("prod", simulator.Nodegroup{Name: "workers", Version: version})
	}
}

func TestTheProvidersOwnAnswer(t *testing.T) {
	manyTags := map[string]string{}
	for i := range 46 {
		manyTags[fmt.Sprint("console", i)] = "x"
	}
	var (
		takenOver = tagged(map[string]string{state.OwnerTag: "platform/Cluster@AAAAAAAAAAAAAAAA"})
		blocked   = func(a *simulator.Simulator) error {
			return a.SetInsights("prod", simulator.NewInsight("Deprecated APIs", "1.36", types.InsightStatusValueError))
		}
		old       = func(a *simulator.Simulator) error { return a.Age("prod", 100*365*24*time.Hour) }
		gone      = func(a *simulator.Simulator) error { return a.Remove("prod") }
		upgrade   = edit{"1.35", "1.36"}
		renamed   = edit{"name: prod", "name: live"}
		removed   = edit{"  Cluster:\n    Type: Custom::EKSCluster", "  Queue:\n    Type: AWS::SQS::Queue"}
		elsewhere = edit{"#property", "AssumeRoleArn: arn:aws:iam::999999999999:role/other"}
		observer  = func(policies string) edit {
			return edit{"#resource", "Other: {Type: Custom::EKSCluster, Properties: {ServiceToken: t, ManagementPolicies: " + policies + ", Config: {name: console, version: '1.36'}}}"}
		}
		console = func(a *simulator.Simulator) error {
			return a.Seed(&eks.CreateClusterInput{
				Name: new("console"), Version: new("1.35"), RoleArn: new(someRole),
				ResourcesVpcConfig: &types.VpcConfigRequest{SubnetIds: []string{"subnet-0000000a", "subnet-0000000b"}},
			})
		}
	)
	for _, c := range []struct {
		reason        string
		both          edit
		meanwhile     accountChange
		change        edit
		status        cli.Status
		actions, says string
	}{
		{reason: "another stack's cluster is not updated", meanwhile: takenOver, change: upgrade, status: cli.Invalid, actions: "Cluster: refuse", says: "platform/Cluster"},
		{reason: "nor deleted", meanwhile: takenOver, change: removed, actions: "Cluster: none", says: "belongs to platform/Cluster"},
		{reason: "but its namesake in another account may be", both: elsewhere, meanwhile: takenOver, change: removed, status: cli.Destroys, actions: "Cluster: delete"},
		{
			reason: "and so may one whose provider is there", both: edit{"!ImportValue token", "arn:aws:sns:us-east-1:999999999999:provider"},
			meanwhile: takenOver, change: removed, status: cli.Destroys, actions: "Cluster: delete",
		},
		{reason: "a cluster that is gone is not updated", meanwhile: gone, change: upgrade, status: cli.Invalid, actions: "Cluster: refuse", says: "does not exist"},
		{reason: "and cannot be lost", meanwhile: gone, change: removed, actions: "Cluster: none"},
		{reason: "unless it is in another account", both: elsewhere, meanwhile: gone, change: removed, status: cli.Destroys, actions: "Cluster: delete"},
		{
			reason: "where it still needs its role", both: elsewhere.and("#resource", roleResource), meanwhile: gone, change: edit{"  Role:", "  #"},
			status: cli.Destroys, actions: "Cluster: none; Role: delete",
		},
		{reason: "the console's tags leave no room", meanwhile: tagged(manyTags), change: edit{"name: prod", "name: prod\n        tags: {a: b, c: d}"}, status: cli.Invalid, actions: "Cluster: refuse", says: "limit of 50"},

		{reason: "an insight stops an upgrade", meanwhile: blocked, change: upgrade, status: cli.Invalid, actions: "Cluster: refuse", says: "SkipChecks"},
		{reason: "a waiver lets it pass", meanwhile: blocked, change: append(edit{"#property", "VersionChanges: {Force: true}"}, upgrade...), actions: "Cluster: update", says: "Waived"},
		{reason: "a node group is too far behind", meanwhile: withNodes("1.32"), change: upgrade, status: cli.Invalid, actions: "Cluster: refuse", says: "workers"},
		{reason: "a node group is left behind", meanwhile: withNodes("1.35"), change: upgrade, status: cli.FailOn, actions: "Cluster: update", says: "workers"},
		{
			reason: "the template moves it too", change: upgrade, actions: "Cluster: update; Nodes: update",
			both: edit{"#resource", `Nodes: {Type: AWS::EKS::Nodegroup, Properties: {ClusterName: !Ref Cluster, NodegroupName: workers, Version: "1.35"}}`},
		},
		{
			reason: "an add-on follows", change: append(edit{"#property", "VersionChanges: {Addons: [kube-proxy]}"}, upgrade...), actions: "Cluster: update", says: "kube-proxy",
			meanwhile: func(a *simulator.Simulator) error {
				return a.PutAddon("prod", simulator.Addon{Name: "kube-proxy", Version: a.DefaultAddonVersion("kube-proxy", "1.35")})
			},
		},

		{reason: "a cluster with nodes is not replaced", meanwhile: withNodes("1.35"), change: renamed, status: cli.Invalid, actions: "Cluster: refuse", says: "workers"},
		{reason: "nor is an old one", meanwhile: old, change: renamed, status: cli.Invalid, actions: "Cluster: refuse", says: "self-managed nodes"},
		{reason: "unless the template consents", meanwhile: old, change: append(edit{"#property", "ReplaceOnChanges: [name]"}, renamed...), status: cli.Destroys, actions: "Cluster: replace"},
		{reason: "a new logical ID finds its name taken", change: edit{"  Cluster:", "  Moved:"}, status: cli.Invalid, actions: "Moved: refuse; Cluster: delete", says: "already exists"},

		{reason: "there is nothing to observe", change: observer("[Observe]"), status: cli.Invalid, actions: "Other: refuse; Cluster: none", says: "does not exist"},
		{reason: "an imported name is not looked up", change: append(observer("[Observe]"), "name: console", "name: !ImportValue name"), actions: "Other: none; Cluster: none"},
		{
			reason: "an imported switch is not taken for off", actions: "Other: create; Cluster: none",
			change: edit{"#resource", "Other:" + strings.Replace(clusterResource(someRole), "{subnetIds", "{endpointPublicAccess: false, endpointPrivateAccess: !ImportValue private, subnetIds", 1)},
		},
		{reason: "a takeover is compared with the live cluster", meanwhile: console, change: observer("[Observe, Update]"), actions: "Other: update; Cluster: none", says: `"from": "1.35"`},
	} {
		t.Run(c.reason, func(t *testing.T) {
			project := plainProject.edited(t, append(edit{"#config", "name: prod"}, c.both...))
			account := deploy(t, project).Account
			if c.meanwhile != nil {
				require.NoError(t, c.meanwhile(account))
			}
			project.edited(t, c.change).write(t, ".")
			args := []string{"--stack", "app", rootFile}
			if strings.HasPrefix(c.actions, "Cluster: update") {
				args = append(args, "--fail-on", "warning")
			}
			run(t, args...).expect(t, c.status, c.actions, c.says)
		})
	}
}

func TestAnImportedValueIsNotComparedWithTheLiveOne(t *testing.T) {
	s := deploy(t, plainProject)
	imported := plainProject.edited(t, edit{someRole, "!ImportValue role"})
	publish(t, s, simulate.Source{Template: side(t, imported[rootFile], "").Stacks[0].Template})

	imported.edited(t, edit{"1.35", "1.36"}).write(t, ".")
	run(t, "--stack", "app", rootFile).expect(t, cli.OK, "Cluster: update", "")
}

func TestANestedClusterBelongsToItsNestedStack(t *testing.T) {
	deploy(t, nestedProject)
	nestedProject.edited(t, edit{"#config", "tags: {a: b}"}).write(t, ".")
	run(t, "--stack", "app", rootFile).expect(t, cli.OK, "Eks/Cluster: update", "")
}

func TestAFirstDeployMayCreateWhatItObserves(t *testing.T) {
	serve(t, simulator.New(simulator.Options{}))
	t.Chdir(t.TempDir())
	plainProject.edited(t, edit{
		"#config", "name: prod",
		"#resource", "Seen: {Type: Custom::EKSCluster, Properties: {ServiceToken: t, ManagementPolicies: [Observe], Config: {name: !Ref Cluster}}}",
	}).write(t, ".")
	run(t, "--stack", "app", rootFile).expect(t, cli.OK, "Seen: none; Cluster: create", "unless it creates that first")
}

func TestACheckThatIsDeniedIsPassedOver(t *testing.T) {
	deploy(t, plainProject).Account.Deny("ListInsights")
	plainProject.edited(t, edit{"1.35", "1.36"}).write(t, ".")
	answer := run(t, "--stack", "app", rootFile)
	answer.expect(t, cli.OK, "Cluster: update", "allow eks:ListInsights")
	assert.NotContains(t, answer.text, "refusals")
}
