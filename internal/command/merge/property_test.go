package merge

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/ekscfn/ekscfn/internal/template"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // unless the command line gives another
	os.Exit(m.Run())
}

// spellings holds ways to write a few values. A key's value is the one at its
// number, so that two templates never conflict. Each ¶ is a place for a comment.
var spellings = [][]string{
	{" 1.30¶", "¶\n  1.30¶"},
	{" !Ref X¶", " {Ref: X}¶", "¶\n  Ref: 'X'¶"},
	{" [007, !GetAtt A.B]¶", " [¶\n  007,¶\n  {'Fn::GetAtt': [A, B]}¶\n  ]¶", "¶\n  - 007¶\n  - !GetAtt¶\n    - A¶\n    - B¶"},
	{"¶\n  a: []¶\n  b:¶", " {¶\n  b: null,¶\n  a: [¶\n  ]¶\n  }¶", "¶\n  <<: {a: []}¶\n  b: ~¶"},
	{" |¶\n  a # b\n\n  c", ` "a # b\n\nc\n"¶`},
	{" !If¶\n  - c¶\n  - - k: v¶\n  - !Ref AWS::NoValue¶", " {'Fn::If': [c, [{k: v}], {Ref: 'AWS::NoValue'}]}¶"},
}

var (
	commentPlace = regexp.MustCompile("¶")
	comment      = regexp.MustCompile(`# note \w+\.`)
)

// drawTemplate writes a template with any mix of styles, anchors, aliases and comments.
func drawTemplate(t *rapid.T, name string) string {
	var text strings.Builder
	anchored := map[int]string{}
	sections := rapid.SampledFrom([]string{"Conditions", "Resources", "Outputs", "Other"})
	for _, section := range rapid.SliceOfNDistinct(sections, 1, 4, rapid.ID).Draw(t, "sections") {
		text.WriteString(section + ":¶\n")
		for _, key := range rapid.SliceOfDistinct(rapid.IntRange(0, 11), rapid.ID).Draw(t, "keys") {
			which := key % len(spellings)
			value := rapid.SampledFrom(spellings[which]).Draw(t, "spelling")
			switch anchor := fmt.Sprint("x", len(anchored)); {
			case !rapid.Bool().Draw(t, "shared"):
			case anchored[which] != "":
				value = " *" + anchored[which] + "¶"
			default:
				value, anchored[which] = " &"+anchor+value, anchor
			}
			gap := rapid.SampledFrom([]string{"", "", "\n", " ¶\n", "\n ¶\n", " ¶\n\n", "\n ¶\n\n"}).Draw(t, "gap")
			fmt.Fprintf(&text, "%s  K%d:%s\n", gap, key, strings.ReplaceAll(value, "\n", "\n  "))
		}
	}
	notes := 0
	return commentPlace.ReplaceAllStringFunc(text.String(), func(string) string {
		if notes++; rapid.IntRange(0, 3).Draw(t, "comment") < 3 {
			return ""
		}
		return fmt.Sprintf(" # note %s%d.", name, notes)
	})
}

// definitions lists what a template means.
func definitions(t *rapid.T, text string) map[string]string {
	doc, err := template.Load("t", strings.NewReader(text))
	require.NoError(t, err, text)
	all := map[string]string{}
	for _, section := range template.Entries(doc.Root) {
		all[section.Name] = ""
		for _, entry := range template.Entries(section.Value) {
			all[section.Name+"."+entry.Name] = template.AsWritten(entry.Value).Fingerprint()
		}
	}
	return all
}

func TestMergingKeepsEverythingAndAddsNothingTwice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := drawTemplate(t, "a"), drawTemplate(t, "b")
		t.Log("\n" + a + "---\n" + b)
		result := mergeTexts(t, a, b)
		require.Empty(t, result.Conflicts)
		merged := string(result.Text)

		want := definitions(t, a)
		maps.Copy(want, definitions(t, b))
		require.Equal(t, want, definitions(t, merged), merged)
		require.Equal(t, want, definitions(t, string(mergeTexts(t, b, a).Text)), "in the other order")
		require.Subset(t, comment.FindAllString(merged, -1), comment.FindAllString(a+b, -1), merged)
		require.Equal(t, merged, string(mergeTexts(t, merged, a, b).Text), "merged again")
	})
}
