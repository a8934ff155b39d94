package lifecycle

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/refusal"
	"github.com/ekscfn/ekscfn/pkg/state"
	"github.com/ekscfn/ekscfn/pkg/validation"
)

func (r resource) tagCall(change plan.Retag) Call {
	return Call{Operation: ChangeTags, Ref: r.ref, ARN: r.arn, Tags: change, key: fmt.Sprint(change)}
}

func tagsToShow(live resource) string {
	return "EKS to show the tags that were written to " + live.ref.String()
}

// changeTags returns nil once the call has succeeded.
func (d *decision) changeTags(call Call) *Action {
	sent := d.observed.replyTo(call)
	switch {
	case len(call.Tags.Set)+len(call.Tags.Remove) == 0:
		return nil
	case !sent.wasReceived():
		return d.do(call)
	case sent.Err != nil:
		return d.failed("tag "+call.Ref.String(), sent.Err)
	}
	return nil
}

// changeTagsIfAllowed does without the change if trying again would not help.
func (d *decision) changeTagsIfAllowed(call Call) *Action {
	if err := d.observed.replyTo(call).Err; err != nil && !meansNotYet(err) {
		return nil
	}
	return d.changeTags(call)
}

// applyTags makes the template's change of tags. One that is only made in case EKS shows stale tags may be denied.
func (d *decision) applyTags(live resource, change plan.Retag) *Action {
	if maps.Equal(live.tags, live.withTags(change).tags) {
		return d.changeTagsIfAllowed(live.tagCall(change))
	}
	return d.changeTags(live.tagCall(change))
}

// save writes to the resource's tags what they lack of the work. A deploy changes
// nothing without its record, which its rollback needs. Other work goes on regardless.
func (d *decision) save(w work) *Action {
	if w.isRollback() || len(w.request.Steps) == 0 && !w.request.Adopted {
		return d.saveIfPossible(w)
	}
	return d.changeTags(w.live.tagCall(d.unsavedTags(w)))
}

func (d *decision) saveIfPossible(w work) *Action {
	return d.changeTagsIfAllowed(w.live.tagCall(d.unsavedTags(w)))
}

func (d *decision) saveAndWait(w work, reason string) *Action {
	d.handOver(w)
	return cmp.Or(d.save(w), wait(reason))
}

func (d *decision) lastTagsWritten() reply {
	return d.observed.latest(func(call Call) bool { return call.Operation == ChangeTags })
}

// awaitTags waits until EKS shows what this invocation has written, which the next decision then sees.
func (d *decision) awaitTags(live resource, written reply) *Action {
	return cmp.Or(d.observed.readAfter(written.position, live.ref.readCall()), wait(tagsToShow(live)))
}

func (d *decision) unsavedTags(w work) plan.Retag {
	if w.request.ReadOnly {
		return plan.Retag{}
	}
	return d.recordFor(w, d.ownerAfter(w))
}

// recordFor returns what the tags lack of the work. The owner is written with each new record.
func (r Request) recordFor(w work, owner state.Owner) plan.Retag {
	change := plan.Retag{Set: map[string]string{state.StepTag: w.step.String()}}
	recorded := w.live.record.Request
	isNew := recorded.ID != r.id || recorded.Kind != w.request.Kind
	if isNew {
		maps.Copy(change.Set, w.request.Tags())
		change.Tidy = state.Leftovers(w.live.tags, change.Set)
		if owner != "" {
			change.Set[state.OwnerTag] = string(owner)
		} else if w.live.record.Owner != "" {
			change.Remove = []string{state.OwnerTag}
		}
	}
	// A new record is written whole, since another tool may just have removed the step that this invocation wrote.
	maps.DeleteFunc(change.Set, func(key, value string) bool { return w.live.tags[key] == value && !isNew })
	return change
}

// ownerAfter returns whose the resource is once the work is recorded.
func (r Request) ownerAfter(w work) state.Owner {
	switch kind := w.request.Kind; {
	case kind == state.Update, kind == state.Attach:
		return r.owner
	case r.givesBack(w):
		return w.request.PreviousOwner
	}
	return w.live.record.Owner
}

// fitRecord leaves the template's tags out of the record if the resource lacks room for it, and refuses if that is not enough.
func (d *decision) fitRecord(w *work, p plan.Plan) *refusal.Refusal {
	if validation.TagRoom(d.tagsNeeded(*w, p)) == nil {
		return nil
	}
	w.request.Found = w.request.Found.WithoutTags()
	return validation.TagRoom(d.tagsNeeded(*w, p))
}

// tagsNeeded returns the most tags that the resource will have at once. The record is written before the template's tags.
func (d *decision) tagsNeeded(w work, p plan.Plan) int {
	record, change := d.unsavedTags(w), p.Retag()
	keys := union(w.live.tags, record.Set)
	maps.DeleteFunc(keys, func(key, _ string) bool { return strings.HasPrefix(strings.ToLower(key), "aws:") }) // EKS does not count these.
	return max(len(keys), len(union(keys, change.Set))-len(change.Remove)) - len(record.Remove) - len(record.Tidy)
}
