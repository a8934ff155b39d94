package lint

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ekscfn/ekscfn/pkg/preflight"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// misspeltChecks warns of each single word in SkipChecks that names no check. It
// could be the name of an insight, but those that EKS has today are phrases.
func misspeltChecks(changes spec.VersionChanges) field.ErrorList {
	var warnings field.ErrorList
	for i, name := range changes.SkipChecks {
		if name == "" || strings.Contains(name, " ") || slices.Contains(preflight.Names(), strings.ToLower(name)) {
			continue
		}
		detail := fmt.Sprintf("%q is not a check, so it is taken for an insight's name; did you mean %q?", name, spec.Nearest(name, preflight.Names()))
		warnings = append(warnings, field.Invalid(field.NewPath("VersionChanges", "SkipChecks").Index(i), name, detail))
	}
	return warnings
}

var ownerForm = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]*/[A-Za-z0-9]+$`)

// idleTakeOver warns of a TakeOverFrom that can consent to nothing.
func (p *properties) idleTakeOver() field.ErrorList {
	var detail string
	owner := strings.TrimSpace(p.common().TakeOverFrom)
	switch {
	case owner == "":
		return nil
	case !ownerForm.MatchString(owner):
		detail = fmt.Sprintf("%q is not a stack's name and a logical ID, such as platform/Cluster; ekscfn status shows the owner", owner)
	case p.cluster != nil && p.cluster.Config.Name == nil && !p.locations.isUnknown("Config."+spec.Name):
		detail = "has no effect without Config.name, which says what to take over"
	default:
		return nil
	}
	return field.ErrorList{field.Invalid(field.NewPath("TakeOverFrom"), owner, detail)}
}
