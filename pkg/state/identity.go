package state

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"strings"

	"github.com/ekscfn/ekscfn/pkg/cfn"
)

// Owner is a label for people, an @, and a digest of the stack's ID and the logical ID.
type Owner string

const (
	maxLabel    = 80
	ownerDigest = 16
)

// OwnerOf returns the owner on whose behalf a request comes.
func OwnerOf(event cfn.Event) Owner {
	label := Plain(event.StackName()+"/"+event.LogicalResourceID, maxLabel)
	return Owner(label + "@" + digest(ownerDigest, event.StackID, event.LogicalResourceID))
}

// NativeOwner returns the owner that CloudFormation's own tags name, if any.
func NativeOwner(tags map[string]string) Owner {
	const prefix = "aws:cloudformation:"
	stack := cmp.Or(tags[prefix+"stack-id"], tags[prefix+"stack-name"])
	if stack == "" {
		return ""
	}
	return OwnerOf(cfn.Event{StackID: stack, LogicalResourceID: tags[prefix+"logical-id"]})
}

// IsNamed reports whether text is the owner's STACK/LogicalId, in any letter case.
func (o Owner) IsNamed(text string) bool {
	return text != "" && strings.EqualFold(Plain(strings.TrimSpace(text), maxLabel), o.Label())
}

// Is reports whether two owners are the same, by their digests alone.
func (o Owner) Is(other Owner) bool {
	return o.digest() == other.digest()
}

// Excludes reports whether the resource belongs to someone other than the claimant.
// One without an owner is anyone's, since the CDK's handler tags nothing.
func (o Owner) Excludes(claimant Owner) bool {
	return o != "" && !o.Is(claimant)
}

// Label returns the part of the owner that is for people.
func (o Owner) Label() string {
	label, _, _ := strings.Cut(string(o), "@")
	return label
}

// AsWriter returns what stands for the owner in its records.
func (o Owner) AsWriter() string { return digest(6, o.digest()) }

func (o Owner) digest() string {
	return string(o[strings.LastIndex(string(o), "@")+1:])
}

// IDOf returns what identifies a request in the tags.
func IDOf(event cfn.Event) string {
	return digest(12, event.StackID, event.LogicalResourceID, event.RequestID)
}

// Fingerprint returns a digest of a resource's properties, or of what they mean. It is a hint
// about how two requests relate, and never identifies a resource.
func Fingerprint(meaning ...any) string {
	text, _ := json.Marshal(meaning) // They are plain values. Keys are sorted, so their order does not count.
	return digest(8, string(text))
}

func digest(length int, parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return base64.RawURLEncoding.EncodeToString(sum[:])[:length]
}

// Plain cuts text to a length, and replaces what is not an ASCII letter, a digit or one of -_./@ with _.
func Plain(text string, length int) string {
	text = strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune("-./@", r) {
			return r
		}
		return '_'
	}, text)
	return text[:min(len(text), length)]
}
