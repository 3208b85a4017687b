// Package models knows the providers and their prices, and calls their models within a budget.
//
// A [Pool] retries, throttles and probes. It hands each try to the [Transport] of the model's [Protocol]:
// those are in the folders below, and package builtin lists them. [Custom] brings a model of your own.
package models

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/time/rate"
)

// newBackOff gives delays of which the first five add up to under 20 times the first.
func newBackOff(first time.Duration) *backoff.ExponentialBackOff {
	return &backoff.ExponentialBackOff{InitialInterval: first, Multiplier: 1.6, RandomizationFactor: 0.25, MaxInterval: 100 * first}
}

// A Caller sends one request to one model, retries included.
type Caller interface {
	Call(ctx context.Context, model Model, request Request) (Reply, error)
}

// A Pool is a Caller that is safe for concurrent use. It remembers a FatalError for good, so make one for each run.
type Pool struct {
	// FirstDelay comes before the first retry, and later ones grow from it. Change it only before the first call.
	FirstDelay time.Duration

	concurrency int
	transports  map[Protocol]Transport
	// wire is the context of requests that were sent. Only Abort ends it.
	wire    context.Context
	abort   context.CancelFunc
	tickets atomic.Int64

	mu        sync.Mutex
	throttles map[string]*throttle
	pacers    map[pacerKey]*pacer
	routes    map[routeKey]*route
}

// Providers count requests by model, whatever its settings.
type pacerKey struct {
	endpoint, id string
	rpm          float64
}

type routeKey struct {
	identity, name, keyEnv string
	headers                string
	protocol               Protocol
	rpm                    float64
	timeout                time.Duration
}

// NewPool returns a Pool that has at most concurrency requests on the wire to each endpoint.
// With 0, each endpoint has its default. A Custom model needs none of the transports.
func NewPool(concurrency int, transports map[Protocol]Transport) *Pool {
	wire, abort := context.WithCancel(context.Background())
	return &Pool{
		FirstDelay: 200 * time.Millisecond, concurrency: concurrency, transports: transports, wire: wire, abort: abort,
		throttles: map[string]*throttle{}, pacers: map[pacerKey]*pacer{}, routes: map[routeKey]*route{},
	}
}

// Call asks the model, with retries. Once ctx is cancelled it sends nothing more, but a request on the wire is
// paid for, so that one runs on and its reply is returned. With an error, the Reply holds the failed tries and their cost.
func (p *Pool) Call(ctx context.Context, model Model, request Request) (Reply, error) {
	return p.call(ctx, model, request, nil)
}

func (p *Pool) call(ctx context.Context, model Model, request Request, budget *Budget) (Reply, error) {
	if err := cmp.Or(ctx.Err(), p.wire.Err(), model.CheckKey()); err != nil {
		return Reply{}, err
	}
	transport := cmp.Or(model.Spec.transport, p.transports[model.Protocol()])
	if transport == nil {
		return Reply{}, &FatalError{model.Name, "there is no transport for the " + string(model.Protocol()) + " protocol", "Give the Pool one, or run the model where it was made."}
	}
	c := &call{pool: p, transport: transport, budget: budget, model: model, caller: ctx}
	if model.Simulated() {
		reserved, err := c.reserve(ctx, model.EstimateCost(request))
		if err != nil {
			return Reply{}, err
		}
		reply, err := transport.Send(ctx, model, request)
		reserved.Settle(reply.USD, 0, true)
		return reply, err
	}
	c.route, c.ticket = p.routeTo(model), p.tickets.Add(1)
	reply, err := c.run(request)
	// A model that fails whatever it is asked has not failed on account of this answer.
	if _, down := errors.AsType[*FatalError](err); !down {
		reply.FailedTries = c.failedTries
	}
	reply.USD, reply.AssumedUSD = c.billed, c.assumed
	reply.EarlierUSD, reply.Unfinished = c.earlierUSD, c.unfinished(err)
	return reply, err
}

// Abort cuts off the requests on the wire, and kills running agents. They and all later calls fail with context.Canceled.
func (p *Pool) Abort() { p.abort() }

func (p *Pool) routeTo(model Model) *route {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := routeKey{model.Identity(), model.Name, model.KeyEnv, fmt.Sprint(model.Spec.Headers), model.Protocol(), model.Spec.RPM, model.Spec.Timeout}
	if r := p.routes[key]; r != nil {
		return r
	}
	endpoint := model.Endpoint()
	if p.throttles[endpoint] == nil {
		p.throttles[endpoint] = newThrottle(model.Concurrency(p.concurrency), p.FirstDelay)
	}
	pace := pacerKey{endpoint, model.ID, model.Spec.RPM}
	if p.pacers[pace] == nil && pace.rpm > 0 {
		p.pacers[pace] = &pacer{turn: newThrottle(1, p.FirstDelay), limiter: rate.NewLimiter(rate.Limit(pace.rpm/60), 1)}
	}
	r := &route{throttle: p.throttles[endpoint], pacer: p.pacers[pace], probing: newThrottle(1, p.FirstDelay)}
	r.open, r.close = context.WithCancelCause(p.wire)
	p.routes[key] = r
	return r
}
