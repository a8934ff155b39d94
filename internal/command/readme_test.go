package command

import (
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheReadmeShowsWhatItsPlanPrints(t *testing.T) {
	readme, err := os.ReadFile("../../README.md")
	require.NoError(t, err)
	example := regexp.MustCompile("(?s)\nekscfn (plan [^#]*)#.*?```text\n(.*?)```").FindStringSubmatch(string(readme))
	require.NotNil(t, example)

	plan := exec.CommandContext(t.Context(), "ekscfn", strings.Fields(example[1])...) // TestMain puts it on the path.
	plan.Dir = "../.."
	output, err := plan.Output()

	exit, hasExited := errors.AsType[*exec.ExitError](err)
	require.True(t, hasExited, err)
	assert.Equal(t, 3, exit.ExitCode())
	assert.Equal(t, example[2], string(output))
}
