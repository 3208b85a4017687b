package models

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

// A call is one Request on its way through tries, and through a probe if they all fail.
type call struct {
	pool      *Pool
	route     *route
	transport Transport
	// budget is nil where there is no cap.
	budget          *Budget
	model           Model
	caller          context.Context
	ticket          int64
	billed, assumed float64
	// replies are those so far of a call with several. earlierUSD is what an earlier try paid for the first of them.
	replies    []PaidReply
	earlierUSD float64
	// failedTries counts those that may have depended on the answer. probing is set while the tries are no longer the request's.
	failedTries int
	probing     bool
	// outputLimit is the lower limit that this call has been left with by refusals, or 0.
	outputLimit int
	// answersBefore is the route's count of answers when the last try but one failed, or when the call began.
	answersBefore int64
	// stalledFor is how long the model had throttled without giving an answer, when it last throttled this call.
	stalledFor time.Duration
}

// ask gets one reply, which may be a wish for files.
func (c *call) ask(request Request) (Reply, error) {
	ctx, cancel := context.WithCancel(c.caller)
	defer cancel()
	defer context.AfterFunc(c.route.open, cancel)()

	if c.model.IsAgent() { // it keeps its place through a probe, so that no other trial starts on a broken agent
		if _, err := c.route.enter(ctx, c.ticket); err != nil {
			return Reply{}, c.stopped()
		}
		defer c.route.throttle.leave()
	}
	reply, err := c.persist(ctx, c.model.timeout(), func() Request { return request })
	if err == nil {
		return reply, nil
	}
	if failed, ok := errors.AsType[*Failure](err); ok && c.suspectsModel(failed) {
		c.probing = true
		c.probe(ctx, request.Schema)
	}
	if stop := c.stopped(); stop != nil {
		return Reply{}, stop
	}
	return Reply{}, fmt.Errorf("%s: %w", c.model.Name, err)
}

// stopped says why nothing more may be sent, if so.
func (c *call) stopped() error { return cmp.Or(c.caller.Err(), context.Cause(c.route.open)) }

// try waits for a place, sends one request, and adjusts the throttle before the next request gets that place.
func (c *call) try(ctx context.Context, request Request, timeout time.Duration) (Reply, error) {
	admission, err := c.route.enter(ctx, c.ticket)
	if err != nil {
		return Reply{}, err
	}
	defer c.route.throttle.leave()
	reply, err := c.send(ctx, request, timeout)
	if failed, ok := errors.AsType[*Failure](err); ok && failed.Kind == Throttled {
		c.stalledFor = c.route.noteThrottling()
		c.route.throttle.slowDown(admission, failed.RetryAfter)
	} else if err == nil {
		c.route.throttle.speedUp(admission)
	}
	return reply, err
}

// send pays for one Send, and records on the route what the outcome shows.
func (c *call) send(ctx context.Context, request Request, timeout time.Duration) (Reply, error) {
	if err := c.stopped(); err != nil {
		return Reply{}, err
	}
	limit := c.model.outputLimit()
	limit = min(limit, cmp.Or(int(c.route.mostOutput.Load()), limit), cmp.Or(c.outputLimit, limit))
	reserved, err := c.reserve(ctx, c.model.estimateCost(request, limit, int(c.route.longest.Load())))
	if err != nil {
		return Reply{}, err
	}
	request.Try = Try{Timeout: timeout, MostUSD: reserved.USD, Unproven: c.route.answers.Load() == 0, CacheKey: request.Try.CacheKey}
	switch {
	case c.model.usersOutputLimit() > 0:
	case c.budget != nil:
		request.Try.OutputLimit = c.model.affordableOutput(request, limit, reserved.USD)
	case c.model.Protocol() == MessagesProtocol:
		request.Try.OutputLimit = limit
	}
	sending, cancel := context.WithTimeout(c.pool.wire, timeout)
	defer cancel()
	if c.model.IsAgent() {
		sending = c.pool.wire
	}
	reply, err := c.transport.Send(sending, c.model, request)
	c.route.noteLength(reply.OutputTokens)
	c.settle(reserved, reply, err)
	if err != nil {
		if failed, ok := errors.AsType[*Failure](err); ok {
			c.noteFailure(failed, request.Try.OutputLimit)
		}
		return Reply{}, err
	}
	c.route.noteAnswer()
	c.route.mostOutput.CompareAndSwap(0, int64(c.outputLimit))
	if reply.Capped && request.Try.OutputLimit < limit { // the last of the budget had lowered the limit
		c.failedTries++
		return Reply{}, ErrBudget
	}
	return reply, nil
}

func (c *call) noteFailure(failed *Failure, sentLimit int) {
	switch {
	case failed.Kind == UnsupportedField:
	case failed.Kind == Rejected && failed.TooLong && sentLimit/2 >= leastOutputLimit:
		c.outputLimit, failed.Kind = sentLimit/2, UnsupportedField
	case failed.Kind == Fatal:
		c.route.close(c.fatal(failed))
	case failed.RetryAfter > patience:
		failed.Kind, failed.UnknownModel = Fatal, false
		failed.Remedy = fmt.Sprintf("The endpoint asks for a wait of %s; run again after that.", failed.RetryAfter.Round(time.Second))
		c.route.close(c.fatal(failed))
	case failed.Kind == Rejected || c.model.IsAgent():
		c.route.rejections.Add(1)
	}
	if failed.mayDependOnAnswer() && !c.probing && c.pool.wire.Err() == nil {
		c.failedTries++
	}
}

func (c *call) reserve(ctx context.Context, cost CostEstimate) (Reservation, error) {
	if c.budget == nil {
		return Reservation{}, nil
	}
	reserved, err := c.budget.Reserve(ctx, cost)
	// The wait may have been long.
	if stop := c.caller.Err(); err == nil && stop != nil {
		reserved.Settle(0, 0, false)
		return Reservation{}, stop
	}
	return reserved, err
}

// settle charges a try. One that the server may have billed without saying so counts at its worst case,
// or at its likely cost where the user cut it short.
func (c *call) settle(reserved Reservation, reply Reply, err error) {
	failed, _ := errors.AsType[*Failure](err)
	aborted, assumed := c.pool.wire.Err() != nil, 0.0
	// An agent that is stopped may never report what it used.
	stopped := c.model.IsAgent() && (aborted || reply.Work != nil && reply.Work.GaveUp != "")
	switch mayBeBilled := stopped || failed != nil && failed.MayBeBilled; {
	case !mayBeBilled || reply.USD > 0:
	case aborted:
		assumed = reserved.likely
	default:
		assumed = reserved.USD
	}
	c.billed, c.assumed = c.billed+reply.USD+assumed, c.assumed+assumed
	reserved.Settle(reply.USD+assumed, assumed, err == nil && !stopped)
}
