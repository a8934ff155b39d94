package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// functionTimeout is what the CDK gives its handlers.
const functionTimeout = time.Minute

// A function is a process behind Lambda's Runtime API. AWS's own emulator is no
// use here, as it would add more to an invocation than a warm poll takes.
type function struct {
	process  *exec.Cmd
	api      *httptest.Server
	events   chan []byte
	outcomes chan outcome
}

type outcome struct {
	body []byte
	err  error
}

// newFunction does not start the process, so the first invocation is a cold start.
func newFunction(ctx context.Context, command, env []string) *function {
	f := &function{
		process:  exec.CommandContext(ctx, command[0], command[1:]...),
		events:   make(chan []byte, 1),
		outcomes: make(chan outcome, 1),
	}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /2018-06-01/runtime/invocation/next", f.serveEvent)
	routes.HandleFunc("POST /2018-06-01/runtime/invocation/{id}/{outcome}", f.takeOutcome)
	f.api = httptest.NewServer(routes)
	f.process.Env = append([]string{"AWS_LAMBDA_RUNTIME_API=" + f.api.Listener.Addr().String()}, env...)
	return f
}

// invoke decodes the function's answer into result, and returns how long it took to come.
func (f *function) invoke(event, result any) (time.Duration, error) {
	payload, err := json.Marshal(event)
	if err != nil {
		return 0, err
	}

	start := time.Now()
	f.events <- payload
	if f.process.Process == nil {
		if err := f.process.Start(); err != nil {
			return 0, err
		}
	}
	select {
	case o := <-f.outcomes:
		return time.Since(start), cmp.Or(o.err, json.Unmarshal(o.body, result))
	case <-time.After(functionTimeout):
		return 0, fmt.Errorf("%s gave no answer in %v", f.process, functionTimeout)
	}
}

func (f *function) serveEvent(w http.ResponseWriter, r *http.Request) {
	select {
	case event := <-f.events:
		deadline := time.Now().Add(functionTimeout).UnixMilli()
		w.Header().Set("Lambda-Runtime-Aws-Request-Id", "request")
		w.Header().Set("Lambda-Runtime-Deadline-Ms", strconv.FormatInt(deadline, 10))
		_, _ = w.Write(event) // A process that has gone shows as a timeout.
	case <-r.Context().Done():
	}
}

func (f *function) takeOutcome(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if r.PathValue("outcome") == "error" {
		err = fmt.Errorf("%s failed: %s", f.process, body)
	}
	w.WriteHeader(http.StatusAccepted)
	f.outcomes <- outcome{body, err}
}

func (f *function) peakMegabytes() (float64, error) {
	peak, err := procField(fmt.Sprintf("/proc/%d/status", f.process.Process.Pid), "VmHWM")
	if err != nil {
		return 0, err
	}
	return megabytes(strings.TrimSuffix(peak, "kB"))
}

func (f *function) stop() {
	if f.process.Process != nil {
		_ = f.process.Process.Kill() // It may have ended by itself.
		_ = f.process.Wait()         // This reports the kill.
	}
	f.api.Close()
}
