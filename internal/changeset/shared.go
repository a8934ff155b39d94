package changeset

import (
	"cmp"
	"reflect"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/ekscfn/ekscfn/internal/template/project"
)

// Shared holds what the stacks of one project tell each other, such as their exports
// and their clusters' versions. Those facts are small, so that the templates need not
// be in memory together. The zero value is ready, and safe for concurrent use.
//
// A stack may look for a fact before it is told, even one of its own. Its [View] then
// goes stale, and it has to be planned again.
type Shared struct {
	mu    sync.Mutex
	facts map[string][]fact
}

type fact struct {
	teller *View
	// account and region say where the fact holds. They are empty for anywhere.
	account, region string
	content         any
}

// View is one root stack's access to the shared facts. It is not safe for concurrent use.
type View struct {
	shared *Shared
	// order keeps the facts of several stacks in the same order from run to run.
	order           int
	account, region string
	seen            map[string][]fact
	told, telling   map[string][]fact
}

// View returns the view of the stack at a place in the order of deployment.
func (s *Shared) View(order int) *View {
	return &View{shared: s, order: order}
}

// begin starts a plan of the stack, which has these pseudo parameters.
func (v *View) begin(pseudo map[string]string) {
	v.account, v.region = pseudo["AWS::AccountId"], pseudo["AWS::Region"]
	v.seen, v.telling = map[string][]fact{}, map[string][]fact{}
}

// Tell records a fact for the stacks of the same account and Region. They see it after [View.Publish].
func (v *View) Tell(key string, content any) {
	v.telling[key] = append(v.telling[key], fact{v, v.account, v.region, content})
}

func (v *View) tellEverywhere(key string, content any) {
	v.telling[key] = append(v.telling[key], fact{teller: v, content: content})
}

// Publish puts the facts that this plan has told in the place of those of the stack's last plan.
func (v *View) Publish() {
	s := v.shared
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.facts == nil {
		s.facts = map[string][]fact{}
	}
	for key := range sets.KeySet(v.told).Union(sets.KeySet(v.telling)) {
		others := slices.DeleteFunc(s.facts[key], func(f fact) bool { return f.teller == v })
		s.facts[key] = append(others, v.telling[key]...)
		slices.SortStableFunc(s.facts[key], func(a, b fact) int { return cmp.Compare(a.teller.order, b.teller.order) })
	}
	v.told = v.telling
}

// Find returns the facts under a key, which are all of one type. It gives one plan the same answer each time.
func Find[T any](v *View, key string) (contents []T) {
	if _, isSeen := v.seen[key]; !isSeen {
		v.seen[key] = v.current(key)
	}
	for _, f := range v.seen[key] {
		contents = append(contents, f.content.(T))
	}
	return contents
}

func (v *View) current(key string) []fact {
	v.shared.mu.Lock()
	defer v.shared.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(v.shared.facts[key]), func(f fact) bool {
		return !project.MayBeSame(f.account, v.account) || !project.MayBeSame(f.region, v.region)
	})
}

// IsStale reports whether a fact that the last plan looked for has changed since.
func (v *View) IsStale() bool {
	for key, seen := range v.seen {
		if !slices.EqualFunc(seen, v.current(key), func(a, b fact) bool { return reflect.DeepEqual(a.content, b.content) }) {
			return true
		}
	}
	return false
}
