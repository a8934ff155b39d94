package stacktree_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/stacktree"
)

// family is a root stack that holds Old, the key Secrets with an alias, and the nested stack Inner, which holds Deep.
type family struct {
	sim                    *simulator.Simulator
	root, inner, changeSet string
}

func newFamily(options simulator.Options, rootTemplate, innerTemplate string) family {
	options.PageSize = 2
	f := family{sim: simulator.New(options)}
	f.root, f.inner = f.sim.NewStackID("app"), f.sim.NewStackID("app-Inner")
	f.sim.PutStack(simulator.Stack{
		ID: f.root, Status: "UPDATE_IN_PROGRESS", Template: rootTemplate, OldTemplate: "Resources: {Old: {}, Inner: {}}",
		Resources: []simulator.StackResource{
			{LogicalID: "Bucket", PhysicalID: "bucket", Type: "AWS::S3::Bucket"},
			{LogicalID: "Failed", PhysicalID: "app-Failed-1A2B", Type: "Custom::EKSCluster", Status: "CREATE_FAILED"},
			{LogicalID: "Gone", PhysicalID: "gone", Type: "Custom::EKSCluster", Status: "DELETE_COMPLETE"},
			{LogicalID: "Old", PhysicalID: "prod", Type: "AWS::EKS::Cluster"},
			{LogicalID: "Secrets", PhysicalID: "1234", Type: "AWS::KMS::Key"},
			{LogicalID: "Alias", PhysicalID: "alias/eks", Type: "AWS::KMS::Alias"},
			{LogicalID: "Inner", PhysicalID: f.inner, Type: "AWS::CloudFormation::Stack"},
		},
	})
	f.sim.PutStack(simulator.Stack{
		ID: f.inner, ParentID: f.root, RootID: f.root, Status: "UPDATE_IN_PROGRESS", Template: innerTemplate, OldTemplate: "Resources: {Deep: {}}",
		Resources: []simulator.StackResource{{LogicalID: "Deep", PhysicalID: "deep", Type: "Custom::AWSCDK-EKS-Cluster"}, {LogicalID: "DeepKey", PhysicalID: "5678", Type: "AWS::KMS::ReplicaKey"}},
	})
	return f
}

func (f family) read(t *testing.T) stacktree.Tree {
	t.Helper()
	tree, err := stacktree.Read(t.Context(), eksclient.New(f.sim.AWSConfig()), f.root, f.changeSet)
	require.NoError(t, err)
	return tree
}

func paths(resources []stacktree.Resource) (paths []string) {
	for _, resource := range resources {
		paths = append(paths, resource.LogicalID)
	}
	return paths
}

func TestWhichClustersLeave(t *testing.T) {
	for reason, tc := range map[string]struct {
		root, inner       string
		createsInInner    bool
		oldTemplates      bool
		changeSet, sawOld bool
		want              []string
	}{
		"a second cluster joins":         {root: "{Old: {}, Inner: {}, New: {}}", inner: "{Deep: {}}"},
		"one is renamed":                 {root: "{Inner: {}, New: {}}", inner: "{Deep: {}}", want: []string{"Old"}},
		"a nested stack leaves with one": {root: "{Old: {}, New: {}}", inner: "{Deep: {}}", want: []string{"Inner/Deep"}},
		"one moves into a nested stack":  {root: "{Inner: {}}", inner: "{Deep: {}, New: {}}", createsInInner: true, want: []string{"Old"}},
		"one is renamed in there":        {root: "{Old: {}, Inner: {}}", inner: "{New: {}}", createsInInner: true, want: []string{"Inner/Deep"}},
		"a template lacks the Create":    {root: "{Inner: {}}", inner: "{}", sawOld: true},
		"so does the nested one":         {root: "{Inner: {}}", inner: "{Deep: {}}", createsInInner: true, sawOld: true},
		"the root's change set is known": {
			root: "{Inner: {}}", inner: "{New: {}}", createsInInner: true, oldTemplates: true, changeSet: true, sawOld: true, want: []string{"Old"},
		},
		"even the change set lacks it": {root: "{Inner: {}}", inner: "{Deep: {}}", changeSet: true, sawOld: true},
	} {
		f := newFamily(simulator.Options{OldTemplateDuringUpdate: tc.oldTemplates}, "Resources: "+tc.root, "Resources: "+tc.inner)
		if tc.changeSet {
			f.sim.ChangeStack(f.root, func(s *simulator.Stack) { s.ChangeSetID = "change-set" })
			f.changeSet = "change-set"
		}

		leaving, sawOld := f.read(t).LeavingClusters(map[bool]string{false: f.root, true: f.inner}[tc.createsInInner], "New")

		assert.Equal(t, tc.want, paths(leaving), reason)
		assert.Equal(t, tc.sawOld, sawOld, reason)
	}
}

func TestWhichKeyARollbackWouldDelete(t *testing.T) {
	const arn, alias = "arn:aws:kms:us-east-1:123456789012:key/1234", "arn:aws:kms:us-east-1:123456789012:alias/eks"
	for reason, tc := range map[string]struct{ key, policy, target, want string }{
		"it has no policy":                 {arn, "Delete", "", "Secrets"},
		"it is retained":                   {arn, "Retain", "", ""},
		"but not when it is new":           {"1234", "RetainExceptOnCreate", "", "Secrets"},
		"a function may not retain":        {arn, "!If [Prod, Retain, Delete]", "", "Secrets"},
		"it is another key":                {arn + "5", "Delete", "", ""},
		"an alias refers to it":            {alias, "Delete", "!Ref Secrets", "Secrets"},
		"or to its ARN":                    {"alias/eks", "Delete", `{"Fn::GetAtt": [Secrets, Arn]}`, "Secrets"},
		"or substitutes that":              {alias, "Delete", `!Sub "${Secrets.Arn}"`, "Secrets"},
		"or chooses it":                    {alias, "Delete", "!If [Own, !Ref Secrets, !Ref KeyParameter]", "Secrets"},
		"or takes one from a nested stack": {alias, "Retain", "!GetAtt Inner.Outputs.Key", "Inner/DeepKey"},
		"an alias names another":           {alias, "Delete", "!Ref KeyParameter", ""},
		"or nothing":                       {alias, "Delete", "[]", ""},
	} {
		template := "Resources:\n  Secrets:\n    DeletionPolicy: " + tc.policy + "\n  Alias:\n    Properties:\n      TargetKeyId: " + tc.target

		path, sawOld := newFamily(simulator.Options{}, template, "Resources: {DeepKey: {}}").read(t).UnretainedKey(tc.key)

		assert.Equal(t, tc.want, path, reason)
		assert.False(t, sawOld, reason)
	}
}

func TestTemplatesAreReadAsGetTemplateReturnsThem(t *testing.T) {
	for _, body := range []string{
		"Description: ? Our cluster\r\nResources:\r\n  New: {Properties: {X: !GetAtt [A, B]}}\r\n",
		"Mappings:\n  ? A long key\n  : {}\nResources:\n  New: {}\n",
		"---\nResources:\n  New: {}\n---\n",
		"?Resources:\n  New: {}\n  New: {}\n",
		"Metadata: &shared {Type: T}\nResources:\n  New:\n    <<: *shared\n    Properties:\n  Next: {Properties: !If [A, {}, {}]}\n",
		"{\n\t\"Description\": \"\\ud83d\\ude80\",\n\t\"Resources\": {\"New\": {}}\n}",
	} {
		template, err := stacktree.ParseTemplate(body)
		require.NoError(t, err, body)
		assert.Contains(t, template, "New")
	}
}

func TestWhatCannotBeReadIsAGapUnlessItIsWorthAnotherTry(t *testing.T) {
	f := newFamily(simulator.Options{}, "Resources: {Inner: {}, New: {}}", "Resources: [")
	tree := f.read(t)
	leaving, _ := tree.LeavingClusters(f.root, "New")
	assert.Equal(t, []string{"Old"}, paths(leaving))
	assert.Len(t, tree.Gaps, 1)

	for _, operation := range []string{"DescribeStacks", "ListStackResources", "GetTemplate"} {
		f.sim.Deny(operation)
		assert.Contains(t, f.read(t).Gaps[0], operation)
		f.sim.ClearFaults()

		f.sim.Inject(simulator.Fault{Operation: operation, Err: simulator.Throttled()})
		_, err := stacktree.Read(t.Context(), eksclient.New(f.sim.AWSConfig()), f.root, f.changeSet)
		assert.ErrorContains(t, err, operation)
		f.sim.ClearFaults()
	}
}

func TestAKeyThatOnlyTheNewTemplateHasCannotBeJudgedByTheOld(t *testing.T) {
	f := newFamily(simulator.Options{OldTemplateDuringUpdate: true}, "Resources: {Secrets: {}}", "Resources: {DeepKey: {}}")
	path, lacksNewTemplate := f.read(t).UnretainedKey("5678")
	assert.Empty(t, path)
	assert.True(t, lacksNewTemplate)

	for status, want := range map[string]bool{"UPDATE_IN_PROGRESS": true, "UPDATE_COMPLETE": false} {
		f.sim.ChangeStack(f.inner, func(s *simulator.Stack) {
			s.Status, s.ChangeSetID, s.Template = status, "change-set", "Resources: {DeepKey: {}}"
		})
		assert.Equal(t, want, f.read(t).Stacks[1].OfChangeSet != nil, "only a running update's change set counts")
	}
}

func TestNoTemplateIsReadForStacksWithoutAClusterOrAKey(t *testing.T) {
	f := newFamily(simulator.Options{}, "Resources: {}", "")
	f.sim.ChangeStack(f.root, func(s *simulator.Stack) { s.Resources = s.Resources[:1] })
	assert.Nil(t, f.read(t).Stacks[0].Shown)
}

func TestWhichOtherResourcesStandForACluster(t *testing.T) {
	f := newFamily(simulator.Options{}, "Resources: {Inner: {}}", "Resources: {Deep: {}}")
	tree := f.read(t)

	assert.Equal(t, []string{"Inner/Deep"}, paths(tree.OtherHolders("deep", f.root, "Deep")))
	assert.Equal(t, []string{"Inner/Deep"}, paths(tree.OtherHolders("deep", f.inner, "Cluster")))
	assert.Empty(t, tree.OtherHolders("deep", f.inner, "Deep"))
	assert.Empty(t, tree.OtherHolders("prod", f.root, "Cluster"), "it is leaving too")
	assert.Equal(t, []string{"Old"}, paths(tree.OtherHolders("prod", f.inner, "Deep")), "the templates may be the old ones")
	assert.Empty(t, tree.OtherHolders("1234", f.root, "Cluster"))
}
