package main

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A benchmark is one Go benchmark, without any that are nested in it.
type benchmark struct{ label, pkg, name string }

var waiting = []benchmark{
	{"From the end of an EKS update to the next step or the response", "./integration", "BenchmarkWaiting"},
	{"The checks read 30 node groups and 15 add-ons, at 100 ms a call", "./pkg/inventory", "BenchmarkReadALargeCluster"},
}

var commandLine = []benchmark{
	{"`validate`, 10 kB of YAML", "./internal/command", "BenchmarkCommands/other_resources/YAML/10kB/validate"},
	{"`validate`, 2 MB of JSON", "./internal/command", "BenchmarkCommands/other_resources/JSON/2000kB/validate"},
	{"`plan`, 10 kB of YAML", "./internal/command", "BenchmarkCommands/other_resources/YAML/10kB/plan"},
	{"`plan`, 2 MB of JSON", "./internal/command", "BenchmarkCommands/other_resources/JSON/2000kB/plan"},
	{"`plan`, 50 stacks of 200 resources", "./internal/command", "BenchmarkLargeProject/50_stacks_of_200_resources"},
	{"`plan`, 200 stacks of 500 resources", "./internal/command", "BenchmarkLargeProject/200_stacks_of_500_resources"},
	{"`status` of 100 clusters, at 100 ms a call", "./internal/command/status", "BenchmarkFleet"},
}

// results matches a benchmark's time and its own metrics, and then the peak memory from GNU time.
var results = regexp.MustCompile(`(?ms)^Benchmark\S+\s+\d+\s+(\S+) ns/op([^\n]*)\n.*^peak (\d+)$`)

// measureWaiting leaves out memory, which here would be that of the stand-ins for AWS.
func measureWaiting(ctx context.Context, iterations uint) (table, error) {
	t, err := measureAll(ctx, waiting, iterations)
	for i, row := range t {
		t[i] = slices.Delete(row, memoryColumn, memoryColumn+1)
	}
	return t, err
}

const memoryColumn = 2

// measureAll runs each benchmark in a process of its own, so that it has its own peak memory.
func measureAll(ctx context.Context, benchmarks []benchmark, iterations uint) (table, error) {
	t := table{{"", "Time, ms", "Peak memory, MB", "Also"}}
	for _, b := range benchmarks {
		printed, err := output(ctx, "go", "test", "-tags=integration", "-run=^$", "-exec=time --format 'peak %M'",
			"-bench=^"+strings.ReplaceAll(b.name, "/", "$/^")+"$", fmt.Sprintf("-benchtime=%dx", iterations), b.pkg)
		if err != nil {
			return nil, err
		}
		match := results.FindStringSubmatch(printed)
		if match == nil {
			return nil, fmt.Errorf("%s has no %s:\n%s", b.pkg, b.name, printed)
		}
		nanoseconds, err := strconv.ParseFloat(match[1], 64)
		if err != nil {
			return nil, err
		}
		peak, err := megabytes(match[3])
		if err != nil {
			return nil, err
		}
		metrics := strings.Join(strings.Fields(strings.ReplaceAll(strings.TrimSpace(match[2]), "\t", ",")), " ")
		t = append(t, []string{b.label, figure(milliseconds(time.Duration(nanoseconds))), figure(peak), metrics})
	}
	return t, nil
}
