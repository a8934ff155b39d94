package template

import (
	"github.com/ekscfn/ekscfn/internal/native/schema"
)

// idAttributes names the attribute that is the same as a resource's Ref.
var idAttributes = map[string]string{
	"AWS::EC2::SecurityGroup": "GroupId",
	"AWS::EC2::Subnet":        "SubnetId",
	"AWS::EC2::VPC":           "VpcId",
	"AWS::KMS::Key":           "KeyId",
}

// Identity returns a text that changes when the resource is sure to be replaced.
func (r *Resource) Identity() string {
	t, _ := schema.Of(r.Type)
	createOnly := &Value{Kind: List}
	for _, path := range t.CreateOnly {
		createOnly.Items = append(createOnly.Items, r.Properties.Find(path))
	}
	return createOnly.Fingerprint()
}
