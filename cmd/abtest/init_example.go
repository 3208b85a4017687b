package main

import (
	"path/filepath"

	"abtest/examples"
	"abtest/harness/result"
	"abtest/reports"
)

// A writtenExample is the result of `init --example`.
type writtenExample struct {
	File string          `json:"file"`
	Next result.NextStep `json:"next"`
}

func (a *app) writeExample(dir string) error {
	if err := examples.WriteQuickstart(dir); err != nil {
		return err
	}
	file := filepath.Join(dir, "candidate.yaml")
	next := result.NextStep{Say: "Test the edit", Command: a.commandOn("run", file)}
	return show(a, writtenExample{file, next}, func(t reports.Terminal, e writtenExample) {
		t.Say("Wrote a skill, an edit to it, tasks and %s. Its models are simulated, so it needs no key.", e.File)
		t.Say("The tutorial's example is in %s.", filepath.Join(dir, "releases"))
		t.Next(e.Next)
	})
}
