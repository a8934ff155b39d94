package predict

import (
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/plan"
)

// nativeType is AWS::EKS::Cluster. CloudFormation counts stating a default as a change.
type nativeType struct{ byTemplates }

func (nativeType) properties(stated *template.Value) *template.Value {
	return project.AsConfig(stated)
}

func (nativeType) update(c *resourceChange) plan.Action {
	return c.updateByTemplates(c.settings(project.NativeCreateOnly...))
}
