package integration

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ekscfn/ekscfn/internal/template"
)

const (
	root    = ".."
	roleARN = "arn:aws:iam::123456789012:role/deployer"
)

func read(tb testing.TB, path string) string {
	tb.Helper()
	text, err := os.ReadFile(filepath.Join(root, path))
	require.NoError(tb, err)
	return string(text)
}

// deployment is template.yaml with parameters.
type deployment struct {
	*template.Stack
	document *template.Document
}

func deploy(t *testing.T, parameters map[string]string) deployment {
	t.Helper()
	// The evaluator hides NoEcho values, and these tests need to see them.
	text := strings.ReplaceAll(read(t, "template.yaml"), "NoEcho: true", "")
	document, err := template.Load("template.yaml", strings.NewReader(text))
	require.NoError(t, err)
	values := template.Parameters{}
	for name, value := range parameters {
		values[name] = template.NewText(value)
	}
	return deployment{template.NewStack(document, template.Options{Parameters: values}), document}
}

func deployWithEverything(t *testing.T) deployment {
	t.Helper()
	return deploy(t, map[string]string{
		"AssumableRoleArns":        roleARN,
		"EncryptionKeyArns":        "arn:aws:kms:us-east-1:123456789012:key/1",
		"PermissionsBoundaryArn":   "arn:aws:iam::123456789012:policy/boundary",
		"ProviderSecurityGroupIds": "sg-1",
		"ProviderSubnetIds":        "subnet-1,subnet-2",
		"ProxyUrl":                 "http://localhost:3128",
	})
}

// all returns the properties of each resource of a type, by logical ID.
func (d deployment) all(resourceType string) map[string]*template.Value {
	found := map[string]*template.Value{}
	for _, declaration := range d.document.Declarations() {
		if declaration.Type == resourceType {
			found[declaration.LogicalID] = d.Resource(declaration.LogicalID).Properties
		}
	}
	return found
}

// grants returns the statements of the role that a function or state machine runs as, by action.
func (d deployment) grants(logicalID string) map[string]*template.Value {
	role := d.Resource(logicalID).Properties.Get("Role").Symbols[0].Resource
	properties := d.Resource(role).Properties
	policies := append([]*template.Value{}, properties.Get("Policies").Items...)
	for _, arn := range properties.Get("ManagedPolicyArns").Items {
		policies = append(policies, d.Resource(arn.Symbols[0].Resource).Properties)
	}
	for _, policy := range d.all("AWS::IAM::Policy") {
		if policy.Get("Roles").Items[0].Symbols[0].Resource == role {
			policies = append(policies, policy)
		}
	}

	granted := map[string]*template.Value{}
	for _, policy := range policies {
		for _, statement := range policy.Get("PolicyDocument").Get("Statement").Items {
			for _, action := range texts(statement.Get("Action")) {
				granted[action] = statement
			}
		}
	}
	return granted
}

// environment returns a function's variables. A value that only a deployment knows appears as ${Name}.
func (d deployment) environment(function string) map[string]string {
	variables := map[string]string{}
	for _, variable := range d.Resource(function).Properties.Get("Environment").Get("Variables").Fields {
		variables[variable.Key] = variable.Value.Text
	}
	return variables
}

// namedVariables returns the variables that `sam local invoke` can set. It keeps those that are AWS::NoValue.
func (d deployment) namedVariables(function string) (names []string) {
	node := d.Declaration(function).Node
	for _, key := range []string{"Properties", "Environment", "Variables"} {
		node = template.Lookup(node, key)
	}
	for _, entry := range template.Entries(node) {
		names = append(names, entry.Name)
	}
	return names
}

// texts reads what IAM lets be one string or a list of them.
func texts(value *template.Value) []string {
	var all []string
	value.Walk(nil, func(_ *field.Path, leaf *template.Value) {
		if leaf.Kind != template.Absent {
			all = append(all, leaf.Text)
		}
	})
	return all
}
