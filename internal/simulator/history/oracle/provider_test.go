package oracle_test

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ekscfn/ekscfn/internal/simulator/history"
	"github.com/ekscfn/ekscfn/internal/simulator/stack"
	"github.com/ekscfn/ekscfn/pkg/cfn"
)

// bug is one deliberate mistake of the toy provider.
type bug string

const (
	claimsAnyCluster     bug = "answers with the name of a cluster that it did not make"
	deletesBeforeCleanUp bug = "deletes the old cluster as it starts a replacement"
	ignoresStatus        bug = "does not look whether the stack is at rest"
	leavesCancelled      bug = "takes a made-up ID for a cluster that is gone"
	skipsStep            bug = "never changes zonal shift"
	doesNotWait          bug = "reports success while EKS is at work"
	forgetsUnsettled     bug = "goes only by the old properties"
	skipsDelete          bug = "deletes nothing"
	failsDelete          bug = "fails every Delete"
	skipsRollback        bug = "undoes nothing"
	rollsBackToTemplate  bug = "restores the earlier template, not what the deploy found"
	failsRollback        bug = "fails every rollback"
	lowersVersion        bug = "undoes an upgrade"
	revertsDrift         bug = "brings every setting in line"
	checksNothing        bug = "looks at nothing before it replaces or upgrades a cluster"
	updatesAnyAddon      bug = "updates an add-on that the template does not list"
	ignoresAddons        bug = "accepts a list of add-ons and does nothing about it"
	ignoresPolicies      bug = "updates a cluster that it may only observe"

	replaysEarlierDeploy bug = "undoes the last deploy that it has heard of"
	restoresEverything   bug = "restores settings that its deploy did not touch"
	needsStack           bug = "fails every Update that cannot read its stack"
	needsList            bug = "fails a rollback that may not list node groups"
	triesOnce            bug = "takes one denial for final"
	ignoresLogicalIDs    bug = "creates a cluster although the template drops one in use"
	ignoresOwner         bug = "changes and deletes the cluster of another stack"
	addsAnyKey           bug = "adds a key without a look at the template"
	liftsAnyProtection   bug = "lifts deletion protection for every Delete"
	neverLiftsProtection bug = "leaves deletion protection on in the rollback of a creation"
)

const role, keyARN = "arn:aws:iam::123456789012:role/a", "arn:aws:kms:us-east-1:123456789012:key/Secrets"

var subnets = []string{"subnet-0a", "subnet-0b"}

// toy is a provider that is just good enough for the oracle's tests. It knows a
// cluster's name, version and zonal shift, and keeps its state in memory.
type toy struct {
	bug            bug
	eks            *eks.Client
	cloudFormation *cloudformation.Client
	now            func() time.Time

	goal, found        config
	unsettled, lifting bool
	// recorded are the properties of the last deploy that it has worked on.
	recorded map[string]any
	updateID *string
}

func providerWith(bug bug) history.NewProvider {
	return func(config aws.Config, now func() time.Time) stack.Provider {
		return &toy{bug: bug, eks: eks.NewFromConfig(config), cloudFormation: cloudformation.NewFromConfig(config), now: now}
	}
}

type config struct {
	name, version, key    string
	zonalShift, protected bool
}

func configOf(properties map[string]any) config {
	members, _ := properties["Config"].(map[string]any)
	zonalShift, _ := members["zonalShiftConfig"].(map[string]any)
	c := config{zonalShift: zonalShift["enabled"] == "true", protected: members["deletionProtection"] == "true"}
	c.name, _ = members["name"].(string)
	c.version, _ = members["version"].(string)
	if members["encryptionConfig"] != nil {
		c.key = keyARN
	}
	return c
}

func liveConfig(c *types.Cluster) config {
	return config{
		name: *c.Name, version: *c.Version, protected: aws.ToBool(c.DeletionProtection),
		zonalShift: c.ZonalShiftConfig != nil && aws.ToBool(c.ZonalShiftConfig.Enabled),
	}
}

func createInput(c config) *eks.CreateClusterInput {
	return &eks.CreateClusterInput{
		Name: &c.name, Version: &c.version, RoleArn: new(role), ResourcesVpcConfig: &types.VpcConfigRequest{SubnetIds: subnets},
		ZonalShiftConfig: &types.ZonalShiftConfigRequest{Enabled: &c.zonalShift}, DeletionProtection: &c.protected,
	}
}

// describe returns nil for a cluster that is gone.
func (p *toy) describe(ctx context.Context, name string) *types.Cluster {
	out, _ := p.eks.DescribeCluster(ctx, &eks.DescribeClusterInput{Name: &name})
	return cmp.Or(out, &eks.DescribeClusterOutput{}).Cluster
}

// status takes a stack that it cannot read for one that is deploying.
func (p *toy) status(ctx context.Context, stackID string) (string, error) {
	stacks, err := p.cloudFormation.DescribeStacks(ctx, &cloudformation.DescribeStacksInput{StackName: &stackID})
	switch {
	case err == nil:
		return string(stacks.Stacks[0].StackStatus), nil
	case p.bug == needsStack && p.recorded != nil:
		return "", err
	}
	return "UPDATE_IN_PROGRESS", nil
}

func (p *toy) OnEvent(ctx context.Context, event cfn.Event) (cfn.Started, error) {
	status, err := p.status(ctx, event.StackID)
	if err != nil {
		return cfn.Started{}, err
	}
	want := configOf(event.ResourceProperties)
	switch p.updateID = nil; {
	case !strings.HasSuffix(status, "_IN_PROGRESS") && p.bug != ignoresStatus:
		return cfn.Started{}, errors.New("the stack is at rest")
	case p.isAnothers(ctx, event.PhysicalResourceID) && event.RequestType == cfn.Delete:
		return cfn.Started{}, nil
	case event.RequestType == cfn.Delete:
		return cfn.Started{}, p.delete(ctx, event.PhysicalResourceID, want, status)
	case strings.Contains(status, "ROLLBACK"):
		return cfn.Started{}, p.rollBack(ctx, want, event.OldResourceProperties)
	case p.isAnothers(ctx, event.PhysicalResourceID):
		return cfn.Started{}, errors.New("the cluster is another's")
	case event.ResourceProperties["VersionChanges"] != nil && p.bug != ignoresAddons,
		event.ResourceProperties["ManagementPolicies"] != nil && p.bug != ignoresPolicies,
		want.key != "" && p.bug != addsAnyKey:
		return cfn.Started{}, errors.New("this provider has no such property")
	case event.RequestType == cfn.Create && event.LogicalResourceID != "Cluster" && p.bug != ignoresLogicalIDs:
		return cfn.Started{}, errors.New("this provider knows one logical ID")
	case event.PhysicalResourceID != want.name:
		return cfn.Started{PhysicalResourceID: want.name}, p.create(ctx, event.PhysicalResourceID, want)
	case want.key != "":
		return cfn.Started{}, p.addKey(ctx, want)
	}
	p.recorded = event.ResourceProperties
	return cfn.Started{}, p.update(ctx, configOf(event.OldResourceProperties), want)
}

func (p *toy) isAnothers(ctx context.Context, name string) bool {
	return name != "" && p.bug != ignoresOwner && cmp.Or(p.describe(ctx, name), &types.Cluster{}).Tags["owner"] != ""
}

func (p *toy) addKey(ctx context.Context, want config) error {
	_, err := p.eks.AssociateEncryptionConfig(ctx, &eks.AssociateEncryptionConfigInput{
		ClusterName: &want.name, EncryptionConfig: []types.EncryptionConfig{{Provider: &types.Provider{KeyArn: &want.key}}},
	})
	return err
}

func (p *toy) create(ctx context.Context, replaced string, want config) error {
	if replaced != "" && p.bug != checksNothing && p.now().Sub(*p.describe(ctx, replaced).CreatedAt) > 24*time.Hour {
		return errors.New("the cluster is in use")
	}
	if replaced != "" && p.bug == deletesBeforeCleanUp {
		_, _ = p.eks.DeleteCluster(ctx, &eks.DeleteClusterInput{Name: &replaced})
	}
	p.goal = want
	if _, err := p.eks.CreateCluster(ctx, createInput(want)); p.bug != claimsAnyCluster {
		return err
	}
	return nil
}

func (p *toy) update(ctx context.Context, old, want config) error {
	p.found, p.goal = liveConfig(p.describe(ctx, want.name)), want
	if inPlay := old.zonalShift != want.zonalShift || p.unsettled && p.bug != forgetsUnsettled; !inPlay && p.bug != revertsDrift || p.bug == skipsStep {
		p.goal.zonalShift = p.found.zonalShift
	}
	p.unsettled = true
	switch {
	case p.bug == checksNothing:
		return nil
	case p.bug == updatesAnyAddon && p.found.version == "1.36":
		return p.updateKubeProxy(ctx, p.found)
	}
	return p.checkReadiness(ctx, want.name)
}

func (p *toy) checkReadiness(ctx context.Context, name string) error {
	groups, groupsErr := p.eks.ListNodegroups(ctx, &eks.ListNodegroupsInput{ClusterName: &name})
	insights, insightsErr := p.eks.ListInsights(ctx, &eks.ListInsightsInput{ClusterName: &name})
	if err := cmp.Or(groupsErr, insightsErr); err != nil {
		return err
	}
	health := cmp.Or(p.describe(ctx, name).Health, &types.ClusterHealth{})
	if len(groups.Nodegroups)+len(insights.Insights)+len(health.Issues) > 0 {
		return errors.New("the cluster may not be ready")
	}
	return nil
}

func (p *toy) updateKubeProxy(ctx context.Context, cluster config) error {
	name := "kube-proxy"
	offered, err := p.eks.DescribeAddonVersions(ctx, &eks.DescribeAddonVersionsInput{AddonName: &name, KubernetesVersion: &cluster.version})
	if err == nil {
		_, err = p.eks.UpdateAddon(ctx, &eks.UpdateAddonInput{
			ClusterName: &cluster.name, AddonName: &name, AddonVersion: offered.Addons[0].AddonVersions[0].AddonVersion,
		})
	}
	return err
}

func (p *toy) rollBack(ctx context.Context, earlier config, undone map[string]any) error {
	if _, err := p.eks.ListNodegroups(ctx, &eks.ListNodegroupsInput{ClusterName: &earlier.name}); err != nil && p.bug == needsList {
		return err
	}
	live := p.describe(ctx, earlier.name)
	if live == nil && p.bug == triesOnce {
		return errors.New("denied")
	}
	touched := p.goal.zonalShift != p.found.zonalShift || p.bug == rollsBackToTemplate || p.bug == restoresEverything || p.bug == lowersVersion
	p.goal = liveConfig(cmp.Or(live, p.describe(ctx, earlier.name)))
	if !touched || !reflect.DeepEqual(undone, p.recorded) && p.bug != replaysEarlierDeploy {
		return nil
	}
	switch p.bug {
	case failsRollback:
		return errors.New("no")
	case skipsRollback:
	case rollsBackToTemplate:
		p.goal.zonalShift = earlier.zonalShift
	case lowersVersion:
		p.goal = earlier
	default:
		p.goal.zonalShift = p.found.zonalShift
	}
	return nil
}

func (p *toy) delete(ctx context.Context, id string, stated config, status string) error {
	switch {
	case p.bug == failsDelete:
		return errors.New("no")
	case p.bug == skipsDelete, id != stated.name && p.bug == leavesCancelled:
		return nil
	case stated.protected && (status == "ROLLBACK_IN_PROGRESS" && p.bug != neverLiftsProtection || p.bug == liftsAnyProtection):
		p.lifting = true
		_, err := p.eks.UpdateClusterConfig(ctx, &eks.UpdateClusterConfigInput{Name: &stated.name, DeletionProtection: new(false)})
		return err
	}
	_, err := p.eks.DeleteCluster(ctx, &eks.DeleteClusterInput{Name: &stated.name})
	return err
}

func (p *toy) IsComplete(ctx context.Context, event cfn.Event) (cfn.Progress, error) {
	cluster := p.describe(ctx, event.PhysicalResourceID)
	if p.lifting {
		_, err := p.eks.DeleteCluster(ctx, &eks.DeleteClusterInput{Name: cluster.Name})
		p.lifting = err != nil
	}
	if event.RequestType == cfn.Delete || cluster == nil {
		return cfn.Progress{IsComplete: cluster == nil || p.bug == skipsDelete || p.isAnothers(ctx, *cluster.Name)}, nil
	}
	if p.updateID != nil {
		out, err := p.eks.DescribeUpdate(ctx, &eks.DescribeUpdateInput{Name: cluster.Name, UpdateId: p.updateID})
		if err != nil || out.Update.Status == types.UpdateStatusFailed {
			return cfn.Progress{}, cmp.Or(err, errors.New("the update failed"))
		}
	}
	done, err := cluster.Status == types.ClusterStatusActive && liveConfig(cluster) == p.goal, error(nil)
	if cluster.Status == types.ClusterStatusActive && !done {
		err = p.startStep(ctx, liveConfig(cluster))
	}
	p.unsettled = p.unsettled && !done
	return cfn.Progress{IsComplete: done || p.bug == doesNotWait}, err
}

func (p *toy) startStep(ctx context.Context, live config) error {
	if live.zonalShift != p.goal.zonalShift {
		_, err := p.eks.UpdateClusterConfig(ctx, &eks.UpdateClusterConfigInput{
			Name: &live.name, ZonalShiftConfig: &types.ZonalShiftConfigRequest{Enabled: &p.goal.zonalShift},
		})
		return err
	}
	out, err := p.eks.UpdateClusterVersion(ctx, &eks.UpdateClusterVersionInput{Name: &live.name, Version: &p.goal.version})
	if err == nil {
		p.updateID = out.Update.Id
	}
	return err
}
