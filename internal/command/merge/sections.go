package merge

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/ekscfn/ekscfn/internal/template"
)

// rule says how two values of one key become one.
type rule int

const (
	mustEqual rule = iota
	uniteKeys
	uniteItems
	uniteLines
)

func ruleAt(path []string) rule {
	const console = "Metadata.AWS::CloudFormation::Interface"
	switch strings.Join(path, ".") {
	case "Description":
		return uniteLines
	case "Transform", console + ".ParameterGroups":
		return uniteItems
	case console, console + ".ParameterLabels":
		return uniteKeys
	}
	if len(path) == 1 || len(path) == 2 && (path[0] == "Mappings" || path[0] == "Globals") {
		return uniteKeys
	}
	return mustEqual
}

// withSectionsOrdered puts the sections that later templates added in their usual
// order. The first own nodes of root are the first template's, and keep their order.
func withSectionsOrdered(root *yaml.Node, own int) *yaml.Node {
	added := slices.Collect(slices.Chunk(root.Content[own:], 2))
	slices.SortStableFunc(added, func(a, b []*yaml.Node) int { return sectionRank(a[0].Value) - sectionRank(b[0].Value) })
	placed := *root
	placed.Content = nil
	for section := range slices.Chunk(root.Content[:own], 2) {
		for len(added) > 0 && sectionRank(added[0][0].Value) < sectionRank(section[0].Value) {
			placed.Content, added = append(placed.Content, added[0]...), added[1:]
		}
		placed.Content = append(placed.Content, section...)
	}
	placed.Content = append(placed.Content, slices.Concat(added...)...)
	return &placed
}

// sectionRank orders sections as AWS's manual does. Unknown ones come last.
func sectionRank(name string) int {
	order := []string{
		"AWSTemplateFormatVersion", "Transform", "Description", "Metadata", "Parameters",
		"Rules", "Mappings", "Conditions", "Globals", "Resources", "Outputs",
	}
	return slices.Index(append(order, name), name)
}

// unitedItems merges lists as sets. A single value counts as a list of one.
func unitedItems(kept, added *yaml.Node) *yaml.Node {
	items := template.Items(kept)
	united := distinct(slices.Concat(items, template.Items(added)))
	if slices.Equal(united, items) {
		return kept
	}
	// CloudFormation runs transforms in order, and SAM cannot read an unexpanded Fn::ForEach.
	extensions, sam := indexOfText(united, "AWS::LanguageExtensions"), indexOfText(united, "AWS::Serverless-2016-10-31")
	if 0 <= sam && sam < extensions {
		united[sam], united[extensions] = united[extensions], united[sam]
	}
	return &yaml.Node{Kind: yaml.SequenceNode, Content: united}
}

func distinct(items []*yaml.Node) []*yaml.Node {
	seen := map[string]bool{}
	return slices.DeleteFunc(items, func(item *yaml.Node) bool {
		form := template.AsWritten(item).Fingerprint()
		repeated := seen[form]
		seen[form] = true
		return repeated
	})
}

func indexOfText(items []*yaml.Node, text string) int {
	return slices.IndexFunc(items, func(item *yaml.Node) bool { return template.ScalarText(item) == text })
}

// maxDescriptionBytes is CloudFormation's limit.
const maxDescriptionBytes = 1024

// uniteLines joins two descriptions, each on a line of its own.
func (m *merger) uniteLines(kept, added template.Entry) *yaml.Node {
	text, addition := strings.TrimSpace(template.Resolve(kept.Value).Value), strings.TrimSpace(template.Resolve(added.Value).Value)
	switch {
	case containsLines(text, addition):
		return kept.Value
	case containsLines(addition, text):
		text = addition
	case len(text)+1+len(addition) > maxDescriptionBytes:
		added.Key.HeadComment += "\n# " + strings.Join(strings.Fields(addition), " ") // restoreComments keeps it as a comment.
		m.Notes = append(m.Notes, template.Problem{
			Position: m.position(added.Key),
			Message:  "this Description is not added to the first, since CloudFormation allows 1024 bytes",
		})
		return kept.Value
	default:
		text += "\n" + addition
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.LiteralStyle, Value: text}
}

func containsLines(text, lines string) bool {
	return strings.Contains("\n"+text+"\n", "\n"+lines+"\n")
}
