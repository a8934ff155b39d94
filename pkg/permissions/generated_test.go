package permissions_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/pkg/permissions"
)

var update = flag.Bool("update", false, "rewrite the files that are generated from the table")

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile("../../" + path)
	require.NoError(t, err)
	return string(text)
}

func assertGenerated(t *testing.T, path, want string) {
	t.Helper()
	if *update {
		require.NoError(t, os.WriteFile("../../"+path, []byte(want), 0o600))
	}
	assert.Equal(t, want, read(t, path), "run: go test ./pkg/permissions -update")
}

const typeScript = `// Generated from pkg/permissions by "go test ./pkg/permissions -update". Do not edit.

/** One IAM statement that the handlers need. */
export interface Grant {
  readonly sid: string;
  /** "functions" is for the functions' own role, and the rest for the role that calls EKS. */
  readonly feature: "functions" | "clusters" | "profiles" | "checks" | "addons" | "onBehalf";
  readonly actions: string[];
  /** Each is "*", a list in braces such as "{keys}", or "service:resource", where "{cluster}" is a name or "*". */
  readonly resources: string[];
  readonly stringEquals?: Record<string, string[]>;
  /** Whether the creation role of aws-eks already has it. */
  readonly inCdkRole: boolean;
  /** Why the resources have a wildcard even for one named cluster. */
  readonly wildcardReason?: string;
}

export const GRANTS: Grant[] = %s;
`

func TestTheCDKPackageHasTheTable(t *testing.T) {
	type grant struct {
		Sid            string                 `json:"sid"`
		Feature        permissions.Feature    `json:"feature"`
		Actions        []string               `json:"actions"`
		Resources      []permissions.Resource `json:"resources"`
		StringEquals   map[string][]string    `json:"stringEquals,omitempty"`
		InCDKRole      bool                   `json:"inCdkRole"`
		WildcardReason string                 `json:"wildcardReason,omitempty"`
	}
	var grants []grant
	for _, g := range permissions.All() {
		grants = append(grants, grant{g.Sid, g.Feature, g.Actions, g.Resources, g.StringEquals, g.InCDKRole, g.Resources[0].WildcardReason()})
	}
	data, err := json.MarshalIndent(grants, "", "  ")
	require.NoError(t, err)
	assertGenerated(t, "cdk/lib/actions.generated.ts", fmt.Sprintf(typeScript, data))
}

func TestTheManualHasTheTable(t *testing.T) {
	const path = "docs/permissions.md"
	page := read(t, path)
	for _, grant := range permissions.All() {
		// A table follows a comment that names its feature.
		marker := fmt.Sprintf("<!-- generated: %s -->\n", grant.Feature)
		require.Contains(t, page, marker)
		page = regexp.MustCompile(marker+`(\|.*\n)*`).ReplaceAllLiteralString(page, marker+markdownTable(grant.Feature))
	}
	assertGenerated(t, path, page)
}

func markdownTable(feature permissions.Feature) string {
	var table strings.Builder
	table.WriteString("| Actions | On | Why | Without it |\n|---|---|---|---|\n")
	for _, grant := range permissions.All() {
		if grant.Feature == feature {
			fmt.Fprintf(&table, "| `%s` | %s | %s | %s |\n", strings.Join(grant.Actions, "`<br>`"), scopeOf(grant), grant.Purpose, grant.Without)
		}
	}
	return table.String()
}

func scopeOf(grant permissions.Grant) string {
	lists := map[permissions.Resource]string{
		permissions.Stacks:       "Each root stack and its nested stacks",
		permissions.AssumedRoles: "The roles in `AssumeRoleArn`",
		permissions.PassedRoles:  "The roles in `Config`",
		permissions.AddonRoles:   "The add-ons' roles",
		permissions.Keys:         "The key",
	}
	var lines []string
	for _, resource := range grant.Resources {
		line, isList := lists[resource]
		if !isList {
			pattern := string(resource[strings.Index(string(resource), ":")+1:])
			line = "`" + strings.ReplaceAll(pattern, "{cluster}", "NAME") + "`"
		}
		lines = append(lines, line)
	}
	for _, key := range slices.Sorted(maps.Keys(grant.StringEquals)) {
		lines = append(lines, fmt.Sprintf("if `%s` is `%s`", key, strings.Join(grant.StringEquals[key], "` or `")))
	}
	return strings.Join(lines, "<br>")
}
