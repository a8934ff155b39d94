// Package migration holds what adopt and eject share. Each moves a cluster from
// one resource type to another, by printing a template and the steps to take.
package migration

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ekscfn/ekscfn/internal/command/cli"
	"github.com/ekscfn/ekscfn/internal/template"
)

// Migration is a template to merge into the user's, and what its reader needs to know.
type Migration struct {
	Document *template.Document
	// Steps are what remains to be done, in order.
	Steps []Step
	Notes []string
}

// Step is an instruction, with lines to copy that are never wrapped.
type Step struct {
	Text     string
	Verbatim []string
}

// RetainStep is the first step of every migration.
func RetainStep(resources, more string) Step {
	return Step{Text: strings.TrimSpace(fmt.Sprintf("Set DeletionPolicy: Retain and UpdateReplacePolicy: Retain on %s, and deploy that first. %s", resources, more))}
}

// Print writes the template to standard output, and the notes and steps to standard error.
func (m *Migration) Print(cmd *cobra.Command, heading string) error {
	text, err := m.Document.Encode()
	if err != nil {
		return err
	}
	if _, err := cmd.OutOrStdout().Write(text); err != nil {
		return err
	}
	for _, note := range m.Notes {
		cli.Note(cmd, "%s", note)
	}
	fmt.Fprintln(cmd.ErrOrStderr(), heading)
	for i, step := range m.Steps {
		fmt.Fprintf(cmd.ErrOrStderr(), "  %d. %s\n", i+1, strings.Join(cli.Wrap(step.Text), "\n   "))
		for _, line := range step.Verbatim {
			fmt.Fprintln(cmd.ErrOrStderr(), "       "+cli.Safe(line))
		}
	}
	return nil
}
