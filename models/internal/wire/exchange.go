package wire

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"abtest/models"
)

// An Exchange is a library's HTTP client for one request. It adds the model's headers, and keeps the raw response.
type Exchange struct {
	Client *http.Client
	Model  models.Model
	// Amend, if set, rewrites the request's body.
	Amend func(body []byte) ([]byte, error)

	// Status stays 0 unless the whole response arrived.
	Status int
	Header http.Header
	Body   []byte

	connecting atomic.Bool
}

// Do sends the request.
func (e *Exchange) Do(request *http.Request) (*http.Response, error) {
	request, err := e.prepare(request)
	if err != nil {
		return nil, err
	}
	response, err := e.Client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if e.Body, err = readAll(io.LimitReader(response.Body, MaxReplyBytes+1), min(response.ContentLength, MaxReplyBytes)); err != nil {
		return nil, err
	}
	if len(e.Body) > MaxReplyBytes {
		return nil, ErrReplyTooLarge
	}
	e.Status, e.Header = response.StatusCode, response.Header
	response.Body = io.NopCloser(bytes.NewReader(e.Body))
	return response, nil
}

// readAll makes room for the stated length at once. Growing a buffer for each body was a sixth of all that a run allocated.
func readAll(body io.Reader, length int64) ([]byte, error) {
	buffer := bytes.NewBuffer(make([]byte, 0, max(length, 0)+bytes.MinRead))
	_, err := buffer.ReadFrom(body)
	return buffer.Bytes(), err
}

func (e *Exchange) prepare(request *http.Request) (*http.Request, error) {
	var body []byte
	var err error
	if request.Body != nil {
		body, err = readAll(request.Body, request.ContentLength)
	}
	if err == nil && e.Amend != nil {
		body, err = e.Amend(body)
	}
	if err != nil {
		return nil, err
	}
	ctx := httptrace.WithClientTrace(request.Context(), &httptrace.ClientTrace{
		GetConn: func(string) { e.connecting.Store(true) }, GotConn: func(httptrace.GotConnInfo) { e.connecting.Store(false) },
	})
	prepared, err := http.NewRequestWithContext(ctx, request.Method, request.URL.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	prepared.Header = request.Header
	prepared.Header.Set("Cache-Control", "no-cache")
	maps.Copy(prepared.Header, e.Model.Header())
	return prepared, nil
}

// Failure classifies a request that got no whole response, an error status, or an error inside a 200. It is nil for any other.
func (e *Exchange) Failure(err error, timeout time.Duration) *models.Failure {
	if e.Status == 0 {
		return ConnectionFailure(err, !e.connecting.Load(), timeout)
	}
	if e.Status >= http.StatusMultipleChoices {
		return Classify(e.Status, e.Header, e.Body, e.Model)
	}
	var body struct{ Error json.RawMessage }
	if json.Unmarshal(e.Body, &body) == nil && IsError(body.Error) {
		return Classify(e.Status, e.Header, body.Error, e.Model)
	}
	return nil
}

// IsError reports whether the value of an `error` field says anything.
func IsError(value json.RawMessage) bool {
	return len(value) > 0 && ReadErrorBody(value) != ErrorBody{}
}

// Overlay returns an Amend that lays fields over a body. Where both have a field, objects are merged and lists are joined.
func Overlay(fields map[string]json.RawMessage) func([]byte) ([]byte, error) {
	return func(body []byte) ([]byte, error) {
		if len(fields) == 0 {
			return body, nil
		}
		over, err := json.Marshal(fields)
		if err != nil {
			return nil, err
		}
		return merge(body, over)
	}
}

func merge(under, over json.RawMessage) (json.RawMessage, error) {
	var object, moreFields map[string]json.RawMessage
	var list, moreItems []json.RawMessage
	switch {
	case json.Unmarshal(under, &object) == nil && json.Unmarshal(over, &moreFields) == nil && object != nil:
		for name, value := range moreFields {
			merged, err := merge(object[name], value)
			if err != nil {
				return nil, err
			}
			object[name] = merged
		}
		return json.Marshal(object)
	case json.Unmarshal(under, &list) == nil && json.Unmarshal(over, &moreItems) == nil:
		return json.Marshal(append(list, moreItems...))
	}
	return over, nil
}
