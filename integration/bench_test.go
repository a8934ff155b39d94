//go:build integration

package integration

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/integration/provider"
	"github.com/ekscfn/ekscfn/pkg/cfn"
)

// maxExtraTime is the most that is added to each of EKS's durations. The simulator's
// own are fixed, so each would always end at the same point between two polls.
const maxExtraTime = 30 * time.Second

// BenchmarkWaiting reports what the provider adds to EKS's own time, in simulated time: from the
// end of each piece of EKS's work until the next step starts or CloudFormation has its response.
func BenchmarkWaiting(b *testing.B) {
	p, err := provider.Start(b.Context(), root, nil)
	require.NoError(b, err)
	defer p.Stop()

	random := rand.New(rand.NewPCG(1, 1))
	var total, longest time.Duration
	for b.Loop() {
		for _, name := range []string{"create", "update", "delete"} {
			earlier := len(p.EKS.History())
			event := shippedEvent(b, name)
			event.RequestID, event.ResponseURL = fmt.Sprint(name, earlier), p.Cloud.ResponseURL()
			result, err := p.Send(b.Context(), event)
			require.NoError(b, err)
			require.Equal(b, cfn.Success, result.Status, result.Reason)

			next := p.EKS.Now()
			for _, work := range slices.Backward(p.EKS.History()[earlier:]) {
				wait := next.Sub(work.Finished)
				total, longest, next = total+wait, max(longest, wait), work.Started
				p.EKS.SetDuration(work.Kind, work.Finished.Sub(work.Started)+time.Duration(random.Int64N(int64(maxExtraTime))))
			}
		}
	}
	b.ReportMetric(float64(total)/float64(len(p.EKS.History())), "ns/op")
	b.ReportMetric(float64(longest.Milliseconds()), "ms-longest")
}
