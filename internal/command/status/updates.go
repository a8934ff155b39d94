package status

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"golang.org/x/sync/errgroup"

	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/inventory"
	"github.com/ekscfn/ekscfn/pkg/state"
)

// failureAge is how long a failed update stays in the report.
const failureAge = 7 * 24 * time.Hour

// update is one EKS update, whoever started it.
type update struct {
	ID    string `json:"id"`
	Type  string `json:"type"`
	Addon string `json:"addon,omitempty"`
	// Version is the version that it moves the cluster or the add-on to, if it does.
	Version   string             `json:"version,omitempty"`
	Status    types.UpdateStatus `json:"status"`
	StartedAt time.Time          `json:"startedAt,omitzero"`
	Errors    []string           `json:"errors,omitempty"`
}

func (u update) isRunning() bool { return u.Status == types.UpdateStatusInProgress }

func (u update) hasFailed() bool {
	return u.Status == types.UpdateStatusFailed || u.Status == types.UpdateStatusCancelled
}

// clusterUpdates reads the recorded step's update apart from the list, which
// leaves out those of add-ons and needs a permission of its own.
func (r *reader) clusterUpdates(ctx context.Context, step state.Step, depth depth) (updates []update, listErr error) {
	if depth != overview {
		updates, listErr = r.listUpdates(ctx, "")
	}
	if _, isListed := findUpdate(updates, step.UpdateID); isListed || step.UpdateID == "" {
		return updates, listErr
	}
	own, err := r.describeUpdates(ctx, step.Addon, []string{step.UpdateID})
	return append(updates, own...), cmp.Or(listErr, err)
}

// addonsBeingUpdated names the add-ons whose last update is running or has failed, as far as was read.
func (o *observation) addonsBeingUpdated() (names []string) {
	for _, u := range o.updates {
		if u.Addon != "" && (u.isRunning() || u.hasFailed()) {
			names = append(names, u.Addon)
		}
	}
	if o.inventory == nil {
		return names
	}
	for _, addon := range o.inventory.Addons {
		if status := types.AddonStatus(addon.Status); status == types.AddonStatusUpdating || status == types.AddonStatusUpdateFailed {
			names = append(names, addon.Name)
		}
	}
	return names
}

// addonUpdates reads the updates of these add-ons and of those that it was given
// before, so that a watch keeps sight of them without listing all add-ons again.
func (r *reader) addonUpdates(ctx context.Context, addons []string) (updates []update, _ error) {
	r.watchedAddons = slices.Compact(slices.Sorted(slices.Values(append(r.watchedAddons, addons...))))
	for _, addon := range r.watchedAddons {
		more, err := r.listUpdates(ctx, addon)
		if updates = append(updates, more...); err != nil {
			return updates, err
		}
	}
	return updates, nil
}

// listUpdates describes every update of an add-on, or of the cluster if addon is
// empty. EKS lists them in no order, so there is no asking for the latest alone.
func (r *reader) listUpdates(ctx context.Context, addon string) ([]update, error) {
	var ids []string
	for pages := eks.NewListUpdatesPaginator(r.eks, &eks.ListUpdatesInput{Name: &r.cluster, AddonName: nilIfEmpty(addon)}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		ids = append(ids, page.UpdateIds...)
	}
	return r.describeUpdates(ctx, addon, ids)
}

// describeUpdates returns those that it could read, even with an error.
func (r *reader) describeUpdates(ctx context.Context, addon string, ids []string) ([]update, error) {
	group, ctx := errgroup.WithContext(ctx)
	updates := make([]update, len(ids))
	for i, id := range ids {
		group.Go(func() (err error) {
			updates[i], err = r.describeUpdate(ctx, addon, id)
			return err
		})
	}
	err := group.Wait()
	return slices.DeleteFunc(updates, func(u update) bool { return u.ID == "" }), err
}

func (r *reader) describeUpdate(ctx context.Context, addon, id string) (update, error) {
	if ended, isKnown := r.endedUpdates.Load(id); isKnown {
		return ended.(update), nil
	}
	reply, err := r.eks.DescribeUpdate(ctx, &eks.DescribeUpdateInput{Name: &r.cluster, UpdateId: &id, AddonName: nilIfEmpty(addon)})
	if err != nil || reply.Update == nil {
		return update{}, cmp.Or(err, eksclient.ErrIncompleteReply)
	}
	u := update{ID: id, Type: string(reply.Update.Type), Addon: addon, Status: reply.Update.Status, StartedAt: aws.ToTime(reply.Update.CreatedAt)}
	for _, param := range reply.Update.Params {
		if param.Type == types.UpdateParamTypeVersion || param.Type == types.UpdateParamTypeAddonVersion {
			u.Version = aws.ToString(param.Value)
		}
	}
	for _, detail := range reply.Update.Errors {
		u.Errors = append(u.Errors, inventory.DescribeIssue(detail.ErrorCode, detail.ErrorMessage, detail.ResourceIds))
	}
	if !u.isRunning() {
		r.endedUpdates.Store(id, u)
	}
	return u, nil
}

func findUpdate(updates []update, id string) (update, bool) {
	if i := slices.IndexFunc(updates, func(u update) bool { return u.ID == id }); i >= 0 {
		return updates[i], true
	}
	return update{}, false
}

// inOrder returns each update once, the oldest first.
func inOrder(updates []update) []update {
	slices.SortFunc(updates, func(a, b update) int { return cmp.Or(a.StartedAt.Compare(b.StartedAt), cmp.Compare(a.ID, b.ID)) })
	return slices.CompactFunc(updates, func(a, b update) bool { return a.ID == b.ID })
}

// runningOrFailed leaves out a failure that is old, or after which an update of the
// same kind succeeded. A rollback replaces the tags of the deploy that failed, so
// this is how the cause of a rollback is found.
func runningOrFailed(updates []update, now time.Time) (kept []update) {
	for i, u := range updates {
		laterSucceeded := slices.ContainsFunc(updates[i+1:], func(later update) bool {
			return later.Type == u.Type && later.Addon == u.Addon && later.Status == types.UpdateStatusSuccessful
		})
		if u.isRunning() || u.hasFailed() && now.Sub(u.StartedAt) < failureAge && !laterSucceeded {
			kept = append(kept, u)
		}
	}
	return kept
}

func nilIfEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
