package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
)

// output runs a program and returns all that it printed.
func output(ctx context.Context, name string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, name, args...)
	printed, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, printed)
	}
	return string(printed), nil
}

func describeMachine(ctx context.Context) (string, error) {
	processor, err := procField("/proc/cpuinfo", "model name")
	if err != nil {
		processor = runtime.GOARCH // Arm kernels name no model.
	}
	node, err := output(ctx, "node", "--version")
	return fmt.Sprintf("Measured on %d cores of %s, under Linux, with %s and Node %s.",
		runtime.NumCPU(), processor, runtime.Version(), strings.TrimSpace(node)), err
}

// procField returns a value from a file of "name: value" lines.
func procField(path, name string) (string, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	for line := range strings.Lines(string(content)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value), nil
		}
	}
	return "", fmt.Errorf("%s has no %s", path, name)
}

// megabytes converts the kernel's unit of memory, which is 1024 bytes.
func megabytes(kibibytes string) (float64, error) {
	count, err := strconv.ParseFloat(strings.TrimSpace(kibibytes), 64)
	return count * 1024 / 1e6, err
}
