package integration

import (
	"reflect"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/ekscfn/ekscfn/integration/provider"
	"github.com/ekscfn/ekscfn/internal/lambda/environment"
	"github.com/ekscfn/ekscfn/internal/lambda/gateway"
)

func actionsOf[Client any](service string) sets.Set[string] {
	actions := sets.New[string]()
	for method := range reflect.TypeFor[Client]().Methods() {
		actions.Insert(service + ":" + method.Name)
	}
	return actions
}

// pkg/permissions tests the handlers' role.
func TestTheTemplateGrantsWhatTheCodeCallsAndNoMore(t *testing.T) {
	d := deployWithEverything(t)
	// Lambda makes these calls in a function's name.
	onOurBehalf := regexp.MustCompile(`^(ec2|logs):`)
	granted := func(functions ...string) []string {
		actions := sets.New[string]()
		for _, function := range functions {
			for action := range d.grants(function) {
				if !onOurBehalf.MatchString(action) {
					actions.Insert(action)
				}
			}
		}
		return sets.List(actions)
	}

	called := actionsOf[gateway.StepFunctions]("states").Union(actionsOf[gateway.CloudFormation]("cloudformation"))
	require.Equal(t, sets.New("lambda:Invoke"), actionsOf[gateway.Lambda]("lambda"))
	called.Insert("lambda:InvokeFunction") // IAM's name for Invoke.

	assert.Equal(t, sets.List(called), granted(provider.Gateway, provider.Responder))
	assert.Equal(t, []string{"states:GetExecutionHistory"}, granted(provider.Responder))
	assert.NotContains(t, granted(provider.Gateway), "states:GetExecutionHistory")
}

func TestTheGatewayKnowsAndMayInvokeTheTwoHandlers(t *testing.T) {
	d := deploy(t, nil)
	variables := d.environment(provider.Gateway)
	const onEvent, isComplete = "${OnEventFunction.Arn}", "${IsCompleteFunction.Arn}"

	assert.Equal(t, onEvent, variables["EKSCFN_ON_EVENT_ARN"])
	assert.Equal(t, isComplete, variables["EKSCFN_IS_COMPLETE_ARN"])
	assert.Equal(t, []string{onEvent, isComplete}, texts(d.grants(provider.Gateway)["lambda:InvokeFunction"].Get("Resource")))
}

func TestTheWaiterMayInvokeTheFunctionsThatItNames(t *testing.T) {
	d := deploy(t, nil)
	used := sets.New[string]()
	for _, match := range regexp.MustCompile(`\$\{(\w+)\}`).FindAllStringSubmatch(read(t, "waiter.asl.json"), -1) {
		used.Insert(match[1])
	}
	substitutions := d.Resource("Waiter").Properties.Get("DefinitionSubstitutions")

	var functions []string
	for name := range used.Delete("Partition") {
		assert.Equal(t, "${"+name+".Arn}", substitutions.Get(name).Text)
		functions = append(functions, substitutions.Get(name).Text)
	}
	assert.Equal(t, "${AWS::Partition}", substitutions.Get("Partition").Text)
	assert.ElementsMatch(t, functions, texts(d.grants("Waiter")["lambda:InvokeFunction"].Get("Resource")))
}

func TestLeastPrivilege(t *testing.T) {
	everything := deployWithEverything(t)
	handler := everything.grants(provider.OnEvent)

	for _, logicalID := range []string{provider.Gateway, provider.OnEvent, provider.Responder, "Waiter"} {
		for action := range everything.grants(logicalID) {
			assert.NotContains(t, action, "*")
		}
	}
	assert.Equal(t, []string{roleARN}, texts(handler["sts:AssumeRole"].Get("Resource")))
	for _, optional := range []string{"sts:AssumeRole", "kms:CreateGrant", "ec2:CreateNetworkInterface"} {
		assert.Contains(t, handler, optional)
		assert.NotContains(t, deploy(t, nil).grants(provider.OnEvent), optional)
	}
	assert.NotContains(t, read(t, "template.yaml")+read(t, "waiter.asl.json"), "arn:aws", "no partition is written out")
}

func TestOptionsReachEveryRoleAndFunction(t *testing.T) {
	d := deployWithEverything(t)
	roles, functions := d.all("AWS::IAM::Role"), d.all("AWS::Serverless::Function")
	require.Len(t, roles, 4)
	require.Len(t, functions, 4)

	for name, role := range roles {
		assert.Contains(t, role.Get("PermissionsBoundary").Text, "policy/boundary", name)
	}
	for name, function := range functions {
		assert.Equal(t, []string{"subnet-1", "subnet-2"}, texts(function.Get("VpcConfig").Get("SubnetIds")), name)
		assert.Contains(t, d.grants(name), "ec2:CreateNetworkInterface", name)
		assert.Equal(t, "http://localhost:3128", d.environment(name)["https_proxy"], name)
		assert.Contains(t, read(t, "Makefile"), "build-"+name, "sam build needs this target")
	}
}

// An empty endpoint would erase the one that LocalStack gives a function, which would then call real AWS.
func TestOnlySAMLocalCanSetTheEndpoint(t *testing.T) {
	d := deployWithEverything(t)
	for _, variable := range []string{"AWS_ENDPOINT_URL", "EKSCFN_ALLOW_REAL_AWS"} {
		for function := range d.all("AWS::Serverless::Function") {
			assert.NotContains(t, d.environment(function), variable, function)
		}
		assert.Contains(t, d.namedVariables(provider.OnEvent), variable)
		assert.Contains(t, d.namedVariables(provider.IsComplete), variable)
	}
}

func TestExportsAreNamedAfterTheStackUnlessAPrefixIsGiven(t *testing.T) {
	for output, suffix := range map[string]string{"ServiceToken": "-ServiceToken", "ProviderRoleArn": "-RoleArn"} {
		assert.Equal(t, "${AWS::StackName}"+suffix, deploy(t, nil).Output(output).ExportName.Text)
		assert.Equal(t, "ekscfn"+suffix, deploy(t, map[string]string{"ExportPrefix": "ekscfn"}).Output(output).ExportName.Text)
	}
}

func TestTheCodeReadsAndAcceptsTheTemplatesVariables(t *testing.T) {
	for _, parameters := range []map[string]string{
		nil,
		{"PollSeconds": "3", "ManagementPolicies": "disabled"},
		{"PollSeconds": "9", "TimeoutSeconds": "60", "ProxyUrl": "socks5://localhost:1080"},
	} {
		d := deploy(t, parameters)
		for function := range d.all("AWS::Serverless::Function") {
			unread := d.environment(function)

			_, err := environment.Load(func(name string) string {
				delete(unread, name)
				return d.environment(function)[name]
			})

			assert.NoError(t, err, function)
			assert.Empty(t, unread, function)
		}
	}
}
