package predict_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httputil"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/command/cli"
	"github.com/ekscfn/ekscfn/internal/deployed"
	"github.com/ekscfn/ekscfn/internal/simulator"
)

var plainProject = files{rootFile: "Resources:\n  Topic: {Type: AWS::SNS::Topic}\n  #resource\n  Cluster:" + clusterResource(someRole)}

func TestTheStatusOfAStack(t *testing.T) {
	s := deploy(t, plainProject)
	for status, want := range map[string]answer{
		"UPDATE_ROLLBACK_COMPLETE": {cli.OK, "Cluster: none", ""},
		"UPDATE_ROLLBACK_FAILED":   {cli.Invalid, "app: refuse; Cluster: none", "continue-update-rollback"},
		"ROLLBACK_COMPLETE":        {cli.Invalid, "app: refuse; Cluster: none", "delete it first"},
		"DELETE_IN_PROGRESS":       {cli.Invalid, "app: refuse; Cluster: none", "allows no deploy"},
		"UPDATE_IN_PROGRESS":       {cli.Unknown, "app: unknown; Cluster: none", "Plan again"},
		"UPDATE_FAILED":            {cli.Unknown, "app: unknown; Cluster: none", "Roll it back"},
		"CREATE_FAILED":            {cli.OK, "app: none; Cluster: none", "rollback disabled"},
		"REVIEW_IN_PROGRESS":       {cli.OK, "Cluster: create", "first deploy"},
		"DELETE_COMPLETE":          {cli.OK, "Cluster: create", "does not exist"},
	} {
		t.Run(status, func(t *testing.T) {
			s.Account.SetStackStatus(s.Stack.ID(), status)
			run(t, "--stack", "app", rootFile).expect(t, want.status, want.actions, want.text)
		})
	}
}

func TestAStackThatCannotBeReadIsNoFirstDeploy(t *testing.T) {
	s := deploy(t, plainProject)
	for _, operation := range []string{"DescribeStacks", "GetTemplate", "ListStackResources", "DescribeCluster"} {
		s.Account.ClearFaults()
		s.Account.Deny(operation)
		run(t, "--stack", "app", rootFile).expect(t, cli.Usage, "", operation)
	}
}

func TestDeployedNestedStacksAreOpened(t *testing.T) {
	deploy(t, nestedProject)
	run(t, "--stack", "app", rootFile).expect(t, cli.OK, "Eks/Cluster: none", "")

	nestedProject.edited(t, edit{"1.35", "1.36"}).write(t, ".")
	run(t, "--stack", "app", rootFile).expect(t, cli.OK, "Eks/Cluster: update", "")

	nestedProject.edited(t, edit{eksStack, ""}).write(t, ".")
	run(t, "--stack", "app", rootFile).expect(t, cli.Destroys, "Eks/Cluster: delete", "")
}

func TestAClusterThatTheDeployedTemplateLacksIsUnknown(t *testing.T) {
	s := deploy(t, plainProject)
	const empty = "Resources: {Topic: {Type: AWS::SNS::Topic}}"
	s.Account.PutStack(simulator.Stack{
		ID: s.Stack.ID(), Status: "UPDATE_COMPLETE", Template: empty,
		Resources: []simulator.StackResource{{LogicalID: "Cluster", PhysicalID: s.Account.Clusters()[0], Type: "Custom::EKSCluster"}},
	})
	files{rootFile: empty}.write(t, ".")
	run(t, "--stack", "app", rootFile).expect(t, cli.Unknown, "Cluster: unknown", "the stack's template does not")

	// A macro may have written it.
	const included = "Resources: {Fn::Transform: {Name: AWS::Include, Parameters: {Location: 's3://bucket/cluster'}}}"
	s.Account.ChangeStack(s.Stack.ID(), func(stack *simulator.Stack) { stack.Template = included })
	files{rootFile: included}.write(t, ".")
	run(t, "--stack", "app", rootFile).expect(t, cli.OK, "", "the output of the macro")
}

func TestPhysicalIDsGiveTheARNsOfKeysAndRoles(t *testing.T) {
	s := deploy(t, plainProject)
	tags := "tags: {key: !GetAtt Key.Arn, role: !GetAtt Role.Arn, id: !GetAtt Role.RoleId, topic: !GetAtt Topic.Arn}"
	project := plainProject.edited(t, edit{"#resource", keyResource + "\n  " + roleResource})
	s.Account.ChangeStack(s.Stack.ID(), func(stack *simulator.Stack) {
		stack.Template = project[rootFile]
		stack.Resources = append(stack.Resources,
			simulator.StackResource{LogicalID: "Key", PhysicalID: "1234"}, simulator.StackResource{LogicalID: "Role", PhysicalID: "cluster"},
			simulator.StackResource{LogicalID: "Topic", PhysicalID: "news"})
	})
	project.edited(t, edit{"#config", tags}).write(t, ".")
	answer := run(t, "--stack", "app", rootFile)
	for _, value := range []string{inKMS + "key/1234", someRole, "${Role.RoleId}", "${Topic.Arn}"} {
		answer.expect(t, cli.OK, "Cluster: update", `"to": "`+value+`"`)
	}
}

func TestAnAssemblyIsComparedWithItsDeployedStacks(t *testing.T) {
	deploy(t, plainProject)
	files{
		"manifest.json": manifest(stackArtifact("app", anywhere), stackArtifact("fresh", anywhere)),
		"app.yaml":      "{}",
		"fresh.yaml":    plainProject[rootFile],
	}.write(t, "cdk.out")
	run(t, "cdk.out").expect(t, cli.Destroys, "app/Cluster: delete; fresh/Cluster: create", "fresh does not exist")
	run(t, "cdk.out", "--stack", "fresh").expect(t, cli.OK, "fresh/Cluster: create", "")
	run(t, "cdk.out", "--stack", "typo").expect(t, cli.Usage, "", "its stacks are app, fresh")
}

func TestStacksArePickedByTheCDKsPatterns(t *testing.T) {
	serve(t, simulator.New(simulator.Options{}))
	t.Chdir(t.TempDir())
	staged := func(stage string) string {
		return manifest(strings.Replace(stackArtifact(stage+"-Eks", anywhere), "{", `{"displayName": "Pipeline/`+stage+`/Eks (`+stage+`-Eks)", `, 1))
	}
	files{
		"manifest.json": manifest(stackArtifact("Pipeline", anywhere),
			`"a": {"type": "cdk:cloud-assembly", "properties": {"directoryName": "prod"}}`, `"b": {"type": "cdk:cloud-assembly", "properties": {"directoryName": "test"}}`),
		"Pipeline.yaml": "{}", "prod/manifest.json": staged("Prod"), "test/manifest.json": staged("Test"),
		"prod/Prod-Eks.yaml": plainProject[rootFile], "test/Test-Eks.yaml": plainProject[rootFile],
	}.write(t, ".")
	const prod, both = "Prod-Eks/Cluster: create", "Prod-Eks/Cluster: create; Test-Eks/Cluster: create"
	for pattern, want := range map[string]string{"Pipeline/Prod/*": prod, "Prod-Eks": prod, "Pipeline/*/Eks": both, "Pipeline/**": both, "**": both, "*": ""} {
		run(t, ".", "--stack", pattern).expect(t, cli.OK, want, "")
	}
	run(t, ".", "--stack", "Prod-Eks", "--stack", "Test-Eks").expect(t, cli.Usage, "", "only once")
	run(t, ".", "--stack", "Pipeline/*").expect(t, cli.Usage, "", "its stacks are Pipeline, Pipeline/Prod/Eks, Pipeline/Test/Eks")
}

func TestStacksAreReadConcurrently(t *testing.T) {
	account := simulator.New(simulator.Options{})
	serve(t, account)
	t.Chdir(t.TempDir())
	var artifacts []string
	for i := range deployed.ConcurrentReads {
		artifacts = append(artifacts, strings.Replace(stackArtifact("app", anywhere), `"app"`, fmt.Sprintf(`"app%d"`, i), 1))
	}
	files{"manifest.json": manifest(artifacts...), "app.yaml": plainProject[rootFile]}.write(t, ".")

	// No call is answered until all have arrived.
	var calls atomic.Int32
	allArrived := make(chan struct{})
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	account.SetHooks(simulator.Hooks{Before: func(context.Context, simulator.Call) error {
		if calls.Add(1) == deployed.ConcurrentReads {
			close(allArrived)
		}
		select {
		case <-allArrived:
		case <-ctx.Done():
		}
		return nil
	}})
	assert.Equal(t, deployed.ConcurrentReads, strings.Count(run(t, ".").actions, "create"))
	require.NoError(t, ctx.Err(), "the calls came one after another")
}

// fromAnotherAccount serves an empty account to the caller's own credentials, and this one to an assumed role.
func fromAnotherAccount(t *testing.T, account *simulator.Simulator) http.HandlerFunc {
	t.Helper()
	own := simulator.New(simulator.Options{})
	return func(w http.ResponseWriter, r *http.Request) {
		request, err := httputil.DumpRequest(r, true)
		assert.NoError(t, err)
		switch text := string(request); {
		case strings.Contains(text, "Action=GetCallerIdentity"):
			fmt.Fprint(w, "<Response><GetCallerIdentityResult><Arn>arn:aws:iam::999999999999:user/ci</Arn></GetCallerIdentityResult></Response>")
		case strings.Contains(text, "Credential=own/") && !strings.Contains(text, "Action=AssumeRole"):
			own.ServeHTTP(w, r)
		default:
			account.ServeHTTP(w, r)
		}
	}
}

func TestAStackInAnotherAccount(t *testing.T) {
	s := deploy(t, plainProject)
	serve(t, fromAnotherAccount(t, s.Account))
	assembly := files{"manifest.json": manifest(stackArtifact("app", simulator.Account+"/us-east-1")), "app.yaml": "{}"}
	assembly.write(t, "cdk.out")
	run(t, "cdk.out").expect(t, cli.Unknown, "app/app: unknown", "belongs to the account "+simulator.Account)
	run(t, "cdk.out", "--skip", "app").expect(t, cli.OK, "app/app: none", "vouches")

	lookupRole := `"lookupRole": {"arn": "arn:${AWS::Partition}:iam::123456789012:role/lookup"}, "templateFile"`
	assembly.edited(t, edit{`"templateFile"`, lookupRole}).write(t, "cdk.out")
	run(t, "cdk.out").expect(t, cli.Destroys, "app/Cluster: delete", "")

	s.Account.Deny("AssumeRole")
	run(t, "cdk.out").expect(t, cli.Unknown, "app/app: unknown", "lookup role cannot be assumed")
}

func TestTheLookupRolesExternalIDIsSent(t *testing.T) {
	s := deploy(t, plainProject)
	other, sent := fromAnotherAccount(t, s.Account), make(chan string, 1)
	serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if request, _ := httputil.DumpRequest(r, true); strings.Contains(string(request), "Action=AssumeRole") {
			sent <- string(request)
		}
		other(w, r)
	}))
	lookupRole := `"lookupRole": {"arn": "arn:aws:iam::123456789012:role/lookup", "assumeRoleExternalId": "sesame"}, "templateFile"`
	files{"manifest.json": manifest(stackArtifact("app", simulator.Account+"/us-east-1")), "app.yaml": "{}"}.edited(t, edit{`"templateFile"`, lookupRole}).write(t, "cdk.out")
	run(t, "cdk.out")
	require.Len(t, sent, 1)
	assert.Contains(t, <-sent, "ExternalId=sesame")
}

func TestTextBeyondASCII(t *testing.T) {
	project := files{rootFile: "Description: 🚀 Production\n" + plainProject[rootFile]}.edited(t, edit{"#config", "tags: {office: Zürich, Büro: a}"})
	s := deploy(t, project)
	s.Account.ChangeStack(s.Stack.ID(), func(stack *simulator.Stack) { stack.Template = project[rootFile] })
	run(t, "--stack", "app", rootFile, "--fail-on", "change,drift").expect(t, cli.OK, "Cluster: none", "")
	run(t, "--stack", "app", "--fail-on", "drift").expect(t, cli.OK, "Cluster: none", "")

	project.edited(t, edit{"Zürich", "Genève"}).write(t, ".")
	run(t, "--stack", "app", rootFile, "--fail-on", "drift").expect(t, cli.OK, "Cluster: update", `"from": "Zürich"`)
}

func TestAStackThatFailedInExpressMode(t *testing.T) {
	s := deploy(t, plainProject)
	failedWith := func(change edit, more ...simulator.StackResource) answer {
		attempted := plainProject.edited(t, change)
		attempted.write(t, ".")
		s.Account.ChangeStack(s.Stack.ID(), func(stack *simulator.Stack) {
			stack.Status, stack.Mode, stack.Template = "UPDATE_FAILED", "EXPRESS", attempted[rootFile]
			stack.Resources = append(stack.Resources, more...)
		})
		return run(t, "--stack", "app", rootFile)
	}
	failedWith(upgrade).expect(t, cli.OK, "app: none; Cluster: none", "cannot be rolled back")

	// The next deploy does what the failed one did not get to, although both templates agree.
	failedWith(edit{"role/cluster", "role/other"}).expect(t, cli.Unknown, "app: none; Cluster: unknown", "The deploy that failed")
	run(t, "--stack", "app").expect(t, cli.OK, "Cluster: none", `"drift"`)
	failedWith(edit{"#config", "name: other"}).expect(t, cli.Unknown, "app: none; Cluster: unknown", "The deploy that failed")
	hidden := edit{"#property", "ReplaceOnChanges: [bootstrapSelfManagedAddons]"}
	failedWith(hidden).expect(t, cli.OK, "app: none; Cluster: none", "")
	failedWith(hidden.and("#config", "bootstrapSelfManagedAddons: false")).expect(t, cli.Unknown, "app: none; Cluster: unknown", "")
	failedWith(edit{"#resource", "Other: {Type: Custom::EksCluster}"}).expect(t, cli.Unknown, "app: none; Other: unknown; Cluster: none", "")
	failedWith(edit{"#resource", "Fn::Transform: {Name: Company}"}).expect(t, cli.Unknown, "app: none; Cluster: none; Fn::Transform: unknown", "")
	role := simulator.StackResource{LogicalID: "Role", PhysicalID: "cluster", Type: "AWS::IAM::Role"}
	withRole := edit{"#resource", roleResource}
	failedWith(withRole, role).expect(t, cli.OK, "app: none; Cluster: none", "")
	failedWith(withRole.and(roleRenamed...)).expect(t, cli.Unknown, "app: none; Cluster: none; Role: unknown", "")
	for _, other := range []string{"RoleName: cluster, Path: /eks/", "Description: unnamed"} {
		failedWith(withRole.and("RoleName: cluster", other)).expect(t, cli.Unknown, "app: none; Cluster: none; Role: unknown", "")
	}
	failedWith(nil).expect(t, cli.Unknown, "app: none; Cluster: none; Role: unknown", "")
}

func TestAPolicyThatAFailedDeployMayNotHaveApplied(t *testing.T) {
	s := deploy(t, plainProject)
	plainProject.edited(t, clusterRemoved).write(t, ".")
	for _, policy := range []edit{retained, {"#property", "DeletionPolicy: Orphan"}, {"#property", "ManagementPolicies: [Observe]", "#config", "name: " + s.Account.Clusters()[0]}} {
		s.Account.ChangeStack(s.Stack.ID(), func(stack *simulator.Stack) {
			stack.Status, stack.Mode, stack.Template = "UPDATE_FAILED", "EXPRESS", plainProject.edited(t, policy)[rootFile]
		})
		run(t, "--stack", "app", rootFile).expect(t, cli.Unknown, "app: none; Cluster: unknown", "may not have applied")
		run(t, "--stack", "app", rootFile, "--skip", "Cluster").expect(t, cli.OK, "app: none; Cluster: none", "")
	}

	s.Account.PutStack(simulator.Stack{
		ID: s.Account.NewStackID("iam"), Status: "UPDATE_FAILED", Mode: "EXPRESS", Template: "Resources: {Role: {Type: AWS::IAM::Role, DeletionPolicy: Retain}}",
		Resources: []simulator.StackResource{{LogicalID: "Role", PhysicalID: "cluster", Type: "AWS::IAM::Role"}},
	})
	run(t, "--stack", "iam", rootFile).expect(t, cli.Unknown, "iam: none; Role: unknown", "")
}

func TestAnOutputThatChangedAfterItsReaderWasDeployed(t *testing.T) {
	const output = "{Fn::GetStackOutput: {StackName: writer, OutputName: Shared}}"
	s := deploy(t, plainProject)
	writerID := s.Account.NewStackID("writer")
	planWith := func(reads edit, value string, more ...simulator.StackResource) answer {
		reader, writer := plainProject.edited(t, reads)[rootFile], "Resources: {}\nOutputs: {Shared: {Value: '"+value+"'}}"
		s.Account.PutStack(simulator.Stack{ID: writerID, Status: "UPDATE_COMPLETE", Template: writer})
		s.Account.ChangeStack(s.Stack.ID(), func(stack *simulator.Stack) {
			stack.Template, stack.Resources = reader, append(stack.Resources, more...)
		})
		files{"manifest.json": manifest(stackArtifact("app", anywhere), stackArtifact("writer", anywhere)), "app.yaml": reader, "writer.yaml": writer}.write(t, "cdk.out")
		return run(t, "cdk.out")
	}
	const same, doubted = "app/Cluster: none", "app/Cluster: unknown"
	planWith(edit{someRole, output}, someRole).expect(t, cli.OK, same, "")
	planWith(edit{someRole, output}, someRole+"2").expect(t, cli.Unknown, doubted, "Since the last deploy")
	planWith(edit{"#config", "name: " + output}, s.Account.Clusters()[0]).expect(t, cli.OK, same, "")
	planWith(edit{"#config", "name: " + output}, "other").expect(t, cli.Unknown, doubted, "Since the last deploy")
	planWith(edit{someRole, someRole + "2"}, "unused").expect(t, cli.OK, same, `"drift"`)

	namesRole := edit{"#resource", roleResource, "RoleName: cluster", "RoleName: " + output}
	planWith(namesRole, "cluster", simulator.StackResource{LogicalID: "Role", PhysicalID: "cluster", Type: "AWS::IAM::Role"}).expect(t, cli.OK, same, "")
	planWith(namesRole, "other").expect(t, cli.Unknown, same+"; app/Role: unknown", "")
}
