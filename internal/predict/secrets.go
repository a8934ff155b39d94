package predict

import (
	"slices"
	"strings"

	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// hideSecrets keeps the live value of a setting out of a plan if it came from a
// NoEcho parameter, by putting the deployed template's stand-in in its place.
// The drift has each such live value, since none equals its stand-in.
func hideSecrets(decision *plan.Plan, deployed spec.Settings, drift []plan.Change, standIns template.StandIns) {
	secrets := secretsAmong(standIns)
	hide := func(changes []plan.Change) {
		for i, c := range changes {
			if secrets.areIn(deployed[c.Path]) {
				changes[i].From = deployed[c.Path]
			}
		}
	}
	hide(decision.Causes)
	for _, step := range decision.Steps {
		hide(step.Changes)
	}

	for i, refused := range decision.Refusals {
		decision.Refusals[i] = withValues(refused, func(value string) string { return secrets.mask(value, drift) })
	}
}

// secrets are the stand-ins that depend on NoEcho parameters.
type secrets []string

func secretsAmong(standIns template.StandIns) (found secrets) {
	for standIn, v := range standIns {
		if slices.ContainsFunc(v.Symbols, func(s template.Symbol) bool { return s.Secret }) {
			found = append(found, standIn)
		}
	}
	return found
}

func (s secrets) areIn(text string) bool {
	return slices.ContainsFunc(s, func(secret string) bool { return strings.Contains(text, secret) })
}

// mask returns the deployed template's stand-in in place of a secret's live value.
func (s secrets) mask(value string, drift []plan.Change) string {
	for _, change := range drift {
		if value != "" && change.To == value && s.areIn(change.From) {
			return change.From
		}
	}
	return value
}
