package stacktree

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Template holds what the checks need of a template's resources, by logical ID.
type Template map[string]Declaration

// Declaration is a resource in a template. Either value may be an intrinsic function.
type Declaration struct {
	DeletionPolicy any `yaml:"DeletionPolicy"`
	Properties     any `yaml:"Properties"`
}

// ParseTemplate reads what GetTemplate returns.
func ParseTemplate(body string) (Template, error) {
	// GetTemplate turns each character beyond ASCII into a question mark, which has a meaning in YAML.
	text := []byte(strings.ReplaceAll(strings.TrimLeft(body, "?\ufeff"), "?", "_"))
	var document struct {
		Resources Template `yaml:"Resources"`
	}
	if json.Valid(text) {
		err := json.Unmarshal(text, &document)
		return document.Resources, err
	}
	err := yaml.Load(text, &document, yaml.WithUniqueKeys(false)) // CloudFormation accepts a key twice.
	return document.Resources, err
}

// target returns the logical ID in an alias's Ref, Fn::GetAtt or Fn::Sub.
func (d Declaration) target() string {
	properties, _ := d.Properties.(map[string]any)
	for value := properties["TargetKeyId"]; ; {
		switch v := value.(type) {
		case string:
			logicalID, _, _ := strings.Cut(strings.Trim(v, "${}"), ".")
			return logicalID
		case map[string]any:
			value = slices.Collect(maps.Values(v))
		case []any:
			value = append(v, nil)[0]
		default:
			return ""
		}
	}
}
