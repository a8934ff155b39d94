package gateway

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/ekscfn/ekscfn/pkg/cfn"
)

// These retries cover an outage of a few seconds. Every caller invokes the function again after that.
const (
	putAttempts   = 4
	firstPutPause = 200 * time.Millisecond
)

// respond sends the response to CloudFormation.
func (g *Gateway) respond(ctx context.Context, responseURL string, response cfn.Response) error {
	if err := g.checkResponseURL(ctx, responseURL); err != nil {
		return err
	}
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = firstPutPause
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		return struct{}{}, g.put(ctx, responseURL, response.Body())
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(putAttempts))
	if err != nil {
		return fmt.Errorf("answering CloudFormation: %s", withoutSignature(err.Error(), responseURL))
	}
	g.logger.InfoContext(ctx, "answered CloudFormation",
		slog.String("requestId", response.RequestID), slog.String("physicalId", response.PhysicalResourceID),
		slog.String("status", string(response.Status)), slog.String("reason", response.Reason))
	return nil
}

// put sends no Content-Type, since the URL is signed without one. It does not read
// the reply's body, since S3's errors repeat the signature.
func (g *Gateway) put(ctx context.Context, responseURL string, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPut, responseURL, bytes.NewReader(body))
	if err != nil {
		return err
	}
	reply, err := g.client.Do(request)
	if err != nil {
		// The outer error quotes the whole URL.
		return fmt.Errorf("%s: %w", request.URL.Host, errors.Unwrap(err))
	}
	defer reply.Body.Close()
	if reply.StatusCode/100 != 2 {
		return fmt.Errorf("%s replied %s", request.URL.Host, reply.Status)
	}
	return nil
}
