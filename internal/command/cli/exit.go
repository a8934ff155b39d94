// Package cli holds what the commands share: reading files, printing and exit statuses.
package cli

import "fmt"

// Status is an exit status.
type Status int

// The exit statuses, as ExitHelp describes them.
const (
	OK Status = iota
	Invalid
	Usage
	Destroys
	Unknown
	FailOn
)

// ExitHelp lists the exit statuses for --help.
const ExitHelp = `Exit status (the lowest above 0 that applies):
  0  fine
  1  invalid, refused or in conflict
  2  wrong usage or unreadable input
  3  the plan replaces or deletes a cluster, or takes its key or role away
  4  the plan cannot tell
  5  a --fail-on condition holds`

// And returns the status of a run to which both apply.
func (s Status) And(other Status) Status {
	if s == OK || other == OK {
		return max(s, other)
	}
	return min(s, other)
}

// Exit returns the error that ends a command with this status, after printing
// cause unless it is nil. Any other error ends it with Usage.
func (s Status) Exit(cause error) error {
	if s == OK {
		return cause
	}
	return &ExitError{s, cause}
}

// ExitError ends a command with a status. Cause is printed unless it is nil.
type ExitError struct {
	Status Status
	Cause  error
}

func (e *ExitError) Error() string {
	return fmt.Sprintf("exit status %d: %v", e.Status, e.Cause)
}
