package models

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	// patience is how long a model may do nothing but throttle. It outlasts a limit per minute.
	patience = 2 * time.Minute

	// With 30% of tries failing at random, a call and its probe both fail about once in two million calls.
	maxFaults = 6
	// A request that timed out was probably billed, and may well take as long again.
	maxTimeouts = 2
	// maxPassedOver is how often a request may be throttled while others get answers.
	maxPassedOver = 12
	// After throttlesAtFront a request goes to the back of the queue, in case it is the only one refused.
	throttlesAtFront = 3
)

// persist tries until there is an answer, or no point in going on.
func (c *call) persist(ctx context.Context, timeout time.Duration, next func() Request) (Reply, error) {
	c.answersBefore = c.route.answers.Load()
	if c.model.IsAgent() { // it retries its own requests, and has changed the workspace
		reply, err := c.send(ctx, next(), timeout)
		if !c.probing {
			c.answersBefore = c.route.answers.Load()
		}
		return reply, err
	}
	policy := &retryPolicy{delays: newBackOff(c.pool.FirstDelay)}
	return backoff.Retry(ctx, func() (Reply, error) {
		reply, err := c.try(ctx, next(), timeout)
		failed, ok := errors.AsType[*Failure](err)
		if !ok {
			return reply, backoff.Permanent(err)
		}
		answers := c.route.answers.Load()
		if !policy.allows(failed, answers > c.answersBefore, c.stalledFor) {
			return Reply{}, backoff.Permanent(failed)
		}
		c.answersBefore = answers
		if failed.Kind == Throttled && policy.throttles%throttlesAtFront == 0 {
			c.ticket = c.pool.tickets.Add(1)
		}
		return Reply{}, failed
	}, backoff.WithBackOff(policy), backoff.WithMaxElapsedTime(0))
}

// A retryPolicy is a backoff.BackOff whose delay depends on the last failure.
type retryPolicy struct {
	delays                *backoff.ExponentialBackOff
	delay                 time.Duration
	faults, timeouts      int
	throttles, passedOver int
}

// allows reports whether another try may follow this failure, and sets the delay before it.
func (p *retryPolicy) allows(failed *Failure, othersAnswered bool, stalledFor time.Duration) bool {
	p.delay = 0
	switch failed.Kind {
	case UnsupportedField:
		return true
	case Throttled: // the throttle does the waiting, for everyone
		p.throttles++
		if othersAnswered {
			p.passedOver++
		}
		return p.passedOver < maxPassedOver && stalledFor < patience
	case TimedOut:
		p.timeouts++
	case Transient:
		p.faults++
	default:
		return false
	}
	p.delay = max(p.delays.NextBackOff(), failed.RetryAfter)
	return p.faults < maxFaults && p.timeouts < maxTimeouts
}

func (p *retryPolicy) NextBackOff() time.Duration { return p.delay }

func (p *retryPolicy) Reset() { p.delays.Reset() }
