package store

import (
	"encoding/json"
	"time"
)

// A Usage is the mean cost, with its grading, and the mean time of one task's answers on one model.
type Usage struct {
	Task, Model string
	USD         float64
	// ComparisonUSD is the mean cost of comparing one of them with another, in one order, or 0 if that was never paid for.
	ComparisonUSD float64
	Latency       time.Duration
}

// Usages averages over every experiment's answers to these tasks. Those without a skill are left out, as they cost less.
func (s *Store) Usages(tasks []string) (usages []Usage, err error) {
	wanted, err := json.Marshal(tasks)
	if err != nil {
		return nil, err
	}
	return list(s, func(u *Usage) []any { return []any{&u.Task, &u.Model, &u.USD, &u.ComparisonUSD, &u.Latency} },
		`SELECT request ->> 'task', request ->> 'model',
			avg(usd + coalesce((SELECT max(g.usd) FROM grades g WHERE g.experiment = a.experiment AND g.trial = a.trial AND instr(grader, ?1) = 0), 0)),
			coalesce(avg((SELECT avg(g.usd) FROM grades g WHERE g.experiment = a.experiment AND g.trial = a.trial AND instr(grader, ?1) > 0 AND g.usd > 0)), 0),
			CAST(avg(reply ->> 'latency_ns') AS INTEGER)
		FROM answers a WHERE request ->> 'task' IN (SELECT value FROM json_each(?2)) AND error = ''
			 AND coalesce(origin, experiment) = experiment AND reply ->> 'latency_ns' IS NOT NULL AND request ->> 'arm' != 'baseline' GROUP BY 1, 2`, ComparedWith, string(wanted))
}
