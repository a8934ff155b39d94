package deployed

import (
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
)

// Status is what CloudFormation says of a stack, such as UPDATE_COMPLETE.
type Status types.StackStatus

// Readiness is what a status means for the next deploy.
type Readiness int

// The degrees of readiness.
const (
	Ready Readiness = iota
	// Failed takes a deploy although the last one failed.
	Failed
	// Unsettled may have resources that are not as its template says.
	Unsettled
	// Blocked takes no deploy.
	Blocked
)

// blockingStatuses holds the statuses in which a stack takes no deploy, with the way out.
var blockingStatuses = map[Status]string{
	"ROLLBACK_COMPLETE":      "Its creation failed: delete it first.",
	"ROLLBACK_FAILED":        "Its creation failed: delete it first.",
	"DELETE_FAILED":          "Finish deleting it first.",
	"DELETE_IN_PROGRESS":     "Wait until it is gone.",
	"UPDATE_ROLLBACK_FAILED": "Run aws cloudformation continue-update-rollback first.",
	"IMPORT_ROLLBACK_FAILED": "Its import could not be rolled back.",
}

// Readiness says whether the stack can take a deploy and, unless it is ready, why and what to do.
func (s *Snapshot) Readiness() (Readiness, string) {
	is := "It is in " + string(s.Status)
	switch advice, isBlocked := blockingStatuses[s.Status]; {
	case isBlocked:
		return Blocked, is + ", which allows no deploy. " + advice
	case strings.HasSuffix(string(s.Status), "_IN_PROGRESS"):
		return Unsettled, is + ". Plan again when that has finished."
	case s.Status == "UPDATE_FAILED" && s.isExpress:
		return Failed, is + " after a deploy in express mode, which cannot be rolled back. What that deploy left undone shows as drift."
	case s.Status == "UPDATE_FAILED":
		return Unsettled, is + ", so its resources may be as its last template says or as the one before. Roll it back, and plan again."
	case s.Status == "CREATE_FAILED":
		return Failed, is + ", so the deploy has to run with rollback disabled."
	}
	return Ready, ""
}

// AsCreatedAnew returns the snapshot that the CDK's command line deploys to. That
// deletes a stack whose creation was rolled back, and creates it anew.
func (s *Snapshot) AsCreatedAnew() *Snapshot {
	if s.Status == "ROLLBACK_COMPLETE" {
		return missingStack(*s.config)
	}
	return s
}
