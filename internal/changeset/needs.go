package changeset

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
)

// Need is a value that a cluster's key or role may have.
type Need struct {
	isKey     bool
	value     *template.Value
	certainty Certainty
	account   string
	// mayBeAny is set if the value has too many alternatives to go through.
	mayBeAny bool
}

// maxNeeds ends the search through a text that joins many undecided parts.
const maxNeeds = 10_000

// Needs lists what a cluster's keyArn or roleArn stands for, or a value that may hold
// one: each of its parts, all that those may come from, and the key behind an alias.
func (s *Set) Needs(value *template.Value, isKey bool, certainty Certainty) (needs []Need) {
	seen := sets.New[string]()
	var add func(v *template.Value, certainty Certainty)
	add = func(v *template.Value, certainty Certainty) {
		v.Walk(nil, func(_ *field.Path, leaf *template.Value) {
			if seen.Has(leaf.Fingerprint()) {
				return
			}
			seen.Insert(leaf.Fingerprint())
			if alias, _ := s.writtenAs(aliasTarget, aliasIn(leaf)); isKey && alias.Old != nil {
				add(alias.Old, certainty)
				return
			}
			if len(needs) > maxNeeds {
				needs[maxNeeds] = Need{isKey: isKey, value: leaf, certainty: Maybe, mayBeAny: true}
				return
			}
			needs = append(needs, Need{isKey, leaf, certainty, cmp.Or(AccountOf(leaf), s.stack.Pseudo["AWS::AccountId"]), false})
			for _, origin := range s.origins(leaf) {
				add(origin, Maybe)
			}
		})
	}
	add(value, certainty)
	return needs
}

var entryVersion = regexp.MustCompile(`:\w+$`)

// origins lists what an unknown value may come from: its alternatives, the project's secrets,
// the targets of an alias that several stacks write, entries in Parameter Store of any version, and the properties of a custom resource.
func (s *Set) origins(v *template.Value) []*template.Value {
	entries := slices.Clone(Find[written](s.options.View, keyOf(aliasTarget, aliasIn(v))))
	for _, symbol := range v.Symbols {
		entries = append(entries, Find[written](s.options.View, keyOf(entryValue, template.NewUnknown(symbol)))...)
	}
	if v.SecureService() == string(template.SecretsManager) {
		entries = append(entries, s.entriesLike(template.SecretsManager, template.Wildcard)...)
	}
	for _, name := range v.EntriesRead() {
		entries = append(entries, s.entriesLike(template.ParameterStore, entryVersion.ReplaceAllString(name.Pattern(), ""))...)
	}
	origins := v.Alternatives()
	for _, entry := range entries {
		origins = append(origins, cmp.Or(entry.Old, entry.New))
	}
	for _, symbol := range v.Symbols {
		path, _, _ := strings.Cut(strings.TrimPrefix(symbol.Name, s.options.Prefix), ".")
		if t := s.Old.Declaration(path).Type; strings.HasPrefix(t, "Custom::") || t == "AWS::CloudFormation::CustomResource" {
			origins = append(origins, s.Old.Resource(path).Properties)
		}
	}
	return origins
}

// aliasIn returns the end of a key's ARN that may be the name of an alias.
func aliasIn(key *template.Value) *template.Value {
	start := strings.LastIndex(key.Text, "alias/")
	if start < 0 {
		start = strings.LastIndex(key.Text, ":${") + 1
	}
	return template.NewText(key.Text[start:])
}

var arnInText = regexp.MustCompile(`:(role|key|alias)/[\w+=.@/` + template.Wildcard + `-]+`)

// arnsIn returns the ends of the ARNs of roles, keys and aliases that are spelled anywhere within a value.
func arnsIn(v *template.Value) *template.Value {
	found := &template.Value{Kind: template.List}
	v.Walk(nil, func(_ *field.Path, leaf *template.Value) {
		for _, end := range arnInText.FindAllString(leaf.Pattern(), -1) {
			found.Items = append(found.Items, template.NewText(end))
		}
	})
	return found
}

// Breaks says whether the loss takes away what is needed.
func (l Loss) Breaks(need Need) Certainty {
	mayBeItsAccount := project.MayBeSame(l.account, need.account) || l.isReferredToBy(need.value)
	if need.isKey != isKey(l.Type) || !mayBeItsAccount || l.unlessItIs != "" && need.value.Is(l.unlessItIs) {
		return No
	}
	if need.mayBeAny {
		return Maybe
	}
	return min(l.isNamedBy(need.value), l.Certainty, need.certainty)
}

func (l Loss) isNamedBy(value *template.Value) Certainty {
	for _, name := range append(slices.Clip(l.ids), l.name.Text) {
		if name != "" && strings.HasSuffix(strings.ToLower("/"+value.Text), strings.ToLower("/"+name)) {
			return Yes
		}
	}
	if l.isReferredToBy(value) || mayEndWith(value, l.name) || l.mayBeSpelled(strings.ToLower(value.Pattern())) {
		return Maybe
	}
	return No
}

// isReferredToBy reports whether a value is computed from one of the resource's unknown IDs, which may come from another account.
func (l Loss) isReferredToBy(value *template.Value) bool {
	return slices.ContainsFunc(l.ids, func(id string) bool { return strings.HasPrefix(id, "${") && strings.Contains(value.Text, id) })
}

// mayEndWith reports whether an ARN ends with a name, or one of its alternatives, after a slash or an unknown part such as a path.
func mayEndWith(arn, name *template.Value) bool {
	start, endsWithIt := strings.CutSuffix(strings.ToLower(arn.Text), strings.ToLower(name.Text))
	if name.Text != "" && endsWithIt && (strings.HasSuffix(start, "/") || strings.HasSuffix(start, "}")) {
		return true
	}
	return slices.ContainsFunc(name.Alternatives(), func(choice *template.Value) bool { return mayEndWith(arn, choice) })
}

var keyOrAlias = regexp.MustCompile(`(^|:)(key|alias)/`)

// mayBeSpelled reports whether an ARN's text may name the resource. Nothing suggests that of a name that comes from outside as a whole.
func (l Loss) mayBeSpelled(pattern string) bool {
	name, isIDUnknown := pattern[strings.LastIndex(pattern, "/")+1:], strings.HasPrefix(l.ids[0], "${")
	switch {
	case strings.Trim(name, template.Wildcard) == "":
		return false
	case isKey(l.Type):
		return isIDUnknown && keyOrAlias.MatchString(pattern)
	case l.name.Kind == template.Absent:
		return isIDUnknown && mayBeGeneratedFor(l.Path, name)
	}
	return strings.Contains(pattern, "role/") && template.MayMatch(name, strings.ToLower(l.name.Pattern()))
}
