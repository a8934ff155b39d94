package inventory

import (
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
)

// DescribeIssue puts a health issue, or an error of an update, into words.
func DescribeIssue[Code ~string](code Code, message *string, resources []string) string {
	text := strings.TrimSuffix(string(code)+": "+aws.ToString(message), ": ")
	if len(resources) > 0 {
		text += " (" + strings.Join(resources, ", ") + ")"
	}
	return text
}

// IsDegraded reports whether the node group has health issues, or is left in a failed state.
func (g Nodegroup) IsDegraded() bool { return isDegraded(g.Status, g.Issues) }

// IsDegraded reports whether the add-on has health issues, or is left in a failed state.
func (a Addon) IsDegraded() bool { return isDegraded(a.Status, a.Issues) }

func isDegraded(status string, issues []string) bool {
	return len(issues) > 0 || status == string(types.NodegroupStatusDegraded) || strings.HasSuffix(status, "_FAILED")
}
