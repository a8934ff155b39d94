package status

import (
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ekscfn/ekscfn/internal/command/cli"
	"github.com/ekscfn/ekscfn/pkg/cfn"
)

// report is what the command prints. Its JSON form is documented in docs/status.md.
type report struct {
	FormatVersion int                 `json:"formatVersion"`
	Time          time.Time           `json:"time"`
	Region        string              `json:"region"`
	Name          string              `json:"name"`
	ARN           string              `json:"arn"`
	Status        types.ClusterStatus `json:"status"`
	Version       string              `json:"version"`
	Support       *support            `json:"support,omitempty"`
	Owner         *owner              `json:"owner,omitempty"`
	Deploy        *deploy             `json:"deploy,omitempty"`
	Failure       *failure            `json:"failure,omitempty"`
	// BlocksDeletion is set if the stack could not delete something.
	BlocksDeletion []string `json:"blocksDeletion,omitempty"`
	// Updates are the running and failed ones that are not a step of the deploy.
	Updates     []update     `json:"updates"`
	NextVersion *nextVersion `json:"nextVersion,omitempty"`
	Notes       []string     `json:"notes"`

	// omitsFailure leaves it out of the text, which gives it once for all clusters of a stack.
	omitsFailure bool
}

type support struct {
	Status        types.VersionStatus `json:"status"`
	EndOfStandard string              `json:"endOfStandard,omitempty"`
	EndOfExtended string              `json:"endOfExtended,omitempty"`
	// UpgradePolicy says at the end of which of the two EKS upgrades the cluster itself.
	UpgradePolicy types.SupportType `json:"upgradePolicy,omitempty"`
}

// endingSoon is how near the end of its support a version has to be for --fail-on support-ending.
const endingSoon = 90

// end returns the date on which the present kind of support ends.
func (s support) end() string {
	if s.Status == types.VersionStatusStandardSupport {
		return s.EndOfStandard
	}
	return s.EndOfExtended
}

func (s support) daysLeft(now time.Time) (days int, isSoon bool) {
	const day = 24 * time.Hour
	end, err := time.Parse(time.DateOnly, s.end())
	days = max(int(end.Sub(now.Truncate(day))/day), 0)
	return days, err == nil && days <= endingSoon
}

// deleted is the status in the last report of a cluster that went away while it was watched.
const deleted types.ClusterStatus = "DELETED"

// newReport is pure, so that every state of a deploy can be tested with a table.
func newReport(o observation, now time.Time) report {
	r := report{
		FormatVersion: cli.FormatVersion,
		Time:          now.UTC().Truncate(time.Second),
		Name:          aws.ToString(o.cluster.Name),
		ARN:           aws.ToString(o.cluster.Arn),
		Status:        o.cluster.Status,
		Version:       aws.ToString(o.cluster.Version),
		Owner:         o.owner,
		Region:        o.region,
		Failure:       o.failure,
		Deploy:        deployOf(o, now),
		Notes:         cli.OrEmpty(o.notes),
	}
	if r.Deploy != nil && o.failure.supersedes(r.Deploy.StartedAt) {
		r.Deploy = nil
	}
	r.Updates = cli.OrEmpty(slices.DeleteFunc(runningOrFailed(o.updates, now), func(u update) bool {
		return r.Deploy.hasStep(u) || u.hasFailed() && o.failure.supersedes(u.StartedAt)
	}))
	if o.inventory != nil {
		r.Support, r.NextVersion = supportOf(o), nextVersionOf(o.cluster, *o.inventory, now)
	}
	if _, r.BlocksDeletion = o.children.Children(); o.failure.stopsDeletion() && aws.ToBool(o.cluster.DeletionProtection) {
		r.BlocksDeletion = append(r.BlocksDeletion, "deletion protection")
	}
	return r
}

// isBusy reports whether anything is running. A stack that is in progress counts,
// since it may be about to reach the cluster or to roll it back.
func (r report) isBusy() bool {
	changing := []types.ClusterStatus{types.ClusterStatusCreating, types.ClusterStatusUpdating, types.ClusterStatusDeleting}
	return slices.Contains(changing, r.Status) ||
		slices.ContainsFunc(r.Updates, update.isRunning) ||
		r.Deploy != nil && (r.Deploy.State == running || r.Deploy.hasRunningStep()) ||
		r.Owner != nil && cfn.StackStatus(r.Owner.StackStatus).InProgress()
}

func supportOf(o observation) *support {
	version, isListed := o.inventory.Version(aws.ToString(o.cluster.Version))
	if !isListed {
		return nil
	}
	s := &support{Status: version.Status, EndOfStandard: date(version.EndOfStandardSupport), EndOfExtended: date(version.EndOfExtendedSupport)}
	if policy := o.cluster.UpgradePolicy; policy != nil {
		s.UpgradePolicy = policy.SupportType
	}
	return s
}

func date(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.DateOnly)
}
