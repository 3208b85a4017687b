//go:build linux

package main

import (
	"cmp"
	"fmt"
	"time"
)

const (
	fewTasks, manyTasks = 4, 300
	answerTime          = 200 * time.Millisecond
)

// middle runs a load three times, and returns the run with the median ratio to the floor.
func (b bench) middle(l load, cost func(usage) time.Duration) (outcome, error) {
	runs := make([]outcome, 3)
	for i := range runs {
		var err error
		if runs[i], err = b.put(l); err != nil {
			return outcome{}, err
		}
	}
	return median(runs, func(o outcome) float64 { return cost(o.abtest).Seconds() / cost(o.floor).Seconds() }), nil
}

// ratios prints a row for a small suite and one for a large one.
func (b bench) ratios(title string, l load, cost func(usage) time.Duration, limit float64) error {
	for _, l.tasks = range []int{fewTasks, manyTasks} {
		o, err := b.middle(l, cost)
		if err != nil {
			return err
		}
		printRatio(fmt.Sprintf("%s: %d tasks", title, l.tasks), cost(o.abtest), cost(o.floor), limit)
	}
	return nil
}

func (b bench) wall() error {
	return cmp.Or(
		b.ratios("Wall time over the floor, a server for each model", load{trials: 1200, delay: answerTime, apart: true}, wallTime, 1.15),
		b.ratios("The same with one call in 50 ten times as slow", load{trials: 1200, delay: answerTime, apart: true, slowCalls: true}, wallTime, 1.4),
		b.ratios("Wall time over the floor, one server and a judge", load{trials: 1200, delay: answerTime, judged: true}, wallTime, 1.15))
}

func (b bench) cpu() error {
	chat := load{trials: 12_000, tasks: manyTasks}
	if err := b.ratios("CPU over the floor, 12,000 trials", chat, cpuTime, 2); err != nil {
		return err
	}
	for _, other := range []struct {
		title, api string
		javaScript bool
	}{{"`api: messages`", "messages", false}, {"`api: responses`", "responses", false}, {"a JavaScript check", "", true}} {
		l, pairs := chat, make([][2]time.Duration, 3)
		l.api, l.javaScript = other.api, other.javaScript
		for i := range pairs {
			plain, plainErr := b.put(chat)
			o, err := b.put(l)
			if err := cmp.Or(plainErr, err); err != nil {
				return err
			}
			pairs[i] = [2]time.Duration{o.abtest.cpu, plain.abtest.cpu}
		}
		pair := median(pairs, func(p [2]time.Duration) float64 { return p[0].Seconds() / p[1].Seconds() })
		printRatio("CPU over the chat path, with "+other.title, pair[0], pair[1], 1.3)
	}
	return nil
}

func (b bench) memory() error {
	small, smallErr := b.put(load{trials: 12_000, tasks: manyTasks})
	large, err := b.put(load{trials: 120_000, tasks: manyTasks})
	if err := cmp.Or(smallErr, err); err != nil {
		return err
	}
	printMemory("Peak memory, 12,000 trials", small.abtest, 80)
	printMemory("Peak memory, 120,000 trials", large.abtest, 150)
	printRatio("CPU, 120,000 trials over 12,000", large.abtest.cpu, small.abtest.cpu, 12)
	printTime("A decided experiment of 120,000 trials, again", large.again.wall, 300*time.Millisecond)
	return nil
}
