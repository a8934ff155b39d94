// Package deployed makes every AWS read of ekscfn plan, and changes nothing.
//
// A plan is computed from a [Snapshot], which answers from memory. It notes the
// questions that it cannot answer yet, and [Snapshot.ReadMore] reads those. The
// plan is then computed again, until it has no new question.
package deployed

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"golang.org/x/sync/errgroup"

	"github.com/ekscfn/ekscfn/internal/changeset"
)

// ConcurrentReads is how many stacks, or clusters of one stack, are read at once.
const ConcurrentReads = 10

// Snapshot is a root stack with what has been read of its account. One that has
// only a Stack is offline, and answers no question. It is not safe for concurrent use.
type Snapshot struct {
	changeset.Stack
	// Status is zero if the stack does not exist.
	Status Status
	// isExpress is set if the last deploy ran in express mode.
	isExpress bool

	config  *aws.Config
	answers map[string]*any
	unread  []func(context.Context) error
}

// IsOnline reports whether the snapshot can read the account.
func (s *Snapshot) IsOnline() bool {
	return s.config != nil
}

// ask returns the answer to a question if it has been read, and otherwise notes how to read it.
func ask[T any](s *Snapshot, question string, read func(context.Context) (T, error)) (answer T, isRead bool) {
	if !s.IsOnline() {
		return answer, false
	}
	if s.answers[question] == nil {
		slot := new(any)
		s.answers[question] = slot
		s.unread = append(s.unread, func(ctx context.Context) (err error) {
			*slot, err = read(ctx)
			return err
		})
	}
	answer, isRead = (*s.answers[question]).(T)
	return answer, isRead
}

// HasQuestions reports whether something was asked that has not been read.
func (s *Snapshot) HasQuestions() bool {
	return len(s.unread) > 0
}

// ReadMore answers the open questions, all at once.
func (s *Snapshot) ReadMore(ctx context.Context) error {
	var group errgroup.Group
	group.SetLimit(ConcurrentReads)
	for _, read := range s.unread {
		group.Go(func() error { return read(ctx) })
	}
	s.unread = nil
	return group.Wait()
}
