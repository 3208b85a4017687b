package models

import (
	"errors"
	"slices"
)

// Unfinished holds the replies that a chat model had given towards an answer when the run stopped. Its JSON form is stored in trials.db.
type Unfinished struct {
	Protocol Protocol    `json:"protocol"`
	Replies  []PaidReply `json:"replies"`
}

// A PaidReply is the reply to one request, with the calls that it made.
type PaidReply struct {
	Reply Reply `json:"reply"`
	Turn  *Turn `json:"turn,omitempty"`
}

// next gets a conversation's next reply, from an earlier try as far as that came.
func (c *call) next(request Request) (Reply, error) {
	if earlier := request.Unfinished; earlier != nil && earlier.Protocol == c.model.Protocol() && len(c.replies) < len(earlier.Replies) {
		paid := earlier.Replies[len(c.replies)]
		c.replies, c.earlierUSD = append(c.replies, paid), c.earlierUSD+paid.Reply.USD
		if paid.Turn != nil {
			turn := *paid.Turn
			turn.Calls = slices.Clone(turn.Calls)
			paid.Reply.Turn = &turn
		}
		return paid.Reply, nil
	}
	reply, err := c.askCached(request)
	if err == nil {
		c.replies = append(c.replies, PaidReply{reply, reply.Turn})
	}
	return reply, err
}

// unfinished returns what another try can go on from. There is nothing after a request that failed, as its history may be the cause.
func (c *call) unfinished(err error) *Unfinished {
	if err == nil || len(c.replies) == 0 || c.stopped() == nil && !errors.Is(err, ErrBudget) {
		return nil
	}
	return &Unfinished{c.model.Protocol(), c.replies}
}
