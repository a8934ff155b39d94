package status

import (
	"context"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/fatih/color"

	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// failure says why a stack's last operation failed, and how to go on.
type failure struct {
	// Stack is the root stack, since only that takes commands.
	Stack         string            `json:"stack"`
	StackStatus   types.StackStatus `json:"stackStatus"`
	StartedAt     time.Time         `json:"startedAt,omitzero"`
	Cause         *resource         `json:"cause,omitempty"`
	RollbackCause *resource         `json:"rollbackCause,omitempty"`
	Advice        string            `json:"advice,omitempty"`
	Command       string            `json:"command,omitempty"`
	Logs          string            `json:"logs,omitempty"`
}

const whereTheLogsAre = "The functions log to the CloudWatch log group with ProviderLogGroup in its name or, " +
	"in a CDK app, to those with OnEvent and IsComplete in theirs."

// diagnose returns nil unless the last operation of the stack's root has failed. With an error, it returns what it knows.
func (r *region) diagnose(ctx context.Context, stack types.Stack, usesProvider bool) (_ *failure, err error) {
	if stack.RootId != nil {
		if stack, err = r.describeStack(ctx, *stack.RootId); err != nil {
			return nil, err
		}
	}
	status, id := cfn.StackStatus(stack.StackStatus), aws.ToString(stack.StackId)
	if !status.HasFailed() && !status.IsRollback() {
		return nil, nil
	}
	f := &failure{Stack: stackName(id), StackStatus: stack.StackStatus}
	f.Cause, f.StartedAt, err = r.rootCause(ctx, id, operationStarts, false)
	if err == nil && status.IsRollback() && status.HasFailed() {
		f.RollbackCause, _, err = r.rootCause(ctx, id, slices.Concat(rollbackStarts, operationStarts), true)
	}
	if usesProvider {
		f.Logs = whereTheLogsAre
	}
	var command []string
	if f.Advice, command = f.wayOn(spec.OrZero(stack.DeploymentConfig).Mode == types.DeploymentConfigModeExpress); command != nil {
		f.Command = r.awsCommand(append(command, "--stack-name", f.Stack))
	}
	return f, err
}

// wayOn returns what to do next, and the arguments of "aws cloudformation" that do it.
func (f *failure) wayOn(isExpress bool) (advice string, command []string) {
	var mode []string
	if isExpress { // Until it completes, such a stack takes no operation in another mode.
		mode = []string{"--deployment-config", "Mode=EXPRESS"}
	}
	switch f.StackStatus {
	case types.StackStatusUpdateRollbackComplete, types.StackStatusImportRollbackComplete:
		return "The stack has rolled back. Fix the cause and deploy again.", nil
	case types.StackStatusUpdateRollbackFailed:
		return "Fix the cause, and then continue the rollback:", []string{"continue-update-rollback"}
	case types.StackStatusCreateFailed, types.StackStatusUpdateFailed:
		if isExpress {
			return "Express mode cannot roll back from here. Fix the cause and deploy again in that mode: " +
					"with --express for cdk or sam, or with your template, parameters and capabilities in:",
				append([]string{"update-stack", "--template-body", "file://TEMPLATE"}, mode...)
		}
		if f.StackStatus == types.StackStatusCreateFailed {
			return "Fix the cause and deploy again with rollback disabled. Or roll back, which deletes what was created:", []string{"rollback-stack"}
		}
		return "Fix the cause and deploy again with rollback disabled. Or roll back:", []string{"rollback-stack"}
	case types.StackStatusRollbackComplete, types.StackStatusRollbackFailed:
		return "The stack's creation failed, so it can only be deleted. Fix the cause, and before you deploy again, run:", append([]string{"delete-stack"}, mode...)
	case types.StackStatusDeleteFailed:
		return "Remove what is in the way, and then delete the stack again:", append([]string{"delete-stack"}, mode...)
	}
	return "", nil
}

// awsCommand names the Region and the profile, so that it cannot reach a namesake elsewhere.
func (r *region) awsCommand(arguments []string) string {
	words := slices.Concat([]string{"aws", "cloudformation"}, arguments, []string{"--region", r.name})
	if r.profile != "" {
		words = append(words, "--profile", r.profile)
	}
	return shellescape.QuoteCommand(words)
}

// stopsDeletion reports whether the stack could not delete something. The failure may be nil.
func (f *failure) stopsDeletion() bool {
	return f != nil && (f.StackStatus == types.StackStatusDeleteFailed || f.StackStatus == types.StackStatusRollbackFailed)
}

// supersedes reports whether the failed operation began after a time, so that what happened then is not its cause.
func (f *failure) supersedes(t time.Time) bool {
	return f != nil && !t.IsZero() && t.Before(f.StartedAt.Truncate(time.Second))
}

func (p *page) failure(f *failure, now time.Time) {
	p.heading(color.FgRed, "Stack "+f.Stack+" is "+string(f.StackStatus))
	p.cause("", f.Cause, f.Stack, now)
	if f.RollbackCause != nil && *f.RollbackCause != *spec.OrZero(f.Cause) {
		p.cause("In the rollback, ", f.RollbackCause, f.Stack, now)
	}
	p.paragraph(color.Reset, "  ", f.Logs)
	p.paragraph(color.Reset, "  ", f.Advice)
	if f.Command != "" {
		p.line(color.Bold, "      %s", f.Command) // It is not wrapped, so that it can be copied.
	}
}

func (p *page) cause(lead string, event *resource, rootStack string, now time.Time) {
	if event == nil {
		return
	}
	subject := event.LogicalID
	if event.Stack != rootStack {
		subject += " in nested stack " + event.Stack
	}
	p.paragraph(color.FgRed, "  ", "✗ "+lead+subject+" was "+string(event.Status)+" ("+moment(event.Time, now)+")")
	for line := range strings.Lines(event.Reason) {
		if !strings.HasPrefix(line, "    at ") { // The CDK's framework adds its own stack trace.
			p.paragraph(color.Reset, "      ", strings.TrimSpace(line))
		}
	}
}
