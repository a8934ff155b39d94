package deployed

import (
	"context"
	"encoding/json"
	"maps"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks"

	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/handler"
	"github.com/ekscfn/ekscfn/pkg/lifecycle"
	"github.com/ekscfn/ekscfn/pkg/spec"
	"github.com/ekscfn/ekscfn/pkg/state"
	"github.com/ekscfn/ekscfn/pkg/validation"
)

// Preview gives an event to the provider's own code, which reads the account and
// changes nothing. isOldExact says that the event's old properties hold no stand-in.
func (s *Snapshot) Preview(event cfn.Event, isOldExact bool, now func() time.Time) (action lifecycle.Action, isRead bool) {
	question, _ := json.Marshal(event) // Its properties are maps, lists and strings.
	return ask(s, string(question), func(ctx context.Context) (lifecycle.Action, error) {
		account := callersAccount{AWS: eksclient.New(*s.config), hidesRecord: !isOldExact}
		return handler.New(account, handler.Options{Now: now}).Preview(ctx, event)
	})
}

// callersAccount is AWS as the user of plan sees it, whatever role a resource names.
type callersAccount struct {
	eksclient.AWS
	// hidesRecord is set if the deployed Config has unknown values. The tags record
	// a digest of the real ones, so the provider would take that Config for never applied.
	hidesRecord bool
}

func (a callersAccount) EKS(eksclient.Role) eksclient.EKS {
	client := a.AWS.EKS(eksclient.Role{})
	if a.hidesRecord {
		return withoutRecord{client}
	}
	return client
}

// withoutRecord shows clusters and profiles without the record of their last request.
type withoutRecord struct{ eksclient.EKS }

func (w withoutRecord) DescribeCluster(ctx context.Context, in *eks.DescribeClusterInput, options ...func(*eks.Options)) (*eks.DescribeClusterOutput, error) {
	reply, err := w.EKS.DescribeCluster(ctx, in, options...)
	maps.DeleteFunc(spec.OrZero(spec.OrZero(reply).Cluster).Tags, isRecordTag)
	return reply, err
}

func (w withoutRecord) DescribeFargateProfile(
	ctx context.Context, in *eks.DescribeFargateProfileInput, options ...func(*eks.Options),
) (*eks.DescribeFargateProfileOutput, error) {
	reply, err := w.EKS.DescribeFargateProfile(ctx, in, options...)
	maps.DeleteFunc(spec.OrZero(spec.OrZero(reply).FargateProfile).Tags, isRecordTag)
	return reply, err
}

func isRecordTag(key, _ string) bool {
	return validation.IsReservedTag(key) && key != state.OwnerTag
}
