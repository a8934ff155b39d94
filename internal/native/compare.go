package native

import "github.com/ekscfn/ekscfn/internal/template"

func same(a, b *template.Value) bool { return a.Fingerprint() == b.Fingerprint() }

func differ(a, b *template.Value) bool { return a.Known() && b.Known() && !same(a, b) }
