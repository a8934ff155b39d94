package simulator

import (
	"encoding/xml"
	"fmt"
	"net/http"
	"net/url"
)

// queryOperation is an operation of STS or CloudFormation, which take a form
// and answer in XML.
type queryOperation func(*request) (any, *Error)

func (s *Simulator) queryOperation(action string) (service string, operate queryOperation) {
	switch action {
	case "AssumeRole":
		return STS, s.assumeRole
	case "DescribeStacks":
		return CloudFormation, s.onStack(describeStacks)
	case "GetTemplate":
		return CloudFormation, s.onStack(s.getTemplate)
	case "ListStackResources":
		return CloudFormation, s.onStack(s.listStackResources)
	case "DescribeStackEvents":
		return CloudFormation, s.onStack(s.describeStackEvents)
	default:
		return "", func(*request) (any, *Error) {
			return nil, errorf(http.StatusBadRequest, "InvalidAction", "The simulator does not serve the action %q", action)
		}
	}
}

func (s *Simulator) serveQuery(w http.ResponseWriter, raw *http.Request) {
	r, ok := newRequest(w, raw)
	if !ok {
		return
	}
	form, _ := url.ParseQuery(r.Body) // The operation reports what is missing.
	service, operate := s.queryOperation(form.Get("Action"))
	r.Service, r.Operation, r.query = service, form.Get("Action"), form
	w.Header().Set("Content-Type", "text/xml")
	s.answer(w, r, func(*request) ([]byte, *Error) {
		result, err := operate(r)
		if err != nil {
			return nil, err
		}
		body, _ := xml.Marshal(result) // Results hold only text and times.
		return fmt.Appendf(nil, "<%[1]sResponse>%s</%[1]sResponse>", r.Operation, body), nil
	}, writeQueryError)
}

func writeQueryError(w http.ResponseWriter, err *Error) {
	type ErrorResponse struct {
		Code    string `xml:"Error>Code"`
		Message string `xml:"Error>Message"`
	}
	w.WriteHeader(err.Status)
	_ = xml.NewEncoder(w).Encode(ErrorResponse{err.Code, err.Message}) // The caller may have gone.
}
