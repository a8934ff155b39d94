package stacktree

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"
)

// Template holds what the checks need of a template's resources, by logical ID.
type Template map[string]Declaration

// Declaration is a resource in a template. Either value may be an intrinsic function.
type Declaration struct {
	DeletionPolicy any `yaml:"DeletionPolicy"`
	Properties     any `yaml:"Properties"`
}

// ParseTemplate reads what GetTemplate returns. That turns each character beyond ASCII into a
// question mark, which can make YAML invalid, but a valid template may have some of its own.
func ParseTemplate(body string) (Template, error) {
	body = strings.TrimLeft(body, "?\ufeff")
	if template, err := parse([]byte(body)); err == nil {
		return template, nil
	}
	return parse([]byte(strings.ReplaceAll(body, "?", "_")))
}

func parse(text []byte) (Template, error) {
	var document struct {
		Resources Template `yaml:"Resources"`
	}
	if json.Valid(text) {
		err := json.Unmarshal(text, &document)
		return document.Resources, err
	}
	loader, err := yaml.NewLoader(bytes.NewReader(text), yaml.WithUniqueKeys(false)) // CloudFormation accepts a key twice.
	if err == nil {
		err = loader.Load(&document)
	}
	return document.Resources, err
}

// targets returns the path of every key or nested stack that an alias in the stack may refer to,
// whichever functions it uses. Those of other words in its TargetKeyId lead nowhere.
func (d Declaration) targets(stack *Stack) (paths []string) {
	properties, _ := d.Properties.(map[string]any)
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(fmt.Sprint(properties["TargetKeyId"]), isSeparator) {
		paths = append(paths, stack.pathTo(word))
	}
	return paths
}
