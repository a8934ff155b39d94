package inventory

import (
	"context"
	"slices"
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"golang.org/x/sync/errgroup"

	"github.com/ekscfn/ekscfn/pkg/eksclient"
)

// describesAtOnce bounds the concurrent Describe calls for one list, so that a
// large cluster does not use up the account's request quota in one burst.
const describesAtOnce = 10

// Read reads the parts concurrently. If any add-ons are named, it leaves the others out.
//
// A missing permission is recorded in the result, and a throttled call is tried again
// by itself. Any error that remains is returned, so that nothing is decided on half an answer.
func Read(ctx context.Context, client eksclient.Inventory, cluster string, parts Part, addons ...string) (Inventory, error) {
	if parts&AddonVersions != 0 {
		parts |= Addons
	}
	r := &reader{client: client, cluster: &cluster, onlyAddons: addons, Inventory: Inventory{Parts: parts}}
	group, ctx := errgroup.WithContext(ctx)
	for part, read := range map[Part]func(context.Context) error{
		Versions:     r.readVersions,
		Nodegroups:   r.readNodegroups,
		Profiles:     r.readProfiles,
		Capabilities: r.readCapabilities,
		Insights:     r.readInsights,
		Addons:       r.readAddons,
	} {
		if parts&part != 0 {
			group.Go(func() error { return read(ctx) })
		}
	}
	if err := group.Wait(); err != nil {
		return Inventory{}, err
	}
	return r.Inventory, nil
}

// Names lists the account's clusters or, given a cluster, its Fargate profiles.
func Names(ctx context.Context, client eksclient.Inventory, cluster string) ([]string, error) {
	if cluster == "" {
		pages := eks.NewListClustersPaginator(client, &eks.ListClustersInput{})
		return allPages(ctx, pages, func(page *eks.ListClustersOutput) []string { return page.Clusters })
	}
	pages := eks.NewListFargateProfilesPaginator(client, &eks.ListFargateProfilesInput{ClusterName: &cluster})
	return allPages(ctx, pages, func(page *eks.ListFargateProfilesOutput) []string { return page.FargateProfileNames })
}

// reader fills in an Inventory. Each list is written by one goroutine only.
type reader struct {
	client     eksclient.Inventory
	cluster    *string
	onlyAddons []string

	Inventory
	deniedMutex sync.Mutex
}

// unlessDenied returns err, except that it records a missing permission and returns nil.
func (r *reader) unlessDenied(err error, part Part, action string) error {
	if eksclient.Classify(err) != eksclient.Denied {
		return err
	}
	r.deniedMutex.Lock()
	defer r.deniedMutex.Unlock()
	if r.Denied == nil {
		r.Denied = map[Part]string{}
	}
	r.Denied[part] = action
	return nil
}

// paginator is any of the SDK's paginators.
type paginator[Page any] interface {
	HasMorePages() bool
	NextPage(context.Context, ...func(*eks.Options)) (Page, error)
}

// allPages returns the items of every page.
func allPages[Page, Item any](ctx context.Context, pages paginator[Page], itemsOf func(Page) []Item) ([]Item, error) {
	var items []Item
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx, outlastThrottling)
		if err != nil {
			return items, err
		}
		items = append(items, itemsOf(page)...)
	}
	return items, nil
}

// describeAll describes the listed items concurrently and returns the results in
// the same order. It leaves out any that was deleted after it was listed.
func describeAll[Listed, Item any](ctx context.Context, listed []Listed, describe func(context.Context, Listed) (Item, error)) ([]Item, error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(describesAtOnce)
	found := make([][]Item, len(listed))
	var turns Turns
	for i := range listed {
		group.Go(func() (err error) {
			var item Item
			turns.Take(func() error {
				item, err = describe(ctx, listed[i])
				return err
			})
			if eksclient.Classify(err) == eksclient.NotFound {
				return nil
			}
			found[i] = []Item{item}
			return err
		})
	}
	err := group.Wait()
	return slices.Concat(found...), err
}
