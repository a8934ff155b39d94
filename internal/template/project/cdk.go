package project

import (
	"regexp"
	"strings"

	"github.com/ekscfn/ekscfn/internal/template"
)

// The CDK makes a nested stack's logical ID from its construct's ID, followed by a hash.
var (
	providerID = regexp.MustCompile(
		`(awscdkawseksClusterResourceProvider|KubectlProvider|awscdkawsdynamodbReplicaProvider)NestedStack\w*NestedStackResource\w*$`)
	clusterProviderOutput = regexp.MustCompile(`^\$\{([\w/]*awscdkawseksClusterResourceProviderNestedStack\w*)\.Outputs\.`)
)

// IsCDKProvider reports whether the nested stack at a path is one that the CDK
// adds for its own functions. Such a stack holds no cluster.
func IsCDKProvider(path string) bool {
	return providerID.MatchString(path)
}

// CDKProviderOf returns the path of the CDK's provider stack that a resource's
// ServiceToken comes from, or "" if it comes from elsewhere.
func CDKProviderOf(r *template.Resource) string {
	if match := clusterProviderOutput.FindStringSubmatch(r.Properties.Get("ServiceToken").Text); match != nil {
		return match[1]
	}
	return ""
}

// Provider is the code that carries out a change to a cluster or profile.
type Provider string

// The providers. The CDK's resource types are served by ekscfn or by the CDK's own handlers.
const (
	Ekscfn         Provider = "ekscfn"
	CloudFormation Provider = "cloudformation"
	NodeHandlers   Provider = "cdk-node"
	// QuickStart is the extension AWSQS::EKS::Cluster.
	QuickStart Provider = "awsqs"
	// UnknownHandlers are those of a CDK provider stack that cannot be opened.
	UnknownHandlers Provider = "unknown"
)

// HandlersIn says whose handlers one of the CDK's provider stacks runs. It tells them by their runtime.
func (t *Tree) HandlersIn(providerStack string) Provider {
	stack, _ := t.Stack(providerStack)
	if stack == nil {
		return UnknownHandlers
	}
	for _, d := range stack.Declarations() {
		if d.Type != "AWS::Lambda::Function" || !strings.HasPrefix(d.LogicalID, "OnEventHandler") {
			continue
		}
		if strings.HasPrefix(stack.Resource(d.LogicalID).Properties.Get("Runtime").Text, "provided") {
			return Ekscfn
		}
		return NodeHandlers
	}
	return UnknownHandlers
}
