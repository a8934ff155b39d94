package plan

import (
	"bufio"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/ekscfn/ekscfn/internal/command/cli"
)

// printMarkdown writes a plan for a pull request. All that comes from a template
// or from AWS is inside code, where it can neither format the page nor mention anyone.
func printMarkdown(w io.Writer, r report) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "### ekscfn plan: %s\n", totals(r.Result))
	for _, failure := range r.failures() {
		fmt.Fprintf(out, "\n**%s**\n", failure)
	}
	for _, resource := range r.Resources {
		subject := codeSpan(resource.LogicalID) + " (" + string(resource.Kind)
		if resource.Name != "" {
			subject += " " + codeSpan(resource.Name)
		}
		if resource.Stack != "" {
			subject += " in " + codeSpan(resource.Stack)
		}
		fmt.Fprintf(out, "\n%s) **%s**%s\n", subject, styleOf(resource.Action).phrase, headingMarks(resource))
		fmt.Fprint(out, codeBlock(func(p textPrinter) { p.details(resource) }))
	}
	fmt.Fprint(out, codeBlock(func(p textPrinter) { p.footnotes(r.Result) }))
	return out.Flush()
}

func codeSpan(text string) string {
	text = cli.Safe(text)
	if strings.Contains(text, "`") {
		text = " " + text + " "
	}
	return fenceFor(text, 1) + text + fenceFor(text, 1)
}

// codeBlock fences the lines that write prints, if it prints any.
func codeBlock(write func(textPrinter)) string {
	var text strings.Builder
	write(textPrinter{w: &text, isPlain: true})
	if text.Len() == 0 {
		return ""
	}
	fence := fenceFor(text.String(), 3)
	return "\n" + fence + "text\n" + text.String() + fence + "\n"
}

var backticks = regexp.MustCompile("`+")

// fenceFor returns a run of backticks that is longer than any in the text.
func fenceFor(text string, shortest int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		shortest = max(shortest, len(run)+1)
	}
	return strings.Repeat("`", shortest)
}
