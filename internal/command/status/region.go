package status

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/smithy-go/middleware"
	"golang.org/x/sync/singleflight"

	"github.com/ekscfn/ekscfn/pkg/inventory"
)

const (
	// callsAtOnce bounds the calls of each operation in a Region. EKS publishes no rates,
	// so a throttled call keeps its place while it backs off, which slows the rest down too.
	callsAtOnce = 16
	// readTimeout keeps a service that does not answer from holding up the report.
	readTimeout = 10 * time.Second
)

// region holds the clients that all clusters of a Region share.
type region struct {
	name, profile  string
	eks            *catalogCache
	cloudFormation *cloudformation.Client
}

func newRegion(config aws.Config, profile string) *region {
	config.APIOptions = append(slices.Clip(config.APIOptions), new(pacer).add, addTimeout)
	return &region{
		name: config.Region, profile: profile,
		eks:            &catalogCache{Client: eks.NewFromConfig(config, func(o *eks.Options) { o.Retryer = inventory.OutlastThrottling(o.Retryer) })},
		cloudFormation: cloudformation.NewFromConfig(config, func(o *cloudformation.Options) { o.Retryer = inventory.OutlastThrottling(o.Retryer) }),
	}
}

// pacer has a queue for each operation, by its name. They share their turns, since a limit may cover them all.
type pacer struct {
	queues sync.Map
	turns  inventory.Turns
}

func (p *pacer) add(stack *middleware.Stack) error {
	stored, _ := p.queues.LoadOrStore(stack.ID(), make(chan struct{}, callsAtOnce))
	places := stored.(chan struct{})
	return stack.Initialize.Add(middleware.InitializeMiddlewareFunc("Pace", func(
		ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler,
	) (out middleware.InitializeOutput, metadata middleware.Metadata, err error) {
		places <- struct{}{}
		defer func() { <-places }()
		p.turns.Take(func() error {
			out, metadata, err = next.HandleInitialize(ctx, in)
			return err
		})
		return out, metadata, err
	}), middleware.Before)
}

// addTimeout limits each attempt rather than the call, whose wait for its turn does not count.
func addTimeout(stack *middleware.Stack) error {
	return stack.Finalize.Insert(middleware.FinalizeMiddlewareFunc("Timeout", func(
		ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler,
	) (middleware.FinalizeOutput, middleware.Metadata, error) {
		ctx, cancel := context.WithTimeout(ctx, readTimeout)
		defer cancel()
		return next.HandleFinalize(ctx, in)
	}), "Retry", middleware.After)
}

// catalogCache asks only once for the versions that EKS offers, which are the same for every cluster.
type catalogCache struct {
	*eks.Client
	pages   sync.Map
	pending singleflight.Group
}

func (c *catalogCache) DescribeClusterVersions(
	ctx context.Context, in *eks.DescribeClusterVersionsInput, _ ...func(*eks.Options),
) (*eks.DescribeClusterVersionsOutput, error) {
	return cached(ctx, c, aws.ToString(in.NextToken), c.Client.DescribeClusterVersions, in)
}

func (c *catalogCache) DescribeAddonVersions(
	ctx context.Context, in *eks.DescribeAddonVersionsInput, _ ...func(*eks.Options),
) (*eks.DescribeAddonVersionsOutput, error) {
	return cached(ctx, c, aws.ToString(in.AddonName)+" "+aws.ToString(in.NextToken), c.Client.DescribeAddonVersions, in)
}

func cached[In, Out any](ctx context.Context, c *catalogCache, key string, call func(context.Context, In, ...func(*eks.Options)) (Out, error), in In) (Out, error) {
	page, err, _ := c.pending.Do(key, func() (any, error) {
		if page, ok := c.pages.Load(key); ok {
			return page, nil
		}
		page, err := call(context.WithoutCancel(ctx), in) // Other clusters may be waiting for it.
		if err == nil {
			c.pages.Store(key, page)
		}
		return page, err
	})
	return page.(Out), err
}
