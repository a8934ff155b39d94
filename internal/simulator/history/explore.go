package history

import (
	"context"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/ekscfn/ekscfn/internal/simulator/history/oracle"
)

// Explorer plays every history of a family: two deploys, or a deploy and the
// deletion of the stack, each with every ending and with at most one fault between
// them. After two deploys it deletes the stack too, to see what is left, both at once and after a harmless deploy.
//
// Histories that reach the same state have the same futures, so only the first is continued.
type Explorer struct {
	NewProvider NewProvider
	// OneIn, if above 1, plays only about one in so many of the faults and of the
	// continuations. They are the same ones every time.
	OneIn int
	// FaultsOneIn, if above 1, thins out the faults further.
	FaultsOneIn int
	// Harmless are deploys that change nothing and are rolled back. Each follows every
	// single deploy without a fault, and about one of them follows each other history.
	Harmless []Step
	// MaxFailures, if set, ends the search once so many histories have failed.
	MaxFailures int
	// Only, if set, names the one history to play. Its transcript then has every AWS call.
	Only string
}

// Report is what came of a family's histories.
type Report struct {
	Played int
	// Failures holds the histories that broke a rule. They are not continued.
	Failures []Failure
	// Exceptions counts the histories in which each exception waived a rule.
	Exceptions map[oracle.Exception]int
	// Transcript is that of the history that Only names.
	Transcript string
}

// Failure is a history that broke a rule.
type Failure struct {
	History    string
	Violations []oracle.Violation
	Transcript string
}

// Explore plays the family's histories.
func (e Explorer) Explore(ctx context.Context, family *Family) Report {
	s := &search{Explorer: e, report: Report{Exceptions: map[oracle.Exception]int{}}, seen: map[state]bool{}, worksAfter: map[[2]*Template]bool{}}
	// Histories without a fault come first, so that they stand for the states that they reach.
	first := s.continuations(ctx, History{Family: family})
	var second []played
	for _, p := range first {
		second = append(second, s.continueFrom(ctx, p)...)
	}
	for _, p := range second {
		s.continueFrom(ctx, p)
	}
	for _, p := range slices.Concat(first, second) {
		s.addEveryFault(ctx, p)
	}
	return s.report
}

type search struct {
	Explorer
	report Report
	// seen holds the states that histories have been continued from.
	seen map[state]bool
	// worksAfter says, for two templates, whether the second deploys after the first when nothing goes wrong.
	worksAfter map[[2]*Template]bool
}

// played is a history and what came of its last step.
type played struct {
	History
	Outcome
	state  state
	broken bool
	// hasResources says that the stack can be updated, and holds something.
	hasResources bool
}

// continuations plays the stack's deletion and, unless there have been two, each deploy with each ending.
func (s *search) continuations(ctx context.Context, history History) (all []played) {
	if len(history.Steps) > 0 && history.lastStep().Template != nil {
		all = s.playEach(ctx, nil, history, nil, []Ending{{}})
	}
	if len(history.Steps) >= 2 {
		return all
	}
	for _, template := range history.Family.Templates {
		plain := s.playEach(ctx, nil, history, template, []Ending{{}})
		if len(plain) == 0 {
			continue // It is not wanted, and neither are its other endings.
		}
		endings := lastEndings(plain[0].Started)
		if len(history.Steps) == 0 {
			_, rolledBack, _ := history.then(Step{Template: template, Ending: siblingFails}).play(ctx, s.NewProvider, false)
			endings = allEndings(plain[0].Started, rolledBack.Undone)
		}
		all = append(all, s.playEach(ctx, plain, history, template, endings)...)
	}
	return all
}

// playEach plays a deploy with each ending, and appends those that differ from the ones before them.
func (s *search) playEach(ctx context.Context, distinct []played, history History, template *Template, endings []Ending) []played {
	for _, ending := range endings {
		continued := history.then(Step{Template: template, Ending: ending})
		isRepeat := slices.ContainsFunc(distinct, func(p played) bool { return p.lastStep().Ending == ending })
		if isRepeat || !s.wants(continued, 1) {
			continue
		}
		p := s.play(ctx, continued, func(w *World, outcome Outcome) {
			checkValidIsDeployed(w, continued, outcome)
			s.checkFailureDoesNotBlock(ctx, w, continued, outcome)
		})
		if s.Only != "" || !slices.ContainsFunc(distinct, p.isLike) {
			distinct = append(distinct, p)
		}
	}
	return distinct
}

func (p played) isLike(other played) bool {
	return p.state == other.state && len(p.Moments) == len(other.Moments)
}

func (s *search) addEveryFault(ctx context.Context, faultless played) {
	if faultless.broken {
		return
	}
	for _, fault := range faultless.Faults() {
		faulty := faultless.withFault(fault)
		if !s.wants(faulty, s.FaultsOneIn) {
			continue
		}
		p := s.play(ctx, faulty, func(w *World, outcome Outcome) {
			checkBusyIsNotFailed(w, faulty, faultless.Outcome, outcome)
		})
		for _, continued := range s.continueFrom(ctx, p) {
			s.continueFrom(ctx, continued)
		}
	}
}

// wants picks one history in so many of those that OneIn leaves.
func (s *search) wants(history History, oneIn int) bool {
	step := history.lastStep()
	switch {
	case s.MaxFailures > 0 && len(s.report.Failures) >= s.MaxFailures:
		return false
	case s.Only != "":
		return strings.HasPrefix(s.Only, history.String())
	case step.Faults == nil && (len(history.Steps) == 1 || step.Ending != Ending{}):
		return true // The other endings of a deploy are wanted if it is.
	}
	return crc32.ChecksumIEEE([]byte(history.String()))%uint32(max(s.OneIn, 1)*max(oneIn, 1)) == 0
}

// continueFrom plays the next steps, unless another history has reached the same state.
func (s *search) continueFrom(ctx context.Context, p played) []played {
	if s.Only == "" && (p.broken || s.seen[p.state]) {
		return nil
	}
	s.seen[p.state] = true
	if p.hasResources {
		s.addHarmless(ctx, p.History)
	}
	return s.continuations(ctx, p.History)
}

func (s *search) addHarmless(ctx context.Context, history History) {
	oneIn := 1
	if len(history.Steps) > 1 || len(history.faults()) > 0 {
		oneIn = len(s.Harmless)
	}
	for _, step := range s.Harmless {
		if continued := history.then(step).then(Step{}); s.wants(continued, oneIn) {
			s.play(ctx, continued, func(*World, Outcome) {})
		}
	}
}

func (s *search) play(ctx context.Context, history History, check func(*World, Outcome)) played {
	isNamed := s.Only != "" && history.String() == s.Only
	w, outcome, err := history.play(ctx, s.NewProvider, isNamed)
	if err != nil {
		w.Oracle.Report(ValidIsDeployed, "%v", err)
	} else {
		check(w, outcome)
	}
	violations := w.Oracle.Violations()
	if s.Only == "" || isNamed {
		s.report.add(history, w, isNamed)
	}
	history.known = w.recorder.all
	return played{history, outcome, w.state(), len(violations) > 0 && s.Only == "", w.Stack.Exists() && !w.Stack.Stuck() && len(w.deployed) > 0}
}

func (r *Report) add(history History, w *World, withTranscript bool) {
	r.Played++
	for _, exception := range w.Oracle.Exceptions() {
		r.Exceptions[exception]++
	}
	if violations := w.Oracle.Violations(); len(violations) > 0 {
		r.Failures = append(r.Failures, Failure{history.String(), violations, w.Transcript()})
	} else if withTranscript {
		r.Transcript = w.Transcript()
	}
}
