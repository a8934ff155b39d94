package deployed

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/aws/smithy-go"
	"golang.org/x/sync/errgroup"

	"github.com/ekscfn/ekscfn/internal/changeset"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

var errNoSuchStack = errors.New("it does not exist")

// missingStack is the snapshot of a stack that has not been deployed.
func missingStack(config aws.Config) *Snapshot {
	stack := changeset.Stack{Side: changeset.Empty(), Pseudo: map[string]string{"AWS::Region": config.Region}, Resources: map[string]changeset.Resource{}}
	return &Snapshot{Stack: stack, config: &config, answers: map[string]*any{}}
}

// CheckExists fails if the stack of this name has not been deployed.
func (s *Snapshot) CheckExists(name string) error {
	if s.ID == "" {
		return fmt.Errorf("cannot read stack %q in %s: %w", name, s.config.Region, errNoSuchStack)
	}
	return nil
}

// readStack reads a stack with its nested stacks.
func readStack(ctx context.Context, config aws.Config, name string) (*Snapshot, error) {
	s := missingStack(config)
	reader := &stackReader{client: cloudformation.NewFromConfig(config), resources: s.Resources}
	err := s.describeStack(ctx, reader.client, name)
	if errors.Is(err, errNoSuchStack) {
		return s, nil
	}
	if err == nil {
		s.Template, err = reader.read(ctx, s.ID, "")
	}
	return s, cannotRead(fmt.Sprintf("stack %q", name), err)
}

func (s *Snapshot) describeStack(ctx context.Context, client *cloudformation.Client, name string) error {
	reply, err := client.DescribeStacks(ctx, &cloudformation.DescribeStacksInput{StackName: &name})
	// CloudFormation has no error code of its own for a missing stack.
	if failure, ok := errors.AsType[smithy.APIError](err); ok && failure.ErrorCode() == "ValidationError" && strings.Contains(failure.ErrorMessage(), "does not exist") {
		return errNoSuchStack
	}
	if err != nil {
		return err
	}
	if len(reply.Stacks) != 1 {
		return fmt.Errorf("CloudFormation described %d stacks", len(reply.Stacks))
	}
	stack := reply.Stacks[0]
	if stack.StackStatus == types.StackStatusReviewInProgress || stack.StackStatus == types.StackStatusDeleteComplete {
		return errNoSuchStack // A stack under review has a change set, but no resources yet.
	}
	s.ID, s.Status, s.Parameters = aws.ToString(stack.StackId), Status(stack.StackStatus), template.Parameters{}
	s.IsUnfinished = stack.StackStatus == types.StackStatusUpdateFailed
	s.isExpress = spec.OrZero(stack.DeploymentConfig).Mode == types.DeploymentConfigModeExpress
	for _, parameter := range stack.Parameters {
		var value *template.Value
		if text := aws.ToString(parameter.ParameterValue); text != template.Masked {
			value = template.NewText(text)
		}
		s.Parameters[aws.ToString(parameter.ParameterKey)] = value
	}
	id, err := arn.Parse(s.ID)
	s.Pseudo = map[string]string{
		"AWS::StackId": s.ID, "AWS::StackName": aws.ToString(stack.StackName),
		"AWS::Partition": id.Partition, "AWS::Region": id.Region, "AWS::AccountId": id.AccountID,
	}
	return err
}

// stackReader reads the templates and resources of a stack and of those within it.
type stackReader struct {
	client *cloudformation.Client

	mu        sync.Mutex
	resources map[string]changeset.Resource
}

// maxDepth is far beyond the nesting of any real project.
const maxDepth = 20

// read returns the template of a stack whose resources have this prefix in their paths.
func (r *stackReader) read(ctx context.Context, stackID, prefix string) (*project.Template, error) {
	if strings.Count(prefix, "/") > maxDepth {
		return nil, fmt.Errorf("stacks are nested deeper than the limit of %d", maxDepth)
	}
	var (
		t     project.Template
		group errgroup.Group
	)
	group.Go(func() (err error) {
		t.Document, err = r.template(ctx, stackID, prefix)
		return err
	})
	group.Go(func() error {
		resources, err := r.list(ctx, stackID, prefix)
		t.OpenNested = r.readNested(ctx, resources)
		return err
	})
	return &t, group.Wait()
}

func (r *stackReader) template(ctx context.Context, stackID, prefix string) (*template.Document, error) {
	// The original stage is the one before transforms, as the new template is.
	reply, err := r.client.GetTemplate(ctx, &cloudformation.GetTemplateInput{StackName: &stackID, TemplateStage: types.TemplateStageOriginal})
	if err != nil {
		return nil, err
	}
	name := strings.TrimSpace("deployed " + strings.TrimSuffix(prefix, "/"))
	return template.LoadASCII("<"+name+">", aws.ToString(reply.TemplateBody))
}

func (r *stackReader) list(ctx context.Context, stackID, prefix string) (map[string]changeset.Resource, error) {
	resources := map[string]changeset.Resource{}
	for pages := cloudformation.NewListStackResourcesPaginator(r.client, &cloudformation.ListStackResourcesInput{StackName: &stackID}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, summary := range page.StackResourceSummaries {
			if id := aws.ToString(summary.PhysicalResourceId); id != "" && summary.ResourceStatus != types.ResourceStatusDeleteComplete {
				resources[prefix+aws.ToString(summary.LogicalResourceId)] = changeset.Resource{Type: aws.ToString(summary.ResourceType), PhysicalID: id, IsFromModule: summary.ModuleInfo != nil}
			}
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.Copy(r.resources, resources)
	return resources, nil
}

// readNested reads the nested stacks among some resources, and returns the function that opens them.
func (r *stackReader) readNested(ctx context.Context, resources map[string]changeset.Resource) func(*template.Resource) (*project.Template, error) {
	type outcome struct {
		template *project.Template
		err      error
	}
	outcomes := map[string]*outcome{}
	var group errgroup.Group
	group.SetLimit(ConcurrentReads)
	for path, resource := range resources {
		if project.IsNestedStack(resource.Type) {
			o := &outcome{}
			outcomes[path] = o
			group.Go(func() error {
				o.template, o.err = r.read(ctx, resource.PhysicalID, path+"/")
				return nil
			})
		}
	}
	_ = group.Wait() // Each outcome has its own error.
	return func(nested *template.Resource) (*project.Template, error) {
		switch o := outcomes[nested.LogicalID]; {
		case o == nil:
			return nil, project.Unavailable("CloudFormation lists no such nested stack")
		case o.err != nil:
			return nil, project.Unavailable("the deployed one cannot be read: %s", eksclient.Explain(o.err))
		default:
			return o.template, nil
		}
	}
}
