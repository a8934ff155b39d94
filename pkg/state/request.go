package state

import (
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// Version is the version of the format that this release writes.
const Version = 3

// Kind is what a request set out to do.
type Kind string

// The kinds of request.
const (
	Create   Kind = "create"
	Attach   Kind = "attach"
	Update   Kind = "update"
	Replace  Kind = "replace"
	Rollback Kind = "rollback"
	// Refused is a deploy that changed nothing. It is recorded since, without a
	// rollback, the next deploy may arrive with its properties as the old ones.
	Refused Kind = "refused"
)

// Request is what onEvent concluded about a request. It does not change while the request runs.
type Request struct {
	// Version is that of the format that it was read from.
	Version int
	ID      string
	// Writer stands for the owner that it came from, who need not own the resource.
	Writer    string
	Kind      Kind
	StartedAt time.Time
	// From and To are the fingerprints of what its old and new properties mean. Two deploys can
	// mean the same, so FromAsSent and ToAsSent are those of the properties as they were sent.
	From, To, FromAsSent, ToAsSent string
	// Earlier holds the starts of the IDs of the last few requests, the latest first.
	Earlier []string
	// ReadOnly is set if the request has nothing to change or to record, so no tag ever holds it.
	ReadOnly bool
	// MayBeRollback is set on an Update that went ahead as a deploy without being sure of that.
	MayBeRollback bool
	// OnlyRecorded is set if the request changes what Found covers, and nothing else in which its templates differ.
	OnlyRecorded bool

	// Adopted is set if the request took the resource from PreviousOwner, who may be nobody.
	Adopted       bool
	PreviousOwner Owner
	// Successor names the resource that a replacement makes, as CLUSTER or CLUSTER/PROFILE, and
	// SuccessorBy is the ID of that request. A later request takes both over, to clean up.
	Successor, SuccessorBy string

	// Steps are the kinds of the EKS updates that it planned, in order.
	Steps       []string
	MovesAddons bool
	Found       plan.Found
}

const (
	maxEarlier    = 4
	earlierLength = 6
)

// After returns the request as the one that follows another.
func (r Request) After(previous Request) Request {
	r.Earlier = previous.Earlier
	if previous.ID != "" && previous.ID != r.ID {
		r.Earlier = append([]string{previous.ID[:min(len(previous.ID), earlierLength)]}, previous.Earlier...)
	}
	r.Earlier = r.Earlier[:min(len(r.Earlier), maxEarlier)]
	return r
}

// Follows reports whether the request with this ID was in charge before r.
func (r Request) Follows(id string) bool {
	return slices.ContainsFunc(r.Earlier, func(start string) bool { return start != "" && strings.HasPrefix(id, start) })
}

// ChangedNoSetting reports whether it is a deploy whose two templates mean the same. The
// next such deploy has to record itself, or its rollback could take this record for its deploy's.
func (r Request) ChangedNoSetting() bool {
	return r.Kind == Update && r.From == r.To
}

// fields lists the request's stored form.
func (r *Request) fields() []field {
	return []field{
		{"v", &r.Version}, {"id", &r.ID}, {"kind", (*string)(&r.Kind)}, {"at", &r.StartedAt}, {"from", &r.From}, {"to", &r.To},
		{"of", &r.Writer}, {"old", &r.FromAsSent}, {"new", &r.ToAsSent}, {"doubt", &r.MayBeRollback}, {"only", &r.OnlyRecorded},
		{"earlier", &r.Earlier}, {"readonly", &r.ReadOnly}, {"adopted", &r.Adopted}, {"was", (*string)(&r.PreviousOwner)},
		{"next", &r.Successor}, {"by", &r.SuccessorBy}, {"steps", (*steps)(&r.Steps)}, {"addons", &r.MovesAddons},
		{"all", &r.Found.AllButDrift}, {"found", (*checksums)(&r.Found.Checksums)}, {"drift", &r.Found.Drift},
	}
}

// String returns the request in today's stored form.
func (r Request) String() string {
	r.Version = Version
	return format(r.fields()...)
}

// ParseRequest undoes String. It returns the zero Request for an empty text.
func ParseRequest(text string) (r Request) {
	parse(text, r.fields()...)
	return r
}

// formatDrift shortens the paths of settings, which would fill a tag by themselves.
func formatDrift(drift spec.Settings) string {
	if len(drift) == 0 {
		return ""
	}
	short := map[string]string{}
	for path, value := range drift {
		if !spec.Within(path, spec.Tags) {
			path = shortPath(path)
		}
		short[path] = value
	}
	text, _ := json.Marshal(short) // Strings always marshal.
	return base64.RawURLEncoding.EncodeToString(text)
}

func parseDrift(text string) spec.Settings {
	drift := decodeSettings(base64.RawURLEncoding, text)
	if drift == nil {
		return nil
	}
	for _, path := range spec.Paths() {
		if value, drifted := drift[shortPath(path)]; drifted {
			delete(drift, shortPath(path))
			drift[path] = value
		}
	}
	return drift
}

func shortPath(path string) string {
	return digest(4, path)
}

// decodeSettings reads a JSON object in base64. It returns nil for anything else.
func decodeSettings(encoding *base64.Encoding, text string) (settings spec.Settings) {
	if data, err := encoding.DecodeString(text); err != nil || json.Unmarshal(data, &settings) != nil {
		return nil
	}
	return settings
}
