package eksclient

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/ekscfn/ekscfn/pkg/cfn"
)

// maxSessions bounds a warm function's memory: each request has a session of its own.
const maxSessions = 512

// Clients is the real AWS. Its clients share one pool of connections.
type Clients struct {
	config aws.Config
	// These are made when they are first needed, which keeps them out of most cold starts.
	sts            func() *sts.Client
	cloudFormation func() *cloudformation.Client

	mu       sync.Mutex
	sessions map[Role]*eks.Client
}

// New returns clients that follow the SDK's standard settings in config.
func New(config aws.Config) *Clients {
	if config.Retryer == nil {
		config.Retryer = briefRetryer
	}
	return &Clients{
		config: config, sessions: map[Role]*eks.Client{},
		sts:            sync.OnceValue(func() *sts.Client { return sts.NewFromConfig(config) }),
		cloudFormation: sync.OnceValue(func() *cloudformation.Client { return cloudformation.NewFromConfig(config) }),
	}
}

// briefRetryer only rides out a blip. Waiting longer is up to the handler, which
// knows its deadline and whether a later poll can carry on.
func briefRetryer() aws.Retryer {
	return retry.NewStandard(func(options *retry.StandardOptions) {
		options.MaxBackoff = 200 * time.Millisecond
		options.RateLimiter = ratelimit.None
	})
}

// EKS returns the same client for the same role and session, so polls reuse its credentials.
func (c *Clients) EKS(role Role) EKS {
	return c.session(role)
}

// AssumeRole gets the role's credentials now, if it has none, rather than at its first call.
func (c *Clients) AssumeRole(ctx context.Context, role Role) error {
	if role.ARN == "" {
		return nil
	}
	_, err := c.session(role).Options().Credentials.Retrieve(ctx)
	return err
}

func (c *Clients) session(role Role) *eks.Client {
	c.mu.Lock()
	defer c.mu.Unlock()
	if client, ok := c.sessions[role]; ok {
		return client
	}
	if len(c.sessions) >= maxSessions {
		clear(c.sessions)
	}
	c.sessions[role] = eks.NewFromConfig(c.config, func(options *eks.Options) {
		if role.ARN != "" {
			options.Credentials = c.assume(role)
		}
	})
	return c.sessions[role]
}

func (c *Clients) assume(role Role) aws.CredentialsProvider {
	provider := stscreds.NewAssumeRoleProvider(c.sts(), role.ARN, func(options *stscreds.AssumeRoleOptions) {
		options.RoleSessionName = role.SessionName
		options.Duration = time.Hour // As long as a request can last, and the most that a chained role gets.
		if role.ExternalID != "" {
			options.ExternalID = &role.ExternalID
		}
	})
	// As a plain function, so that the cache does not remember a denial that IAM is about to lift.
	return aws.NewCredentialsCache(aws.CredentialsProviderFunc(provider.Retrieve), func(options *aws.CredentialsCacheOptions) {
		options.ExpiryWindow = time.Minute
	})
}

// StackStatus reads a stack's status as the function's own role.
func (c *Clients) StackStatus(ctx context.Context, stackID string) (cfn.Stack, error) {
	reply, err := c.cloudFormation().DescribeStacks(ctx, &cloudformation.DescribeStacksInput{StackName: &stackID})
	if err != nil {
		return cfn.Stack{}, err
	}
	if len(reply.Stacks) == 0 || reply.Stacks[0].StackStatus == "" {
		return cfn.Stack{}, errors.New("DescribeStacks returned no status")
	}
	stack := reply.Stacks[0]
	return cfn.Stack{
		Status: cfn.StackStatus(stack.StackStatus), LastUpdated: aws.ToTime(stack.LastUpdatedTime),
		RootID: aws.ToString(stack.RootId), ChangeSetID: aws.ToString(stack.ChangeSetId),
	}, nil
}

// CloudFormation returns a client that acts as the function's own role.
func (c *Clients) CloudFormation() CloudFormation { return c.cloudFormation() }
