package lint

import (
	"net/netip"

	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// vpcRanges returns the known IPv4 ranges of the cluster's VPC. If its subnets do
// not lead to a VPC of the template, it returns the ranges of all of them.
func (p *properties) vpcRanges(stack *template.Stack) []netip.Prefix {
	config := p.cluster.Config
	if config.RemoteNetworkConfig == nil && spec.OrZero(config.KubernetesNetworkConfig).ServiceIpv4Cidr == nil {
		return nil // There is nothing to compare them with.
	}
	var clusterVPC *template.Value
	for _, subnet := range referredTo(stack, p.locations.nearest("Config."+spec.SubnetIDs).value, func(t string) bool { return t == "AWS::EC2::Subnet" }) {
		clusterVPC = subnet.Properties.Get("VpcId")
	}

	var ranges []netip.Prefix
	for _, d := range stack.Declarations() {
		if d.Type != "AWS::EC2::VPC" && d.Type != "AWS::EC2::VPCCidrBlock" {
			continue
		}
		r, vpc := stack.Resource(d.LogicalID), stack.Attribute(d.LogicalID, "")
		if d.Type == "AWS::EC2::VPCCidrBlock" {
			vpc = r.Properties.Get("VpcId")
		}
		prefix, err := netip.ParsePrefix(r.Properties.Get("CidrBlock").Text)
		if err == nil && !r.Exists.Is("false") && (clusterVPC == nil || template.Same(clusterVPC, vpc)) {
			ranges = append(ranges, prefix)
		}
	}
	return ranges
}
