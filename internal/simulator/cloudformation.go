package simulator

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// onStack hands an operation the stack that its request names.
func (s *Simulator) onStack(operate func(*Stack, url.Values) (any, *Error)) queryOperation {
	return func(r *request) (any, *Error) {
		name := r.query.Get("StackName")
		switch stack := s.findStack(name); {
		case stack != nil && r.Stale:
			return operate(cmp.Or(stack.stale, stack), r.query)
		case stack != nil:
			return operate(stack, r.query)
		case s.options.UnknownStackStatus != "" && strings.HasPrefix(name, "arn:"):
			return operate(&Stack{ID: name, Status: s.options.UnknownStackStatus}, r.query)
		}
		return nil, validationError("Stack with id %s does not exist", name)
	}
}

func describeStacks(stack *Stack, _ url.Values) (any, *Error) {
	type parameter struct{ ParameterKey, ParameterValue string }
	type output struct{ OutputKey, OutputValue string }
	type DescribeStacksResult struct {
		ID          string      `xml:"Stacks>member>StackId"`
		Name        string      `xml:"Stacks>member>StackName"`
		Status      string      `xml:"Stacks>member>StackStatus"`
		ParentID    string      `xml:"Stacks>member>ParentId,omitempty"`
		RootID      string      `xml:"Stacks>member>RootId,omitempty"`
		ChangeSetID string      `xml:"Stacks>member>ChangeSetId,omitempty"`
		Mode        string      `xml:"Stacks>member>DeploymentConfig>Mode"`
		LastUpdated *time.Time  `xml:"Stacks>member>LastUpdatedTime,omitempty"`
		Parameters  []parameter `xml:"Stacks>member>Parameters>member"`
		Outputs     []output    `xml:"Stacks>member>Outputs>member"`
	}
	result := DescribeStacksResult{
		ID: stack.ID, Name: stack.Name(), Status: stack.Status, ParentID: stack.ParentID, RootID: stack.RootID,
		ChangeSetID: stack.ChangeSetID, Mode: cmp.Or(stack.Mode, "STANDARD"),
	}
	if !stack.LastUpdated.IsZero() {
		result.LastUpdated = new(stack.LastUpdated.UTC())
	}
	for _, key := range slices.Sorted(maps.Keys(stack.Outputs)) {
		result.Outputs = append(result.Outputs, output{key, asASCII(stack.Outputs[key])})
	}
	for _, key := range slices.Sorted(maps.Keys(stack.Parameters)) {
		result.Parameters = append(result.Parameters, parameter{key, asASCII(stack.Parameters[key])})
	}
	return result, nil
}

func (s *Simulator) getTemplate(stack *Stack, form url.Values) (any, *Error) {
	type GetTemplateResult struct{ TemplateBody string }
	switch changeSet := form.Get("ChangeSetName"); {
	case changeSet != "" && changeSet != stack.ChangeSetID:
		return nil, errorf(http.StatusNotFound, "ChangeSetNotFound", "ChangeSet [%s] does not exist", changeSet)
	case changeSet == "" && s.options.OldTemplateDuringUpdate && stack.Status == "UPDATE_IN_PROGRESS":
		return GetTemplateResult{asASCII(cmp.Or(stack.OldTemplate, stack.Template))}, nil
	}
	return GetTemplateResult{asASCII(stack.Template)}, nil
}

// asASCII loses what CloudFormation's replies lose.
func asASCII(text string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return '?'
		}
		return r
	}, text)
}

func (s *Simulator) listStackResources(stack *Stack, form url.Values) (any, *Error) {
	type ListStackResourcesResult struct {
		Resources []StackResource `xml:"StackResourceSummaries>member"`
		NextToken string          `xml:",omitempty"`
	}
	resources, next := pageOf(stack.Resources, form, s.pageSize(0))
	return ListStackResourcesResult{resources, next}, nil
}

func (s *Simulator) describeStackEvents(stack *Stack, form url.Values) (any, *Error) {
	type DescribeStackEventsResult struct {
		Events    []StackEvent `xml:"StackEvents>member"`
		NextToken string       `xml:",omitempty"`
	}
	newestFirst := slices.Clone(stack.Events)
	slices.Reverse(newestFirst)
	events, next := pageOf(newestFirst, form, s.pageSize(0))
	return DescribeStackEventsResult{events, next}, nil
}

// pageOf returns the items that a form asks for, and the token for the rest.
func pageOf[T any](items []T, form url.Values, size int) (page []T, next string) {
	first, _ := strconv.Atoi(form.Get("NextToken"))
	if page = items[min(max(first, 0), len(items)):]; len(page) <= size {
		return page, ""
	}
	return page[:size], strconv.Itoa(first + size)
}
