// Package wire holds what transports share: the HTTP client, the reading of providers' errors, and the hiding of keys.
package wire

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"abtest/internal/base/redact"
)

// MaxReplyBytes limits a response.
const MaxReplyBytes = 16 << 20

// ErrReplyTooLarge means that a response is past that limit.
var ErrReplyTooLarge = fmt.Errorf("the reply is larger than %d MB", MaxReplyBytes>>20)

// NewClient returns a client that keeps a connection for each of so many requests at once.
func NewClient(concurrency int) *http.Client {
	const connectTimeout, fewestKept = 10 * time.Second, 16
	return &http.Client{
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
			TLSHandshakeTimeout: connectTimeout,
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: max(concurrency, fewestKept),
			IdleConnTimeout:     90 * time.Second,
		},
		// A redirect would take the key and the prompt to a place that the user never named.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// Local servers are given placeholder keys such as "x" or "EMPTY". Removing those would garble right answers.
const (
	ShortestKeyInAnswers = 8
	ShortestKeyInErrors  = 4
)

// Scrub hides a key, unless it is shorter than shortest.
func Scrub(text, key string, shortest int) string {
	if len(key) < shortest {
		return text
	}
	return strings.ReplaceAll(text, key, redact.Mask)
}

// WithSchema asks in words for JSON of a shape.
func WithSchema(system string, schema json.RawMessage) string {
	return strings.TrimSpace(system + "\n\nReply with only JSON that follows this JSON Schema:\n" + string(schema))
}

// JSONString quotes a text.
func JSONString(text string) json.RawMessage {
	quoted, _ := json.Marshal(text) // a string always has a JSON form
	return quoted
}
