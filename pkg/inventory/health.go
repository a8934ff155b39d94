package inventory

import (
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ekscfn/ekscfn/pkg/spec"
)

// Issue is a health issue of a node group or an add-on.
type Issue struct {
	Code        string   `json:"code"`
	Message     string   `json:"message,omitempty"`
	ResourceIDs []string `json:"resourceIds,omitempty"`
}

func (i Issue) String() string {
	text := strings.TrimSuffix(i.Code+": "+strings.TrimSuffix(i.Message, "."), ": ")
	if len(i.ResourceIDs) > 0 {
		text += " (" + strings.Join(i.ResourceIDs, ", ") + ")"
	}
	return text
}

// IsDegraded reports whether the node group has health issues, or is left in a failed state.
func (g Nodegroup) IsDegraded() bool { return isDegraded(g.Status, g.Issues) }

// IsDegraded reports whether the add-on has health issues, or is left in a failed state.
func (a Addon) IsDegraded() bool { return isDegraded(a.Status, a.Issues) }

func isDegraded(status string, issues []Issue) bool {
	return len(issues) > 0 || status == string(types.NodegroupStatusDegraded) || strings.HasSuffix(status, "_FAILED")
}

func nodegroupIssues(health *types.NodegroupHealth) (issues []Issue) {
	for _, issue := range spec.OrZero(health).Issues {
		issues = append(issues, Issue{string(issue.Code), aws.ToString(issue.Message), issue.ResourceIds})
	}
	return issues
}

func addonIssues(health *types.AddonHealth) (issues []Issue) {
	for _, issue := range spec.OrZero(health).Issues {
		issues = append(issues, Issue{string(issue.Code), aws.ToString(issue.Message), issue.ResourceIds})
	}
	return issues
}
