// Command ekscfn shows what a deploy will do to an EKS cluster before it runs.
package main

import (
	"os"
	"runtime/debug"

	"github.com/ekscfn/ekscfn/internal/command"
)

// version is in the source, so that it is right however the command is built.
// The Makefile reads it, and a test compares it with the CDK package's.
const version = "0.3.0"

func main() {
	// A large template then takes less memory, for a few percent more time.
	debug.SetGCPercent(50)
	os.Exit(command.Run(version, os.Args[1:]))
}
