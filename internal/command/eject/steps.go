package eject

import (
	"encoding/json"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/ekscfn/ekscfn/internal/command/migration"
	"github.com/ekscfn/ekscfn/internal/template"
)

// resourceImport is an item of create-change-set's --resources-to-import.
type resourceImport struct {
	ResourceType       string            `json:"ResourceType"`
	LogicalResourceID  string            `json:"LogicalResourceId"`
	ResourceIdentifier map[string]string `json:"ResourceIdentifier"`
}

func (e *ejection) addImport(predecessor template.Declaration, logicalID string, target nativeType, properties *yaml.Node) {
	identifier := map[string]string{}
	for _, key := range target.identifiers {
		identifier[key] = e.identifier(predecessor, key, template.Lookup(properties, key))
	}
	e.names[logicalID] = identifier[target.nameKey]
	switch exists := e.deployed.Resource(predecessor.LogicalID).Exists; {
	case exists.Is("false"):
		return
	case !exists.Known():
		e.Notef("%s has a condition; if that is false in your stack, leave %s out of the import mapping", predecessor.LogicalID, logicalID)
	}
	e.imports = append(e.imports, resourceImport{target.name, logicalID, identifier})
}

// identifier returns a name if it is known, and otherwise a placeholder that is not a valid name.
func (e *ejection) identifier(predecessor template.Declaration, key string, name *yaml.Node) string {
	if function, argument := template.Function(name); function == "Ref" && e.names[argument.Value] != "" {
		return e.names[argument.Value]
	}
	if v := e.deployed.Evaluate(name); v.Kind == template.Text {
		return v.Text
	}
	placeholder := fmt.Sprintf("(the %s of %s)", key, predecessor.LogicalID)
	e.Notef("only the deployed stack knows %s, so fill it into the import mapping", strings.Trim(placeholder, "()"))
	return placeholder
}

func (e *ejection) steps() []migration.Step {
	return []migration.Step{
		migration.RetainStep(e.Predecessors(), "They go beside Type, not under Properties. Without them, step 4 deletes what you import."),
		{Text: "Save this import mapping as import.json.", Verbatim: e.importMapping()},
		{
			Text: "Merge this output into the template with `ekscfn merge`, and change nothing else. " +
				"Create the import change set with your usual parameters and capabilities, and execute it.",
			Verbatim: []string{
				`aws cloudformation create-change-set --stack-name STACK --change-set-name eject \`,
				`  --change-set-type IMPORT --resources-to-import file://import.json \`,
				`  --template-body file://importing.yaml`,
			},
		},
		e.RemoveStep(),
		{Text: "Remove the ekscfn:* tags with `aws eks untag-resource`. Then detect drift on the stack, since an import does not compare the settings."},
	}
}

// importMapping returns JSON with one resource on each line.
func (e *ejection) importMapping() []string {
	lines := []string{"["}
	for i, item := range e.imports {
		line, _ := json.Marshal(item) // It holds only strings.
		if i < len(e.imports)-1 {
			line = append(line, ',')
		}
		lines = append(lines, "  "+string(line))
	}
	return append(lines, "]")
}
