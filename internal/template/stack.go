package template

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"go.yaml.in/yaml/v4"
)

// Options say what is known about a deployment. The zero value knows nothing
// but the template's defaults.
type Options struct {
	// Parameters may be unknown values, such as those that a parent stack passes down.
	Parameters Parameters
	// Pseudo holds pseudo parameters by name, such as "AWS::Region".
	Pseudo map[string]string
	// NestedAt is a nested stack's path. It tells the stack's unknown name and ID from those of the others.
	NestedAt string
	// Deployed answers Ref (attribute is empty) and Fn::GetAtt for a resource.
	// Where it is nil or returns nil, the answer is unknown.
	Deployed func(logicalID, attribute string) *Value
	// Outside answers for a value that another stack or Parameter Store holds, given
	// its name. Where it is nil or returns nil, the answer is unknown.
	Outside func(source Source, name *Value) *Value
	// Secrets names parameters to treat as NoEcho, besides those that say so.
	Secrets []string
	// MayBeRewritten says that a macro of a parent stack may rewrite Parameters, so one that is not allowed is unknown.
	MayBeRewritten bool
	// IgnoreDefaults leaves a parameter unknown unless Parameters has it.
	IgnoreDefaults bool
	// Guess is for simulations, which need a value for everything. An unknown
	// condition is false, a parameter without a value takes its first allowed one,
	// and in a project's tree a resource gets a new made-up ID when a change would replace it.
	Guess bool
	// Budget lets stacks share one limit on evaluation. If nil, the stack has its own.
	Budget *Budget
}

// Stack evaluates a template. It is not safe for concurrent use.
type Stack struct {
	// doc has its loops expanded.
	doc          *Document
	options      Options
	loopProblems map[Problem]bool
	// loopByKey holds the name of the outermost loop that made a key.
	loopByKey map[*yaml.Node]string
	// hasMacros is set if the template may hold names and functions that it does not show.
	hasMacros bool

	// Caches that depend only on the document and the parameters. Forks share them.
	declarations func() []Declaration
	indexes      map[*yaml.Node]map[string]Entry
	parameters   map[string]*Value
	mapped       map[*yaml.Node]*Value
	candidates   map[lookupKey]candidates

	// Assumptions, and the caches that depend on them or on Options.Deployed. Each fork has its own.
	assumed    map[string]*Value // by a condition's name, or an expression's fingerprint
	conditions map[string]*Value
	branches   map[Branch]*Stack

	// The state of the evaluation in progress.
	depth     int
	inMapping bool
}

// NewStack returns an evaluator of a template, with each Fn::ForEach expanded
// whose collection is known.
func NewStack(doc *Document, options Options) *Stack {
	options.Budget = cmp.Or(options.Budget, &Budget{})
	s := Stack{
		loopProblems: map[Problem]bool{},
		loopByKey:    map[*yaml.Node]string{},
		hasMacros:    true, // until the loops are expanded
		doc:          doc,
		options:      options,
		indexes:      map[*yaml.Node]map[string]Entry{},
		parameters:   map[string]*Value{},
		mapped:       map[*yaml.Node]*Value{},
		candidates:   map[lookupKey]candidates{},
		assumed:      map[string]*Value{},
	}
	s.expandLoops()
	s.hasMacros, s.declarations = s.doc.hasMacros(), sync.OnceValue(s.doc.Declarations)
	return s.fork()
}

// WithOptions returns another evaluator of the same resources, with changed
// options. The loops stay as they are expanded here, and the budget is shared.
func (s *Stack) WithOptions(change func(*Options)) *Stack {
	options := s.options
	change(&options)
	return NewStack(s.doc, options)
}

// Document returns the template with its loops expanded. Positions are those of the file.
func (s *Stack) Document() *Document {
	return s.doc
}

// Err returns a [Problem] if evaluation has used up its [Budget]. Check it after
// the last evaluation and before acting on any result.
func (s *Stack) Err() error {
	return s.options.Budget.Err()
}

// fork returns a copy that can take further assumptions without affecting s.
func (s *Stack) fork() *Stack {
	other := *s
	other.assumed = maps.Clone(s.assumed)
	other.conditions, other.branches = map[string]*Value{}, map[Branch]*Stack{}
	return &other
}

// entry looks a key up, with an index if the mapping is large. A missing entry is zero.
func (s *Stack) entry(mapping *yaml.Node, name string) Entry {
	const fewNodes = 16
	if mapping == nil || len(mapping.Content) <= fewNodes && !slices.ContainsFunc(mapping.Content, isMergeKey) {
		return find(mapping, name)
	}
	if s.indexes[mapping] == nil {
		s.indexes[mapping] = Index(mapping)
	}
	entry := s.indexes[mapping][name]
	entry.Value = Resolve(entry.Value)
	return entry
}

func (s *Stack) section(name string) *yaml.Node {
	return s.entry(s.doc.Root, name).Value
}

func (s *Stack) definition(section, name string) *yaml.Node {
	return s.entry(s.section(section), name).Value
}

// maxCalls bounds the recursion through functions, conditions and resources.
const maxCalls = 50_000

func (s *Stack) withDepthLimit(evaluate func() *Value) *Value {
	if s.depth >= maxCalls {
		return invalid("a chain of references is longer than the limit of %d", maxCalls)
	}
	s.depth++
	v := evaluate()
	s.depth--
	return v
}
