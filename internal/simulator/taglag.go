package simulator

import (
	"maps"
	"slices"
	"strings"
	"time"
)

// taggable is a cluster or a profile, with tags that reads may show late.
type taggable struct {
	Tags map[string]string
	// stale holds the tags that reads still show, oldest first.
	stale []staleTags
}

type staleTags struct {
	tags  map[string]string
	until time.Time
}

// shownTags returns the tags as a call reads them.
func (t *taggable) shownTags(now time.Time) map[string]string {
	t.stale = slices.DeleteFunc(t.stale, func(s staleTags) bool { return !now.Before(s.until) })
	if len(t.stale) > 0 {
		return t.stale[0].tags
	}
	return t.Tags
}

// keepShowing makes reads go on showing these tags for the length of the lag.
func (t *taggable) keepShowing(tags map[string]string, now time.Time, lag time.Duration) {
	if lag > 0 {
		t.stale = append(t.stale, staleTags{maps.Clone(tags), now.Add(lag)})
	}
}

func (t *taggable) removeTags(prefix string) {
	maps.DeleteFunc(t.Tags, func(key, _ string) bool { return strings.HasPrefix(key, prefix) })
	t.stale = nil
}

// DelayTags makes what TagResource and UntagResource change from now on show
// only after this long.
func (s *Simulator) DelayTags(lag time.Duration) {
	defer s.lock()()
	s.faults.tagLag = lag
}

// DelayCreationTags makes new clusters and profiles show no tags for this long.
func (s *Simulator) DelayCreationTags(lag time.Duration) {
	defer s.lock()()
	s.faults.creationTagLag = lag
}
