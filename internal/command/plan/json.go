package plan

import (
	"io"
	"slices"

	"github.com/ekscfn/ekscfn/internal/command/cli"
	"github.com/ekscfn/ekscfn/internal/predict"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/refusal"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// The types here are the format of plan --json, which docs/plan.md describes.

type jsonPlan struct {
	FormatVersion    int            `json:"formatVersion"`
	Resources        []jsonResource `json:"resources"`
	AssumedUnchanged []string       `json:"assumedUnchanged"`
	Notes            []string       `json:"notes"`
	FailedOn         []string       `json:"failedOn"`
	MayFailOn        []string       `json:"mayFailOn,omitempty"`
	Unchanged        int            `json:"unchangedDependents,omitempty"`
	ExitStatus       cli.Status     `json:"exitStatus"`
}

type jsonResource struct {
	Stack            string             `json:"stack,omitempty"`
	LogicalID        string             `json:"logicalId"`
	Type             string             `json:"type"`
	Kind             spec.Kind          `json:"kind"`
	Provider         project.Provider   `json:"provider,omitempty"`
	Name             string             `json:"name,omitempty"`
	Action           plan.Action        `json:"action"`
	Steps            []jsonStep         `json:"steps"`
	Settings         []predict.Change   `json:"settings,omitempty"`
	Causes           []predict.Change   `json:"causes,omitempty"`
	Changes          []predict.Change   `json:"changes,omitempty"`
	Risks            []predict.Risk     `json:"risks,omitempty"`
	PossibleRisks    []predict.Risk     `json:"possibleRisks,omitempty"`
	LosesCluster     bool               `json:"losesCluster,omitempty"`
	MayLoseCluster   bool               `json:"mayLoseCluster,omitempty"`
	Problems         []template.Problem `json:"problems,omitempty"`
	Refusals         []jsonRefusal      `json:"refusals,omitempty"`
	Unresolved       []predict.Change   `json:"unresolved,omitempty"`
	Drift            []predict.Change   `json:"drift,omitempty"`
	Missing          bool               `json:"missing,omitempty"`
	Warnings         []string           `json:"warnings,omitempty"`
	Notes            []string           `json:"notes,omitempty"`
	EstimatedSeconds float64            `json:"estimatedSeconds"`
	TimeoutSeconds   float64            `json:"timeoutSeconds"`
}

type jsonStep struct {
	Name             string           `json:"name"`
	Changes          []predict.Change `json:"changes"`
	OneWay           bool             `json:"oneWay"`
	WidensAccess     bool             `json:"widensAccess"`
	NarrowsAccess    bool             `json:"narrowsAccess"`
	DestroysNodes    bool             `json:"destroysNodes"`
	LiftsProtection  bool             `json:"liftsProtection"`
	LowersVersion    bool             `json:"lowersVersion"`
	EstimatedSeconds float64          `json:"estimatedSeconds"`
}

type jsonRefusal struct {
	Code   refusal.Code `json:"code"`
	Path   string       `json:"path"`
	Reason string       `json:"reason"`
	Advice string       `json:"advice"`
}

func printJSON(w io.Writer, r report) error {
	out := jsonPlan{cli.FormatVersion, []jsonResource{}, cli.OrEmpty(r.Assumed), cli.OrEmpty(r.Notes), cli.OrEmpty(r.failedOn), r.mayFailOn, r.Unchanged, r.status}
	for _, resource := range r.Resources {
		out.Resources = append(out.Resources, resourceAsJSON(resource))
	}
	return cli.PrintJSON(w, out)
}

func resourceAsJSON(r predict.Resource) jsonResource {
	out := jsonResource{
		Stack: r.Stack, LogicalID: r.LogicalID, Type: r.Type, Kind: r.Kind, Provider: r.Provider, Name: r.Name, Action: r.Action,
		Steps: []jsonStep{}, Settings: r.Settings, Causes: r.Causes, Problems: r.Problems, Unresolved: r.Unresolved,
		Changes: r.Changes, Risks: r.Risks, PossibleRisks: r.PossibleRisks, LosesCluster: r.Verdict() == predict.LosesCluster, MayLoseCluster: r.MayLoseCluster,
		Drift: r.Drift, Missing: r.IsMissing, Warnings: r.Warnings, Notes: r.Notes,
		EstimatedSeconds: r.Duration.Seconds(), TimeoutSeconds: r.Timeout.Seconds(),
	}
	for _, s := range r.Steps {
		has := func(risk predict.Risk) bool { return slices.Contains(s.Risks, risk) }
		out.Steps = append(out.Steps, jsonStep{
			Name: s.Name, Changes: s.Changes, EstimatedSeconds: s.Duration.Seconds(),
			OneWay: has(predict.OneWay), WidensAccess: has(predict.WidensAccess), NarrowsAccess: has(predict.NarrowsAccess), DestroysNodes: has(predict.DestroysNodes),
			LiftsProtection: has(predict.LiftsProtection), LowersVersion: has(predict.LowersVersion),
		})
	}
	for _, refused := range r.Refusals {
		out.Refusals = append(out.Refusals, jsonRefusal{refused.Code, refused.Path(), refused.Reason(), refused.Advice()})
	}
	return out
}
