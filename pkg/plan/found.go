package plan

import (
	"crypto/sha256"
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"github.com/ekscfn/ekscfn/pkg/spec"
)

// History is what is known about a resource beyond its two templates and its live state.
type History struct {
	// Found comes from this request or from the earlier deploy that it takes up or rolls back.
	Found Found
	// Tried names the kinds of step that a deploy may have run. Only its rollback needs them.
	Tried []string
	// OnlyRecorded says that Found covers all that a rollback has to undo, whatever else its templates differ in.
	OnlyRecorded bool
	// OldMayNotBeApplied is set if the resource was last given other properties than the old ones.
	OldMayNotBeApplied bool
	// TagsMayBeStale is set if EKS may not show the latest tags yet, so that they are written regardless.
	TagsMayBeStale bool
}

// Found says which settings a deploy set out to change, and what values it found
// in them. It has to fit in a tag, so a value is kept whole only if the old
// template does not have it.
type Found struct {
	// Checksums has an entry for each of those settings: five characters for its
	// path and two for its value.
	Checksums []string
	// Drift holds the values that differed from the old template's.
	Drift spec.Settings
	// AllButDrift says that every setting outside Drift was as the old template says.
	// Records of format version 1 say that in place of checksums.
	AllButDrift bool
}

// ChecksumLength is the length of each of Found.Checksums.
const ChecksumLength = pathLength + valueLength

const (
	pathLength, valueLength = 5, 2
	// unknownValue is outside the checksums' alphabet, so it confirms no value.
	unknownValue = ".."
	// tagPrefix starts the checksum of a tag's path, and of no other.
	tagPrefix = "."
)

// has reports whether the deploy set out to change the setting.
func (f Found) has(path string) bool {
	if len(f.Checksums) == 0 {
		return false
	}
	prefix := pathChecksum(path)
	return slices.ContainsFunc(f.Checksums, func(checksum string) bool { return strings.HasPrefix(checksum, prefix) })
}

// confirms reports whether the deploy found this value in the setting.
func (f Found) confirms(path, value string) bool {
	return f.AllButDrift || slices.Contains(f.Checksums, checksumOf(path, value))
}

// WithoutTags leaves out the resource's own tags, for a record that would not fit
// otherwise. A rollback then restores them from the templates.
func (f Found) WithoutTags() Found {
	f.Checksums = slices.DeleteFunc(slices.Clone(f.Checksums), func(checksum string) bool { return strings.HasPrefix(checksum, tagPrefix) })
	f.Drift = maps.Clone(f.Drift)
	maps.DeleteFunc(f.Drift, func(path, _ string) bool { return isTag(path) })
	return f
}

// found adds what this deploy finds to what an unsettled one did, whose values are kept.
func (d diff) found() Found {
	earlier := d.history.Found
	found := Found{Checksums: slices.Clone(earlier.Checksums), Drift: spec.Settings{}}
	for _, path := range d.inPlay {
		if !earlier.has(path) {
			found.Checksums = append(found.Checksums, checksumOf(path, d.live[path]))
		}
	}
	for _, path := range d.driftToRecord() {
		if !earlier.has(path) {
			found.Drift[path] = d.live[path]
		}
	}
	maps.Copy(found.Drift, earlier.Drift)
	return found
}

// driftToRecord returns the drifted paths that a rollback has to know about. They
// cover the whole of each kind of update, since one field can bring others with it.
func (d diff) driftToRecord() (paths []string) {
	if d.adopts {
		return nil // Its rollback is under the old policy, which may not update.
	}
	drifted := differences(d.old, d.live)
	for _, kind := range kinds {
		if kind.Name != tagsKind && len(within(d.inPlay, kind.Fields)) > 0 {
			paths = append(paths, within(drifted, kind.Fields)...)
		}
	}
	for _, path := range drifted {
		if isTag(path) && slices.Contains(d.inPlay, path) && !d.history.TagsMayBeStale {
			paths = append(paths, path)
		}
	}
	return paths
}

// foundByRollback adds the settings that the rollback has in play and its deploy
// did not record, so that the next deploy takes them up if the rollback never finishes.
func (d diff) foundByRollback() Found {
	found := d.history.Found
	for _, path := range d.inPlay {
		if !d.history.Found.has(path) {
			found.Checksums = append(slices.Clip(found.Checksums), pathChecksum(path)+unknownValue)
		}
	}
	return found
}

func checksumOf(path, value string) string {
	return pathChecksum(path) + digest(path + "=" + value)[:valueLength]
}

func pathChecksum(path string) string {
	if isTag(path) {
		return (tagPrefix + digest(path))[:pathLength]
	}
	return digest(path)[:pathLength]
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:6])
}
