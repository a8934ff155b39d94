package simulator

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
)

const (
	maxTags           = 50
	maxTagKeyLength   = 128
	maxTagValueLength = 256
)

// taggableAt returns the cluster or profile that a request names.
func (s *Simulator) taggableAt(r *request) (*taggable, *Error) {
	arn := r.http.PathValue("arn")
	if !strings.HasPrefix(arn, "arn:") {
		return nil, badRequest("Invalid ARN: %s", arn)
	}
	if c, ok := s.seenBy(r)[r.Cluster]; ok {
		if aws.ToString(c.state.Arn) == arn {
			return &c.taggable, nil
		}
		for _, p := range c.profiles {
			if aws.ToString(p.state.FargateProfileArn) == arn {
				return &p.taggable, nil
			}
		}
	}
	return nil, TagNotFound.errorf("Resource %s was not found.", arn)
}

func (s *Simulator) tagResource(r *request, in *eks.TagResourceInput) (reply, *Error) {
	target, err := s.taggableAt(r)
	if err != nil {
		return nil, err
	}
	if problem := tagProblem(target.Tags, in.Tags); problem != "" {
		return nil, badRequest("%s", problem)
	}
	target.keepShowing(target.Tags, r.At, s.faults.tagLag)
	for _, key := range slices.Sorted(maps.Keys(in.Tags)) {
		r.changeTag(target.Tags, key, func() { target.Tags[key] = in.Tags[key] })
	}
	return &eks.TagResourceOutput{}, nil
}

func (s *Simulator) untagResource(r *request) (reply, *Error) {
	target, err := s.taggableAt(r)
	if err != nil {
		return nil, err
	}
	keys := r.query["tagKeys"]
	if len(keys) == 0 || len(keys) > maxTags || slices.ContainsFunc(keys, isReserved) {
		return nil, badRequest("tagKeys must list 1 to %d keys, none with the prefix aws:", maxTags)
	}
	target.keepShowing(target.Tags, r.At, s.faults.tagLag)
	for _, key := range keys {
		r.changeTag(target.Tags, key, func() { delete(target.Tags, key) })
	}
	return &eks.UntagResourceOutput{}, nil
}

// changeTag makes a change to one tag, and records what difference it made.
func (r *request) changeTag(tags map[string]string, key string, change func()) {
	show := func() string {
		if value, set := tags[key]; set {
			return strconv.Quote(value)
		}
		return none
	}
	from := show()
	change()
	if to := show(); to != from {
		r.Retagged = append(r.Retagged, Change{key, from, to})
	}
}

func (s *Simulator) listTags(r *request) (reply, *Error) {
	target, err := s.taggableAt(r)
	if err != nil {
		return nil, err
	}
	return &eks.ListTagsForResourceOutput{Tags: target.shownTags(r.At)}, nil
}

// copyTags never returns nil.
func copyTags(tags map[string]string) map[string]string { return maps.Collect(maps.All(tags)) }

// checkNewTags checks the tags of a creation, which need not have any.
func checkNewTags(tags map[string]string) *Error {
	if problem := tagProblem(nil, tags); tags != nil && problem != "" {
		return invalidParameter("%s", problem)
	}
	return nil
}

// tagProblem says why tags cannot be added to those that a resource has, if they cannot.
func tagProblem(existing, added map[string]string) string {
	count := len(added)
	for key := range existing {
		if _, replaced := added[key]; !replaced && !isReserved(key) {
			count++
		}
	}
	switch {
	case len(added) == 0:
		return "Tags must have at least one entry."
	case count > maxTags:
		return "A resource can have at most 50 tags."
	}
	for _, key := range slices.Sorted(maps.Keys(added)) {
		switch value := added[key]; {
		case key == "" || !validTagText(key, maxTagKeyLength):
			return "Tag key " + key + " must be 1 to 128 letters, numbers, spaces or _.:/=+-@"
		case !validTagText(value, maxTagValueLength):
			return "The value of tag " + key + " must be at most 256 letters, numbers, spaces or _.:/=+-@"
		case isReserved(key) || isReserved(value):
			return "Tag " + key + " uses the reserved prefix aws:"
		}
	}
	return ""
}

func validTagText(text string, longest int) bool {
	return utf8.RuneCountInString(text) <= longest && !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.N, unicode.Z) && !strings.ContainsRune("_.:/=+-@", r)
	})
}

func isReserved(text string) bool { return strings.HasPrefix(strings.ToLower(text), "aws:") }
