package simulator

import (
	"cmp"
	"maps"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
)

// Addon is a managed add-on that is installed on a cluster.
type Addon struct {
	Name string
	// Version defaults to EKS's default for the cluster's version.
	Version string
	// Status defaults to ACTIVE.
	Status                  types.AddonStatus
	Issues                  []types.AddonIssue
	ConfigurationValues     string
	ServiceAccountRoleARN   string
	PodIdentityAssociations []string
	// Edited says that someone has changed its fields inside the cluster. An update
	// keeps the edits with PRESERVE, loses them with OVERWRITE, and otherwise fails.
	Edited bool
}

// PutAddon installs an add-on at once, or replaces the one of its name.
func (s *Simulator) PutAddon(clusterName string, addon Addon) error {
	return s.changeCluster(clusterName, func(c *cluster) *Error {
		addon.Version = cmp.Or(addon.Version, s.defaultAddonVersion(addon.Name, *c.state.Version))
		addon.Status = cmp.Or(addon.Status, types.AddonStatusActive)
		if addon.Version == "" {
			return invalidParameter("Addon %s has no default version for Kubernetes %s", addon.Name, *c.state.Version)
		}
		c.addons[addon.Name] = &addon
		return nil
	})
}

// RemoveAddon uninstalls an add-on at once, and EKS forgets its updates.
func (s *Simulator) RemoveAddon(clusterName, name string) error {
	return s.changeCluster(clusterName, func(c *cluster) *Error {
		_, err := c.findAddon(name)
		delete(c.addons, name)
		maps.DeleteFunc(c.updates, func(_ string, u *update) bool { return u.Kind == AddonUpdate && u.Child == name })
		return err
	})
}

// Addons returns a cluster's add-ons, by name.
func (s *Simulator) Addons(clusterName string) map[string]Addon {
	defer s.lock()()
	addons := map[string]Addon{}
	for name, addon := range orZero(s.clusters[clusterName]).addons {
		addons[name] = *addon
	}
	return addons
}

func (c *cluster) findAddon(name string) (*Addon, *Error) {
	if addon, ok := c.addons[name]; ok {
		return addon, nil
	}
	return nil, ResourceNotFound.errorf("No addon: %s found in cluster: %s", name, c.name())
}

func (s *Simulator) listAddons(r *request, c *cluster) (reply, *Error) {
	names, next := page(s, r, c.addons)
	return &eks.ListAddonsOutput{Addons: names, NextToken: next}, nil
}

func (s *Simulator) describeAddon(r *request, c *cluster) (reply, *Error) {
	addon, err := c.findAddon(r.child())
	if err != nil {
		return nil, err
	}
	return &eks.DescribeAddonOutput{Addon: s.describedAddon(c, addon)}, nil
}

// createAddon installs an add-on that is active at once.
func (s *Simulator) createAddon(r *request, c *cluster) (reply, *Error) {
	in, err := decode[eks.CreateAddonInput](r)
	if err := cmp.Or(err, c.checkIdle("create an add-on")); err != nil {
		return nil, err
	}
	name := aws.ToString(in.AddonName)
	addon := &Addon{
		Name:                    name,
		Version:                 cmp.Or(aws.ToString(in.AddonVersion), s.defaultAddonVersion(name, *c.state.Version)),
		Status:                  types.AddonStatusActive,
		ConfigurationValues:     aws.ToString(in.ConfigurationValues),
		ServiceAccountRoleARN:   aws.ToString(in.ServiceAccountRoleArn),
		PodIdentityAssociations: s.associationARNs(c, in.PodIdentityAssociations),
	}
	if _, taken := c.addons[name]; taken {
		return nil, inUse("Addon already exists.")
	}
	if err := s.checkAddonOffered(c, name, addon.Version); err != nil {
		return nil, err
	}
	c.addons[name] = addon
	return &eks.CreateAddonOutput{Addon: s.describedAddon(c, addon)}, nil
}

func (s *Simulator) associationARNs(c *cluster, associations []types.AddonPodIdentityAssociations) (arns []string) {
	for _, association := range associations {
		arns = append(arns, s.childARN("podidentityassociation", c.name(), aws.ToString(association.ServiceAccount)))
	}
	return arns
}

func (s *Simulator) describedAddon(c *cluster, addon *Addon) *types.Addon {
	return &types.Addon{
		AddonArn:                new(s.childARN("addon", c.name(), addon.Name)),
		AddonName:               &addon.Name,
		AddonVersion:            &addon.Version,
		ClusterName:             c.state.Name,
		Status:                  addon.Status,
		Health:                  &types.AddonHealth{Issues: addon.Issues},
		ConfigurationValues:     nilIfEmpty(addon.ConfigurationValues),
		ServiceAccountRoleArn:   nilIfEmpty(addon.ServiceAccountRoleARN),
		PodIdentityAssociations: addon.PodIdentityAssociations,
	}
}

func nilIfEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
