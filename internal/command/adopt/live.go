package adopt

import (
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ekscfn/ekscfn/internal/command/migration"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/policy"
	"github.com/ekscfn/ekscfn/pkg/spec"
	"github.com/ekscfn/ekscfn/pkg/state"
	"github.com/ekscfn/ekscfn/pkg/validation"
)

// Live describes a cluster as it is now, so that taking it over changes nothing.
func Live(cluster *types.Cluster, logicalID, providerStack string) (*migration.Migration, error) {
	name := aws.ToString(cluster.Name)
	switch {
	case cluster.ConnectorConfig != nil:
		return nil, fmt.Errorf("cluster %q runs elsewhere and is only registered with EKS, so it cannot be adopted", name)
	case cluster.Status == types.ClusterStatusDeleting, cluster.Status == types.ClusterStatusFailed:
		return nil, fmt.Errorf("cluster %q is %s, so it cannot be adopted", name, cluster.Status)
	}
	config, owner := plan.ConfigOf(cluster), state.Read(cluster.Tags).Owner.Label()
	resource := observingResource(providerStack, configNode(config), policy.Observe)
	steps := []migration.Step{retainStep(cluster), observeStep, {Text: "Remove the cluster from the stack or tool that managed it before."}, takeOverStep}
	if owner != "" {
		migration.Set(template.Lookup(resource, "Properties"), "TakeOverFrom", migration.Text(owner))
		steps = moveSteps(owner)
	}
	return &migration.Migration{
		Document: &template.Document{Root: migration.Single("Resources", migration.Single(logicalID, resource))},
		Steps:    steps,
		Notes:    liveNotes(cluster, config),
	}, nil
}

var observeStep = migration.Step{Text: "Add this resource to your template, as `ekscfn merge` does, and deploy. It only observes: nothing is written."}

// moveSteps take a cluster from another resource of ekscfn's, so that it always has an owner.
func moveSteps(owner string) []migration.Step {
	return []migration.Step{
		migration.RetainStep(owner+", which owns the cluster now", ""),
		observeStep,
		{Text: takeOverStep.Text + " TakeOverFrom consents to taking it from " + owner + "."},
		{Text: "Remove " + owner + ", and deploy its stack. Node groups, add-ons and Fargate profiles that leave with it are deleted unless retained. " +
			"TakeOverFrom means nothing now, and can go."},
	}
}

// retainStep names the stack that has to retain the cluster, if the cluster's tags show it.
func retainStep(cluster *types.Cluster) migration.Step {
	if stack, ok := cluster.Tags["aws:cloudformation:stack-name"]; ok {
		return migration.RetainStep(cluster.Tags["aws:cloudformation:logical-id"]+" in stack "+stack, "")
	}
	return migration.RetainStep("the cluster in any CloudFormation or CDK stack that has it", "If another tool manages it, stop that tool from deleting it.")
}

// liveNotes says what could still get in the way of taking the cluster over.
func liveNotes(cluster *types.Cluster, config map[string]any) (notes []string) {
	if cluster.Status != types.ClusterStatusActive {
		notes = append(notes, fmt.Sprintf("the cluster is %s, so its settings may be about to change; run this again once it is ACTIVE", cluster.Status))
	}
	managed, problems := spec.DecodeCluster(map[string]any{"Config": config})
	for _, problem := range problems {
		notes = append(notes, "this release does not know all of the cluster's settings: "+problem.Error())
	}
	if refusal := validation.TagRoom(len(managed.Config.Tags) + validation.ProviderTags); refusal != nil {
		notes = append(notes, "the last step would be refused: "+refusal.Error())
	}
	return notes
}
