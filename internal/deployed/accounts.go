package deployed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/eksclient"
)

// Accounts reads each stack in the account and Region that it belongs to. It is safe for concurrent use.
type Accounts struct {
	load func() (aws.Config, error)

	callerOnce sync.Once
	caller     arn.ARN
	callerErr  error
}

// throttledAttempts outlasts CloudFormation's rate limit when many stacks are read.
const throttledAttempts = 8

// NewAccounts returns a reader that loads its configuration when it first needs it. That may lack a Region.
func NewAccounts(load func() (aws.Config, error)) *Accounts {
	return &Accounts{load: sync.OnceValues(func() (aws.Config, error) {
		config, err := load()
		config.RetryMaxAttempts = cmp.Or(config.RetryMaxAttempts, throttledAttempts)
		return config, err
	})}
}

// OtherAccountError says that a stack belongs to an account that the credentials do not reach.
type OtherAccountError struct{ account, reason string }

func (e *OtherAccountError) Error() string {
	return fmt.Sprintf("it belongs to the account %s, and %s", e.account, e.reason)
}

// Read returns the snapshot of a stack, which need not exist. It never takes a stack for
// missing, or for another of its name, because the credentials are another account's.
func (a *Accounts) Read(ctx context.Context, stack *project.Stack) (*Snapshot, error) {
	config, err := a.load()
	if err != nil {
		return nil, err
	}
	if config.Region = cmp.Or(stack.Region, config.Region); config.Region == "" {
		return nil, errors.New("no AWS region is configured for the stack: give --region, or set AWS_REGION")
	}
	s, err := readStack(ctx, config, stack.Name)
	if stack.Account == "" || err == nil && s.Pseudo["AWS::AccountId"] == stack.Account {
		return s, err
	}
	caller, callerErr := a.identity(ctx, config)
	switch {
	case callerErr != nil && err == nil && s.ID == "":
		return nil, &OtherAccountError{stack.Account, "the credentials' own is not known: " + eksclient.Explain(callerErr)}
	case callerErr != nil && err != nil, caller.AccountID == stack.Account:
		return s, err
	}
	if config.Credentials, err = lookupCredentials(ctx, config, stack, caller); err != nil {
		return nil, err
	}
	return readStack(ctx, config, stack.Name)
}

func (a *Accounts) identity(ctx context.Context, config aws.Config) (arn.ARN, error) {
	a.callerOnce.Do(func() {
		reply, err := sts.NewFromConfig(config).GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
		if a.callerErr = err; err == nil {
			a.caller, a.callerErr = arn.Parse(aws.ToString(reply.Arn))
		}
	})
	return a.caller, a.callerErr
}

// lookupCredentials assumes the read-only role that cdk bootstrap makes, as cdk diff does.
func lookupCredentials(ctx context.Context, config aws.Config, stack *project.Stack, caller arn.ARN) (aws.CredentialsProvider, error) {
	if stack.LookupRoleArn == "" {
		return nil, &OtherAccountError{stack.Account, "the credentials to another"}
	}
	role := strings.NewReplacer("${AWS::Partition}", cmp.Or(caller.Partition, "aws"), "${AWS::Region}", config.Region).Replace(stack.LookupRoleArn)
	credentials := aws.NewCredentialsCache(stscreds.NewAssumeRoleProvider(sts.NewFromConfig(config), role, func(o *stscreds.AssumeRoleOptions) {
		if stack.LookupExternalID != "" {
			o.ExternalID = &stack.LookupExternalID
		}
	}))
	if _, err := credentials.Retrieve(ctx); err != nil {
		return nil, &OtherAccountError{stack.Account, "its lookup role cannot be assumed: " + eksclient.Explain(err)}
	}
	return credentials, nil
}
