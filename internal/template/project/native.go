package project

import (
	"strings"

	"github.com/ekscfn/ekscfn/internal/template"
)

// NativeOnly lists the properties of AWS::EKS::Cluster that Config has no place for, apart from Force.
var NativeOnly = []string{"RollbackConfig", "CertificateAuthority", "ActiveCertificateAuthorityId", "KubernetesNetworkConfig.ServiceIpv6Cidr"}

// AsConfig returns the properties of an AWS::EKS::Cluster in the shape of a Custom::EKSCluster's.
func AsConfig(properties *template.Value) *template.Value {
	config := without(properties, "Force")
	for _, path := range NativeOnly {
		config = without(config, path)
	}
	return &template.Value{Kind: template.Map, Fields: []template.Field{{Key: "Config", Value: config}}}
}

// without returns a copy of a value that lacks the field at a dotted path.
func without(v *template.Value, path string) *template.Value {
	key, rest, isNested := strings.Cut(path, ".")
	copied := *v
	copied.Fields = nil
	for _, f := range v.Fields {
		if f.Key == key && isNested {
			f.Value = without(f.Value, rest)
		}
		if f.Key != key || isNested {
			copied.Fields = append(copied.Fields, f)
		}
	}
	return &copied
}
