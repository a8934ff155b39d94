// Package state reads and writes what the provider stores: the ekscfn:* tags,
// which carry over from one request to the next, and the same values in the
// fields that onEvent hands to isComplete. docs/tags.md gives the formats, all
// of which every later release has to read.
package state

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ekscfn/ekscfn/pkg/cfn"
)

const (
	// OwnerTag names the stack and logical ID that the resource belongs to.
	OwnerTag = "ekscfn:owner"
	// StepTag is apart from the request's tag, so that recording progress never changes who is in charge.
	StepTag = "ekscfn:step"
	// MarkerTag is written by a rollback, to learn when EKS shows all earlier writes. Its record removes it.
	MarkerTag = "ekscfn:rollback"

	requestTag = "ekscfn:request"
	// continuationPrefix starts the keys of the further tags that a long request needs.
	continuationPrefix = requestTag + "-"
	maxTagValue        = 256
)

// Record is what a resource's tags say. It is zero for a resource without them.
type Record struct {
	Owner   Owner
	Request Request
	// Step may be an earlier request's.
	Step Step
}

// Read returns what the tags say. It passes over what it does not understand.
func Read(tags map[string]string) Record {
	var more int
	first := tags[requestTag]
	parse(first, field{"more", &more})
	request := ParseRequest(first + joinTags(tags, continuationPrefix, more))
	if request.Version == 1 {
		request = withVersion1Drift(request, tags)
	}
	return Record{Owner: Owner(tags[OwnerTag]), Request: request, Step: ParseStep(tags[StepTag])}
}

// HandedOver returns what onEvent's fields say. They name no owner.
func HandedOver(started cfn.Started) Record {
	return Record{Request: ParseRequest(started.EksRequest), Step: ParseStep(started.EksStep)}
}

// IsFinished reports whether the request in charge is complete.
func (r Record) IsFinished() bool {
	return r.Step.Request == r.Request.ID && r.Step.Finished
}

// IsUnreported reports whether the resource was created, and CloudFormation has not been told its name.
func (r Record) IsUnreported() bool {
	return r.Request.Kind == Create && r.Step.Unreported
}

// Tags returns the tags that put the request in charge.
func (r Request) Tags() map[string]string {
	text := r.String()
	if len(text) <= maxTagValue {
		return map[string]string{requestTag: text}
	}
	// The count keeps a reader from taking an earlier request's further tags for this one's.
	const countFormat = "more=%02d" + separator
	text = fmt.Sprintf(countFormat, (len(fmt.Sprintf(countFormat, 0))+len(text)-1)/maxTagValue) + text
	tags := map[string]string{requestTag: text[:maxTagValue]}
	for i, part := range split(text[maxTagValue:], maxTagValue) {
		tags[continuationPrefix+strconv.Itoa(i+1)] = part
	}
	return tags
}

func split(text string, length int) (parts []string) {
	for part := range slices.Chunk([]byte(text), length) {
		parts = append(parts, string(part))
	}
	return parts
}

// joinTags joins the values of the tags that are numbered from 1 to count.
func joinTags(tags map[string]string, prefix string, count int) string {
	var text strings.Builder
	for i := range min(count, len(tags)) {
		text.WriteString(tags[prefix+strconv.Itoa(i+1)])
	}
	return text.String()
}

// Leftovers returns the keys of the provider's tags that mean nothing once these are written.
func Leftovers(present, written map[string]string) []string {
	var keys []string
	for key := range present {
		_, replaced := written[key]
		if !replaced && (key == MarkerTag || strings.HasPrefix(key, continuationPrefix) || strings.HasPrefix(key, version1DriftPrefix)) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}
