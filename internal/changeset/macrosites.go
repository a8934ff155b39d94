package changeset

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
)

// macroSite is a part of a template that a macro writes, and that may decide about a cluster.
type macroSite struct {
	// inputs are what the macros are given.
	inputs []*template.Value
	// readsTemplate is set if the outcome also depends on parameters, conditions and other resources.
	readsTemplate bool
	files         includes
	// isTransform is set for a macro that gets the whole template.
	isTransform bool
	// isResource is set if the site is one resource.
	isResource bool
	// hasOnlyDependents is set if it makes no cluster, but node groups, for example.
	hasOnlyDependents bool
}

// macroSites finds a stack's macros, by the name that --skip takes: that of a
// macro in the Transform section, of another section, or of an entry of Resources.
func macroSites(stack *project.Instance) map[string]*macroSite {
	f := siteFinder{stack, map[string]*macroSite{}}
	if stack == nil {
		return f.sites
	}
	root := stack.Document().Root
	for _, name := range stack.Template.OwnTransforms() {
		f.addTransform(name)
	}
	for _, section := range template.Entries(root) {
		f.add(section.Name, true, stack.MacroCallsOf(section, root)...)
		switch section.Name {
		case "Parameters", "Mappings", "Conditions":
			f.add(section.Name, false, stack.MacroCalls(section.Value)...)
		case "Modules": // aws cloudformation package expands them.
			f.add(section.Name, true, template.MacroCall{Name: template.IncludeMacro, Arguments: template.AsWritten(section.Value)})
		case "Outputs":
			if stack.Path != "" { // The parent may give an output to a cluster.
				f.add(section.Name, true, stack.MacroCalls(section.Value)...)
			}
		case "Resources":
			f.addResources(section.Value)
		}
	}
	return f.sites
}

// siteWithin returns the macros within one resource, as a site that has no inputs if there are none.
func siteWithin(tree *project.Tree, path string) *macroSite {
	stack := StackOf(tree, path)
	f := siteFinder{stack, map[string]*macroSite{path: {}}}
	f.add(path, false, stack.MacroCalls(tree.Declaration(path).Node)...)
	return f.sites[path]
}

func (s *Set) haveSameInputs(old, updated *macroSite) bool {
	return s.sources.areSame(old.files, updated.files) && slices.EqualFunc(old.inputs, updated.inputs, template.Same)
}

// addTransform adds a macro that gets the whole template. It is taken to make no cluster from
// the texts for people, from the parameters' constraints, or from a nested stack, which is planned by itself.
func (f siteFinder) addTransform(name string) {
	site := &macroSite{readsTemplate: true, isTransform: true}
	f.sites[name] = site
	for _, section := range template.Entries(f.stack.Document().Root) {
		given := template.AsWritten(section.Value)
		switch section.Name {
		case "Description", "Parameters", "Rules", "Conditions", "Mappings": // readsTemplate covers what counts of them.
			continue
		case "Outputs":
			if f.stack.Path == "" {
				continue
			}
		case "Metadata", "Resources":
			given.Fields = slices.DeleteFunc(given.Fields, func(entry template.Field) bool {
				return entry.Key == "AWS::CloudFormation::Interface" || project.IsNestedStack(entry.Value.Get("Type").Text) && isPlain(entry.Value)
			})
		}
		site.inputs = append(site.inputs, given)
	}
}

// isPlain reports whether CloudFormation knows all of a resource's attributes.
func isPlain(resource *template.Value) bool {
	return !slices.ContainsFunc(resource.Fields, func(f template.Field) bool { return !template.IsAttribute(f.Key) })
}

type siteFinder struct {
	stack *project.Instance
	sites map[string]*macroSite
}

func (f siteFinder) addResources(resources *yaml.Node) {
	f.add("Fn::Transform", true, shortFormCalls(f.stack, resources)...)
	for _, entry := range template.Entries(resources) {
		switch d := f.stack.Declaration(entry.Name); {
		case d.IsMacro() && (entry.Name == "Fn::Transform" || mayHold(d.Node, MayBeOrHoldCluster)):
			f.add(entry.Name, true, f.stack.MacroCallsOf(entry, resources)...)
		case d.IsMacro() && mayHold(d.Node, isKeyOrRole):
			f.add(entry.Name, false, template.MacroCall{Name: template.IncludeMacro, Arguments: f.stack.Evaluate(entry.Value)})
		case IsDependent(d.Type):
			if f.add(entry.Name, false, f.stack.MacroCalls(d.Node)...); f.sites[entry.Name] != nil {
				f.sites[entry.Name].hasOnlyDependents, f.sites[entry.Name].isResource = true, true
			}
		case d.IsMacro() && mayHold(d.Node, IsDependent):
			f.add(entry.Name, true, f.stack.MacroCallsOf(entry, resources)...)
			f.sites[entry.Name].hasOnlyDependents = true
		case !d.IsMacro() && (d.Type == "" || MayBeOrHoldCluster(d.Type)):
			f.add(entry.Name, true, f.stack.MacroCalls(d.Node)...)
			if site := f.sites[entry.Name]; site != nil {
				site.isResource = true
				site.inputs = append(site.inputs, f.stack.Resource(entry.Name).Exists)
			}
		}
	}
}

// shortFormCalls finds the macro in "Resources: !Transform {...}".
func shortFormCalls(stack *project.Instance, n *yaml.Node) []template.MacroCall {
	if template.Resolve(n).Tag != "!Transform" {
		return nil
	}
	return stack.MacroCalls(n)
}

// mayHold reports whether a loop may expand to a resource of some types.
func mayHold(loop *yaml.Node, includes func(resourceType string) bool) bool {
	var holds func(v *template.Value) bool
	holds = func(v *template.Value) bool {
		return slices.ContainsFunc(v.Items, holds) || slices.ContainsFunc(v.Fields, func(f template.Field) bool {
			return f.Key == "Fn::Transform" || f.Key == "Type" && (includes(f.Value.Text) || f.Value.Kind == template.Map) || holds(f.Value)
		})
	}
	return holds(template.AsWritten(loop))
}

func (f siteFinder) add(id string, readsTemplate bool, calls ...template.MacroCall) {
	for _, call := range calls {
		site := cmp.Or(f.sites[id], &macroSite{})
		f.sites[id] = site
		site.inputs = append(site.inputs, call.Arguments)
		site.readsTemplate = site.readsTemplate || readsTemplate || call.Name != template.IncludeMacro
		if call.Name != template.IncludeMacro { // which alone does not read what is around it
			site.inputs = append(site.inputs, template.AsWritten(call.Scope))
		}
		known := len(site.files.docs)
		site.files.add(f.stack, f.stack.Template, call.Arguments)
		for _, doc := range site.files.docs[known:] { // What a file refers to may change while the file does not.
			site.inputs = append(site.inputs, f.stack.Evaluate(doc.Root))
		}
	}
}
