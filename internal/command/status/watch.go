package status

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/ekscfn/ekscfn/internal/command/cli"
	"github.com/ekscfn/ekscfn/pkg/eksclient"
)

// longestOutage is how long a watch goes on without being able to read the cluster.
// It has to end some time, since expired credentials do not come back.
const longestOutage = 5 * time.Minute

// watch shows the progress until nothing is running or ctx ends, and then the whole report.
func watch(ctx context.Context, r *reader, out display, interval time.Duration) error {
	observed, err := r.read(ctx, everything)
	if err != nil {
		return err
	}
	current := newReport(observed, time.Now())
	for shown := ""; current.isBusy(); {
		if err := out.progress(current.progress(), current.summary() != shown); err != nil {
			return err
		}
		shown = current.summary()
		select {
		case <-ctx.Done():
			return out.final(current)
		case <-time.After(interval):
		}
		if current, err = refresh(ctx, r, current); err != nil {
			return errors.Join(out.final(current), err)
		}
	}
	return out.final(current)
}

// refresh reads the progress again. The checks take many calls, so it repeats them only once nothing is running.
func refresh(ctx context.Context, r *reader, last report) (report, error) {
	observed, err := r.read(ctx, progressOnly)
	if err == nil && !newReport(observed, time.Now()).isBusy() {
		observed, err = r.read(ctx, everything)
	}
	switch {
	case ctx.Err() != nil:
		return last, nil //nolint:nilerr // Ctrl-C is the usual way to end a watch.
	case eksclient.Classify(err) == eksclient.NotFound:
		return report{
			FormatVersion: last.FormatVersion, Time: time.Now().UTC().Truncate(time.Second),
			Region: last.Region, Name: last.Name, ARN: last.ARN, Status: deleted, Updates: []update{}, Notes: []string{},
		}, nil
	case err != nil && time.Since(last.Time) > longestOutage:
		return last, err
	case err != nil:
		// Whoever is on call would rather keep the last report through a short outage than start again.
		last.Notes = []string{fmt.Sprintf("this is as of %s, since then: %v", last.Time.Format("15:04:05 MST"), err)}
		return last, nil
	}
	return newReport(observed, time.Now()), nil
}

// progress returns the report without the parts that a refresh leaves out.
func (r report) progress() report {
	r.Support, r.NextVersion, r.Failure, r.BlocksDeletion = nil, nil, nil, nil
	return r
}

// summary says in one line what is running. It has no times, so it changes only when something happens.
func (r report) summary() string {
	parts := []string{"Cluster " + r.Name + " is " + string(r.Status)}
	if r.Owner != nil && r.Owner.StackStatus != "" {
		parts[0] += " and its stack is " + r.Owner.StackStatus
	}
	if d := r.Deploy; d != nil && d.Step > 0 {
		parts = append(parts, d.summary()+", "+d.Steps[d.Step-1].title())
	} else if d != nil {
		parts = append(parts, d.summary())
	}
	for _, u := range r.Updates {
		parts = append(parts, u.summary())
	}
	for _, note := range r.Notes {
		parts = append(parts, "Note: "+note)
	}
	return strings.Join(parts, ". ") + "."
}

// display is one way to show reports.
type display interface {
	// progress shows a report that more will follow. Without hasChanged, only its times are new.
	progress(r report, hasChanged bool) error
	final(r report) error
}

// jsonDisplay prints a document for each change.
type jsonDisplay struct{ out io.Writer }

func (d jsonDisplay) progress(r report, hasChanged bool) error {
	if !hasChanged {
		return nil
	}
	return d.final(r)
}

func (d jsonDisplay) final(r report) error { return cli.PrintJSON(d.out, r) }

// logDisplay prints a line for each change, for a file or a CI job's log.
type logDisplay struct{ out io.Writer }

func (d logDisplay) progress(r report, hasChanged bool) (err error) {
	if hasChanged {
		_, err = fmt.Fprintln(d.out, r.Time.Format(time.TimeOnly), cli.Safe(r.summary()))
	}
	return err
}

func (d logDisplay) final(r report) error {
	_, err := io.WriteString(d.out, r.text())
	return err
}

// screenDisplay redraws a terminal's alternate screen, and leaves only the last report in its history.
type screenDisplay struct {
	out io.Writer
	// restore returns to the normal screen. It is empty until the other one is in use.
	restore string
}

const (
	enterAlternateScreen = "\x1b[?1049h"
	leaveAlternateScreen = "\x1b[?1049l"
	clearScreen          = "\x1b[H\x1b[J"
)

func (d *screenDisplay) progress(r report, _ bool) error {
	start := clearScreen
	if d.restore == "" {
		start, d.restore = enterAlternateScreen+clearScreen, leaveAlternateScreen
	}
	_, err := io.WriteString(d.out, start+r.text()+"\nWatching. Ctrl-C stops this, and not the deploy.")
	return err
}

func (d *screenDisplay) final(r report) error {
	_, err := io.WriteString(d.out, d.restore+r.text())
	return err
}
