package predict

import (
	"github.com/ekscfn/ekscfn/internal/deployed"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// decoded is one side's properties. It is zero for the side that lacks the resource.
type decoded struct {
	// properties are as CloudFormation sends them.
	properties map[string]any
	cluster    *spec.Cluster
	profile    *spec.Profile
}

// decode reads properties as far as they can be read.
func decode(kind spec.Kind, properties *template.Value, standIns template.StandIns) (d decoded) {
	d.properties = properties.Request(standIns)
	if kind == spec.KindProfile {
		d.profile, _ = spec.DecodeProfile(d.properties)
	} else {
		d.cluster, _ = spec.DecodeCluster(d.properties)
	}
	return d
}

func (d decoded) exists() bool {
	return d.cluster != nil || d.profile != nil
}

func (d decoded) common() *spec.Common {
	if d.profile != nil {
		return &d.profile.Common
	}
	return &d.cluster.Common
}

func (d decoded) settings() spec.Settings {
	if d.profile != nil {
		return spec.Flatten(&d.profile.Config)
	}
	return spec.Flatten(&d.cluster.Config)
}

// drift lists where a live resource has left these properties.
func (d decoded) drift(live deployed.Live) []plan.Change {
	if d.profile != nil {
		return plan.ProfileDrift(d.profile, live.Profile)
	}
	return plan.Drift(d.cluster, live.Cluster)
}
