package simulator

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// session is who is behind a set of assumed credentials.
type session struct{ role, name string }

func (s *Simulator) assumeRole(r *request) (any, *Error) {
	form := r.query
	caller := session{form.Get("RoleArn"), form.Get("RoleSessionName")}
	seconds, _ := strconv.Atoi(cmp.Or(form.Get("DurationSeconds"), "3600"))
	switch {
	case len(caller.role) < 20 || len(caller.role) > 2048:
		return nil, validationError("Value at 'roleArn' must have a length from 20 to 2048")
	case !consistsOf(caller.name, 2, 64, "_+=,.@-"):
		return nil, validationError(`Value at 'roleSessionName' must be 2 to 64 of [\w+=,.@-]`)
	case form.Has("ExternalId") && !consistsOf(form.Get("ExternalId"), 2, 1224, "_+=,.@:/-"):
		return nil, validationError(`Value at 'externalId' must be 2 to 1224 of [\w+=,.@:/-]`)
	case seconds < 900 || seconds > 3600:
		// A function's own credentials are a role's, so this is always role chaining.
		return nil, validationError("Value at 'durationSeconds' must be from 900 to 3600 when chaining roles")
	}
	key := "ASIA" + strings.ToUpper(digest(caller.role, caller.name)[:16])
	s.sessions[key] = caller

	type AssumeRoleResult struct {
		Key     string    `xml:"Credentials>AccessKeyId"`
		Secret  string    `xml:"Credentials>SecretAccessKey"`
		Token   string    `xml:"Credentials>SessionToken"`
		Expires time.Time `xml:"Credentials>Expiration"`
	}
	// The SDK compares the expiry with the real clock, not the virtual one.
	expires := time.Now().UTC().Add(time.Duration(seconds) * time.Second).Truncate(time.Second)
	return AssumeRoleResult{key, "simulated", "simulated", expires}, nil
}

// accessKey returns the key that signed a request. The signature is not checked.
func accessKey(r *http.Request) string {
	_, credential, _ := strings.Cut(r.Header.Get("Authorization"), "Credential=")
	key, _, _ := strings.Cut(credential, "/")
	return key
}

// consistsOf reports whether text is of a length within the bounds, and made of
// ASCII letters, digits and the given punctuation.
func consistsOf(text string, shortest, longest int, punctuation string) bool {
	const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	return len(text) >= shortest && len(text) <= longest && strings.Trim(text, alphanumeric+punctuation) == ""
}
