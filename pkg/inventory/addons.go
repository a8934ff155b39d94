package inventory

import (
	"cmp"
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

func (r *reader) readAddons(ctx context.Context) error {
	pages := eks.NewListAddonsPaginator(r.client, &eks.ListAddonsInput{ClusterName: r.cluster})
	names, err := allPages(ctx, pages, func(page *eks.ListAddonsOutput) []string { return page.Addons })
	if err != nil {
		return r.unlessDenied(err, Addons, "eks:ListAddons")
	}
	if only := (spec.VersionChanges{Addons: r.onlyAddons}); len(only.Addons) > 0 {
		names = slices.DeleteFunc(names, func(name string) bool { return !only.Follows(name) })
	}
	slices.Sort(names)
	r.Addons, err = describeAll(ctx, names, func(ctx context.Context, name string) (Addon, error) {
		addon, err := r.describeAddon(ctx, name)
		if err == nil && r.Parts&AddonVersions != 0 {
			addon.Offered, err = Offered(ctx, r.client, name)
			err = r.unlessDenied(err, AddonVersions, "eks:DescribeAddonVersions")
		}
		return addon, err
	})
	return err
}

func (r *reader) describeAddon(ctx context.Context, name string) (Addon, error) {
	reply, err := r.client.DescribeAddon(ctx, &eks.DescribeAddonInput{ClusterName: r.cluster, AddonName: &name}, outlastThrottling)
	if err != nil || reply.Addon == nil {
		return Addon{Name: name}, r.unlessDenied(cmp.Or(err, eksclient.ErrIncompleteReply), Addons, "eks:DescribeAddon")
	}
	addon := reply.Addon
	described := Addon{Name: name, Status: string(addon.Status), Version: aws.ToString(addon.AddonVersion), RoleARN: aws.ToString(addon.ServiceAccountRoleArn)}
	for _, issue := range spec.OrZero(addon.Health).Issues {
		described.Issues = append(described.Issues, DescribeIssue(issue.Code, issue.Message, issue.ResourceIds))
	}
	return described, nil
}

// Offered returns every version of an add-on that EKS has, whether or not it is installed.
func Offered(ctx context.Context, client eksclient.Inventory, addon string) ([]AddonVersion, error) {
	pages := eks.NewDescribeAddonVersionsPaginator(client, &eks.DescribeAddonVersionsInput{AddonName: &addon})
	infos, err := allPages(ctx, pages, func(page *eks.DescribeAddonVersionsOutput) []types.AddonInfo { return page.Addons })
	if eksclient.Classify(err) == eksclient.NotFound {
		return nil, nil // EKS no longer offers the add-on, but it is still installed.
	}
	var offered []AddonVersion
	for _, info := range infos {
		for _, version := range info.AddonVersions {
			offered = append(offered, addonVersionOf(version))
		}
	}
	return offered, err
}

func addonVersionOf(info types.AddonVersionInfo) AddonVersion {
	version := AddonVersion{Name: aws.ToString(info.AddonVersion)}
	for _, compatibility := range info.Compatibilities {
		kubernetes := aws.ToString(compatibility.ClusterVersion)
		version.CompatibleWith = append(version.CompatibleWith, kubernetes)
		if compatibility.DefaultVersion {
			version.DefaultFor = append(version.DefaultFor, kubernetes)
		}
	}
	return version
}
