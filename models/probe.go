package models

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

const (
	probeTimeout = time.Minute
	// suspectRejections in a row cast doubt on a model that has answered before.
	suspectRejections = 3
)

func (c *call) suspectsModel(failed *Failure) bool {
	if failed.Kind == Rejected || c.model.IsAgent() && failed.Kind != Fatal {
		return c.route.answers.Load() == 0 || c.route.rejections.Load() >= suspectRejections
	}
	return failed.Kind != Fatal
}

// probe tells a bad prompt from a broken model: unless another call has just had an answer, it asks a trivial
// question with the same settings, and closes the route if that fails too.
func (c *call) probe(ctx context.Context, schema json.RawMessage) {
	if _, err := c.route.probing.enter(ctx, c.ticket); err != nil {
		return
	}
	defer c.route.probing.leave()
	if c.route.answers.Load() > c.answersBefore {
		return
	}
	c.ticket = 0 // ahead of the calls that may be doomed
	if c.model.IsAgent() {
		schema = nil // to an agent it is only words
	}
	tries := 0
	_, err := c.persist(ctx, min(probeTimeout, c.model.timeout()), func() Request {
		tries++ // a new question each time, in case a gateway caches failures
		return Request{Messages: Question("", fmt.Sprintf("Reply with the number %d.", tries)), Seed: tries, Schema: schema}
	})
	if failed, ok := errors.AsType[*Failure](err); ok && c.route.answers.Load() == c.answersBefore {
		c.route.close(c.fatal(failed))
	}
}
