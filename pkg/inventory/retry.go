package inventory

import (
	"context"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"

	"github.com/ekscfn/ekscfn/pkg/eksclient"
)

const (
	throttledAttempts = 15
	// longestPause is an average, so a call that stays throttled fails after about 12 s.
	longestPause = time.Second
)

// OutlastThrottling returns a retryer that keeps trying a throttled call, within its
// context's deadline. For other errors it does what the given one does.
//
// A poll keeps nothing for the next, so a cluster with more children than EKS will
// describe in one burst can only be read if each call waits its turn.
func OutlastThrottling(usual aws.Retryer) aws.Retryer { return throttlingRetryer{usual} }

func outlastThrottling(options *eks.Options) { options.Retryer = OutlastThrottling(options.Retryer) }

type throttlingRetryer struct{ aws.Retryer }

func isThrottling(err error) bool { return eksclient.AsksToTryLater(err) && eksclient.HadNoEffect(err) }

func (throttlingRetryer) MaxAttempts() int { return throttledAttempts }

func (r throttlingRetryer) IsErrorRetryable(err error) bool {
	return isThrottling(err) || r.Retryer.IsErrorRetryable(err)
}

// GetRetryToken lifts the SDK's quota of retries, which one large cluster would use up.
func (throttlingRetryer) GetRetryToken(context.Context, error) (func(error) error, error) {
	return func(error) error { return nil }, nil
}

func (r throttlingRetryer) RetryDelay(attempt int, cause error) (time.Duration, error) {
	pause, err := r.Retryer.RetryDelay(attempt, cause)
	switch {
	case isThrottling(cause):
		// Without jitter, a call that comes just after another would lose to it every time.
		pause = min(pause*time.Duration(attempt), longestPause)
		return pause/2 + rand.N(pause+1), err //nolint:gosec // Jitter is no secret.
	case attempt >= r.Retryer.MaxAttempts():
		return 0, cause
	}
	return pause, err
}

// Turns counts the calls that have got through a rate limit which they share.
type Turns struct{ taken atomic.Int64 }

// Take makes a call, and starts it over if it lost all its attempts to the other calls.
func (t *Turns) Take(call func() error) {
	for before := t.taken.Load(); isThrottling(call()); before = t.taken.Load() {
		if t.taken.Load() == before {
			return
		}
	}
	t.taken.Add(1)
}
