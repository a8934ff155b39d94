package simulator

import (
	"cmp"
	"slices"
	"time"
)

// Fault makes calls go wrong. Each of the SDK's attempts counts as a call, and
// the SDK makes three by default.
type Fault struct {
	// Service, Operation and Cluster narrow the calls that it hits. Empty means any.
	Service, Operation, Cluster string
	// Skip is how many of those calls go through first.
	Skip int
	// Times is how many it hits. Zero means all of them.
	Times int
	// PerSecond is how many of them go through in each second of the simulator's clock, as under a rate limit.
	PerSecond int

	// Err is the answer, given in place of doing anything.
	Err *Error
	// Deny answers that the caller lacks permission.
	Deny bool
	// LoseReply carries the call out, then drops the connection.
	LoseReply bool
	// Hang does nothing and never answers.
	Hang bool
	// TimeOut is Hang without the wait: a caller in this process gets
	// context.DeadlineExceeded at once, and any other a dropped connection.
	TimeOut bool
	// Stale answers from the stack as it was before its latest change of status.
	Stale bool

	// passed counts the calls that went through in this second.
	second time.Time
	passed int
}

// spares reports whether the call goes through, and counts it if so.
func (f *Fault) spares(call Call) bool {
	if second := call.At.Truncate(time.Second); !second.Equal(f.second) {
		f.second, f.passed = second, 0
	}
	switch {
	case f.Skip > 0:
		f.Skip--
	case f.passed < f.PerSecond:
		f.passed++
	default:
		return false
	}
	return true
}

func (f *Fault) concerns(call Call) bool {
	return cmp.Or(f.Service, call.Service) == call.Service &&
		cmp.Or(f.Operation, call.Operation) == call.Operation &&
		cmp.Or(f.Cluster, call.Cluster) == call.Cluster
}

type faults struct {
	injected       []*Fault
	throttleRate   float64
	policies       map[string]Policy
	tagLag         time.Duration
	creationTagLag time.Duration
	failing        []Kind
	durations      map[Kind]time.Duration
}

// Inject adds a fault. Where several match a call, the earliest hits it.
func (s *Simulator) Inject(fault Fault) {
	defer s.lock()()
	s.faults.injected = append(s.faults.injected, &fault)
}

// Throttle rejects this share of all calls, from 0 to 1.
func (s *Simulator) Throttle(rate float64) {
	defer s.lock()()
	s.faults.throttleRate = rate
}

// Deny refuses these operations, such as "DescribeStacks", to every caller.
func (s *Simulator) Deny(operations ...string) {
	for _, operation := range operations {
		s.Inject(Fault{Operation: operation, Deny: true})
	}
}

// FailNext makes the next activity of this kind that starts end in failure.
// Of the deletions, only a profile's can fail.
func (s *Simulator) FailNext(kind Kind) {
	defer s.lock()()
	s.faults.failing = append(s.faults.failing, kind)
}

// SetDuration sets how long activities of this kind take from now on.
func (s *Simulator) SetDuration(kind Kind, duration time.Duration) {
	defer s.lock()()
	if s.faults.durations == nil {
		s.faults.durations = map[Kind]time.Duration{}
	}
	s.faults.durations[kind] = duration
}

// ClearFaults undoes Inject, Throttle, Deny, FailNext and SetDuration, the policies and the delays of tags.
func (s *Simulator) ClearFaults() {
	defer s.lock()()
	s.faults = faults{}
}

// faultFor returns what goes wrong with this call, which is usually nothing.
func (s *Simulator) faultFor(r *request) Fault {
	if s.faults.throttleRate > 0 && s.random.Float64() < s.faults.throttleRate {
		return Fault{Err: Throttled()}
	}
	if err := s.authorize(r); err != nil {
		return Fault{Err: err}
	}
	fault := s.faults.take(r.Call)
	if fault.Deny {
		fault.Err = accessDenied(r, permission{action: r.Action(), resource: s.resourceOf(r)})
	}
	return fault
}

func (f *faults) take(call Call) Fault {
	for i, fault := range f.injected {
		if !fault.concerns(call) || fault.spares(call) {
			continue
		}
		if fault.Times--; fault.Times == 0 {
			f.injected = slices.Delete(f.injected, i, i+1)
		}
		return *fault
	}
	return Fault{}
}

func (f *faults) fails(kind Kind) bool {
	i := slices.Index(f.failing, kind)
	if i < 0 || kind == ClusterDeletion || kind == NodegroupDeletion || kind == CapabilityDeletion {
		return false
	}
	f.failing = slices.Delete(f.failing, i, i+1)
	return true
}

func (f *faults) duration(kind Kind) time.Duration {
	return cmp.Or(f.durations[kind], kind.usualDuration())
}
