// Command bench measures the figures in docs/performance.md and prints them as
// that page's last section. It runs on Linux, from the repository's root, with
// the programs that `make bench` builds and installs.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"regexp"
)

func main() {
	log.SetFlags(0)
	rounds := flag.Uint("rounds", 11, "how many times to start each function")
	iterations := flag.Uint("iterations", 5, "how many times to run each Go benchmark")
	only := flag.String("only", "", "measure only the parts whose heading matches this regular expression")
	flag.Parse()
	if err := run(context.Background(), max(*rounds, 1), max(*iterations, 1), *only); err != nil {
		log.Fatal(err)
	}
}

// A part is one heading of the results.
type part struct {
	heading string
	measure func() (table, error)
}

func run(ctx context.Context, rounds, iterations uint, only string) error {
	chosen, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	machine, err := describeMachine(ctx)
	if err != nil {
		return err
	}
	fmt.Printf("## Results\n\n%s The functions ran %d times, and each Go benchmark %d times.\n", machine, rounds, iterations)

	for _, p := range []part{
		{"The functions", func() (table, error) { return compareFunctions(ctx, rounds) }},
		{"The time that users wait", func() (table, error) { return measureWaiting(ctx, iterations) }},
		{"The command line", func() (table, error) { return measureAll(ctx, commandLine, iterations) }},
	} {
		if !chosen.MatchString(p.heading) {
			continue
		}
		results, err := p.measure()
		if err != nil {
			return fmt.Errorf("%s: %w", p.heading, err)
		}
		fmt.Printf("\n### %s\n\n%s", p.heading, results)
	}
	return nil
}
