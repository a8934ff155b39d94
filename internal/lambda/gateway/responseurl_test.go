package gateway

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ekscfn/ekscfn/internal/lambda/environment"
)

// These URLs are only ever checked, never called.
func TestCheckResponseURL(t *testing.T) {
	standard := environment.Settings{Region: "us-west-2"}
	china := environment.Settings{Region: "cn-north-1"}
	local := environment.Settings{Region: "us-west-2", LocalEndpoint: &url.URL{Scheme: "http", Host: "localhost:4566"}}
	for reason, tc := range map[string]struct {
		settings environment.Settings
		url      string
		allowed  bool
	}{
		"the global host":              {standard, "https://responses.s3.amazonaws.com/x", true},
		"a region after a dash":        {standard, "https://responses.s3-us-west-2.amazonaws.com/x", true},
		"a region after a dot":         {standard, "https://responses.s3.us-west-2.amazonaws.com:443/x", true},
		"the bucket in the path":       {standard, "https://s3.us-west-2.amazonaws.com/responses/x", true},
		"FIPS and IPv6 in GovCloud":    {environment.Settings{Region: "us-gov-west-1"}, "https://r.s3-fips.dualstack.us-gov-west-1.amazonaws.com/x", true},
		"China's own suffix":           {china, "https://responses.s3.cn-north-1.amazonaws.com.cn/x", true},
		"the European cloud's suffix":  {environment.Settings{Region: "eusc-de-east-1"}, "https://r.s3.eusc-de-east-1.amazonaws.eu/x", true},
		"the local endpoint's host":    {local, "http://localhost:8080/x", true},
		"another partition":            {china, "https://responses.s3.amazonaws.com/x", false},
		"plain HTTP":                   {standard, "http://responses.s3.amazonaws.com/x", false},
		"another port":                 {standard, "https://responses.s3.amazonaws.com:8443/x", false},
		"another service":              {standard, "https://s3.execute-api.us-west-2.amazonaws.com/x", false},
		"S3's name inside another":     {standard, "https://s3.amazonaws.com.example.test/x", false},
		"S3's name as the user":        {standard, "https://s3.amazonaws.com@example.test/x", false},
		"loopback without an endpoint": {standard, "http://localhost:8080/x", false},
		"not the local endpoint":       {local, "http://example.test/x", false},
		"no URL":                       {standard, "https://%zz/x", false},
	} {
		err := (&Gateway{settings: tc.settings}).checkResponseURL(t.Context(), tc.url+"?X-Amz-Signature=secret")

		if assert.Equal(t, tc.allowed, err == nil, "%s: %v", reason, err) && err != nil {
			assert.NotContains(t, err.Error(), "secret", reason)
		}
	}
}

func TestOnlyTheSignatureIsRemovedFromAnError(t *testing.T) {
	assert.Equal(t, "7200 ...", withoutSignature("7200 secret", "?X-Amz-Expires=7200&Signature=&X-Amz-Signature=secret"))
}
