package openai

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"abtest/internal/testkit/testmodel"
	"abtest/models"
)

const okBody = `{"model":"served","choices":[{"message":{"content":"ok"},"finish_reason":"stop"}],"usage":{"prompt_tokens":10,"completion_tokens":2}}`

type received struct {
	path, auth, body string
}

// field returns the JSON of a body field, or "" if it was not sent.
func (r received) field(name string) string {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal([]byte(r.body), &fields); err != nil {
		return err.Error()
	}
	return string(fields[name])
}

type response struct {
	status int
	body   string
	header http.Header
}

var answered = response{status: 200, body: okBody}

func wait(seconds string) http.Header { return http.Header{"Retry-After": {seconds}} }

// A mock is an endpoint. respond gets each request with its number, from 1.
type mock struct {
	respond func(n int, r received) response
	url     string
	mu      sync.Mutex
	log     []received
}

func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	got := received{r.URL.Path, r.Header.Get("Authorization"), string(body)}
	m.mu.Lock()
	m.log = append(m.log, got)
	n := len(m.log)
	m.mu.Unlock()
	reply := m.respond(n, got)
	for name, values := range reply.header {
		w.Header()[name] = values
	}
	w.WriteHeader(reply.status)
	_, _ = io.WriteString(w, reply.body)
}

func (m *mock) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	m.ServeHTTP(recorder, r)
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	return recorder.Result(), nil
}

func (m *mock) requests() []received {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.log
}

func (m *mock) model(t *testing.T, spec models.Spec) models.Model {
	t.Helper()
	spec.BaseURL = m.url + "/v1"
	return testmodel.Resolve(t, spec)
}

func serve(t *testing.T, respond func(int, received) response) *mock {
	m := &mock{respond: respond}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

// inMemory returns a pool with the real delays whose requests reach no socket, for use with synctest's clock.
func inMemory(concurrency int, respond func(int, received) response) (*models.Pool, *mock) {
	m := &mock{respond: respond, url: "http://mock.invalid"}
	return poolOver(concurrency, &transport{endpoint: endpoint{&http.Client{Transport: m}}}), m
}

func always(r response) func(int, received) response {
	return func(int, received) response { return r }
}

func poolOver(concurrency int, chat models.Transport) *models.Pool {
	return models.NewPool(concurrency, map[models.Protocol]models.Transport{models.ChatProtocol: chat})
}

func quickPool() *models.Pool {
	pool := poolOver(1, New(1))
	pool.FirstDelay = 50 * time.Microsecond
	return pool
}
