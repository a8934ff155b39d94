package project

import (
	"errors"
	"slices"
)

// Pair finds the old stack of each new one, which has its name, account and
// Region. What either side leaves open matches anything, but an exact match wins.
func Pair(old, updated []*Stack) (predecessors map[*Stack]*Stack, removed []*Stack) {
	predecessors, removed = map[*Stack]*Stack{}, slices.Clone(old)
	equal := func(a, b string) bool { return a == b }
	for _, matches := range []func(a, b string) bool{equal, MayBeSame} {
		for _, stack := range updated {
			i := slices.IndexFunc(removed, func(o *Stack) bool {
				return matches(o.Name, stack.Name) && matches(o.Account, stack.Account) && matches(o.Region, stack.Region)
			})
			if i >= 0 && predecessors[stack] == nil {
				predecessors[stack] = removed[i]
				removed = slices.Delete(removed, i, i+1)
			}
		}
	}
	return predecessors, removed
}

// MayBeSame compares two names, accounts or Regions, of which an empty one is left open.
func MayBeSame(a, b string) bool {
	return a == b || a == "" || b == ""
}

// CheckComparable fails if one project is a template and the other has several
// stacks, since the template could be any of them.
func CheckComparable(a, b *Project) error {
	if a.IsAssembly != b.IsAssembly && len(a.Stacks)+len(b.Stacks) > 2 {
		return errors.New("a template goes with a cloud assembly only if that has one stack; give only templates or only assemblies")
	}
	return nil
}
