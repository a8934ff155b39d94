// Package serve serves the simulated account on loopback.
package serve

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/ekscfn/ekscfn/internal/command/cli"
	"github.com/ekscfn/ekscfn/internal/simulator"
)

// maxSpeed keeps the virtual clock, which ends after 292 years, going for ten days.
const maxSpeed = 10_000

type serveOptions struct {
	address string
	region  string
	speed   int64
}

// Command returns "ekscfn serve".
func Command() *cobra.Command {
	var options serveOptions
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the simulated EKS, STS and CloudFormation over HTTP",
		Long: `Serve runs the simulator for other programs, such as the functions under
sam local invoke. Point AWS_ENDPOINT_URL at the URL that it prints; any
credentials will do. Each call is logged to standard error.

A stack that it is asked about by ARN, as the functions do, reads
UPDATE_IN_PROGRESS. It keeps everything in memory, and has no authentication.`,
		Example: `  ekscfn serve
  ekscfn serve --address 127.0.0.1:0 --speed 600`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              options.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&options.address, "address", "127.0.0.1:4566", "listen on `HOST:PORT`; port 0 picks a free one")
	flags.StringVar(&options.region, "region", "us-east-1", "use `REGION` in ARNs and endpoints")
	flags.Int64Var(&options.speed, "speed", 60, "let `N` simulated seconds pass each second")
	return cmd
}

func (o *serveOptions) run(cmd *cobra.Command, _ []string) error {
	if o.speed < 1 || o.speed > maxSpeed {
		return fmt.Errorf("--speed must be from 1 to %d", maxSpeed)
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", o.address)
	if err != nil {
		return fmt.Errorf("%w; choose another --address", err)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "http://%s\n", listener.Addr())
	if address, ok := listener.Addr().(*net.TCPAddr); ok && !address.IP.IsLoopback() {
		cli.Note(cmd, "whoever can reach this address can use the simulator")
	}

	server := &http.Server{Handler: o.simulator(cmd.ErrOrStderr()), ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (o *serveOptions) simulator(w io.Writer) *simulator.Simulator {
	opened := time.Now()
	// The functions that call it go by the real date, and must not take a new cluster for an old one.
	sinceStartTime := max(opened.Sub(simulator.StartTime()), 0)
	sim := simulator.New(simulator.Options{
		Region:             o.region,
		UnknownStackStatus: "UPDATE_IN_PROGRESS",
		Elapsed:            func() time.Duration { return sinceStartTime + time.Since(opened)*time.Duration(o.speed) },
	})
	logger := log.New(w, "", 0)
	sim.SetHooks(simulator.Hooks{After: func(context.Context, simulator.Call) error {
		for _, call := range sim.TakeCalls() { // Taken, so that memory stays flat.
			logger.Println(cli.Safe(callLine(call)))
		}
		return nil
	}})
	return sim
}

func callLine(call simulator.Call) string {
	line := strings.TrimSpace(fmt.Sprintf("%s %s:%s %s", call.At.Format(time.TimeOnly), call.Service, call.Operation, call.Cluster))
	if call.Err != nil {
		line += ": " + call.Err.Error()
	}
	return line
}
