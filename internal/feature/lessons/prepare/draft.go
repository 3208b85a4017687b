package prepare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"abtest/harness/result"
	"abtest/harness/runner"
	"abtest/internal/base/input"
	"abtest/internal/base/wording"
	"abtest/internal/feature/author"
	"abtest/judge"
	"abtest/tasks"
)

// draftAndSave saves what there is even if the author breaks off, unless that leaves no new held-out task.
func (j *job) draftAndSave(ctx context.Context) error {
	model := j.choice.Author()
	if model == nil {
		return errors.New("there is no author to draft tasks; name one with --author MODEL")
	}
	// A file that cannot be added to is refused before the author is paid.
	_, unwritable := j.content()
	if err := cmp.Or(unwritable, model.CheckKey()); err != nil {
		return err
	}
	return runner.Use(runner.Config{Project: j.book.Project, Budget: result.Budget{USD: j.USD}}, func(r *runner.Runner) error {
		writer := author.New(*model, r)
		authorInput, order := j.draftInput()
		drafts, broke := writer.Draft(ctx, authorInput, order)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case drafts.OutOfMoney:
			broke = errors.New("its budget ran out, and --usd allows more")
		case broke == nil && len(drafts.Kept) < order.Count:
			broke = errors.New("the others failed vetting")
		}
		j.addDrafts(drafts)
		j.result.Spent = &drafts.Spent
		if j.result.HeldOut == 0 {
			return &runner.BrokenError{Cause: fmt.Errorf("the author drafted no usable task, so nothing was written; give one with --held-out, or mend this: %w", broke)}
		}
		if broke != nil {
			j.result.Notes = append(j.result.Notes, fmt.Sprintf("The author drafted only %d of %s: %v.", len(drafts.Kept), wording.Plural(order.Count, "task"), broke))
		}
		if err := j.save(); err != nil {
			return err
		}
		return writer.MarkSaved(drafts)
	})
}

func (j *job) addDrafts(drafts *author.Drafts) {
	j.suite, j.entries = append(j.suite, drafts.Kept...), append(j.entries, drafts.Entries...)
	j.result.Drafted, j.result.HeldOut = len(drafts.Kept), j.result.HeldOut+len(drafts.Kept)
}

// draftInput is all that the drafter learns. Tasks written to fit the wording under test would flatter it,
// so the behaviour wanted, a check or a reference is passed on only if it is put in other words.
func (j *job) draftInput() (result.AuthorInput, author.Order) {
	authorInput := result.AuthorInput{Text: j.file.edit.Before.Text, Grader: judge.Grader{Judge: j.choice.Judge(), Root: j.book.Project.Root}}
	order := author.Order{Count: cmp.Or(j.Drafts, DefaultDrafts), Checks: j.Checks}
	if !j.quotesEdit(j.behaviour()) {
		order.Incident = "The examples went wrong. The behaviour wanted: " + j.behaviour()
	}
	var rules []tasks.Check
	ownChecks := false
	for _, task := range j.suite {
		if task.Split == tasks.Holdout {
			order.Known = append(order.Known, task)
			continue
		}
		task.Checks = slices.DeleteFunc(slices.Clone(task.Checks), func(c tasks.Check) bool {
			isRule := c.Kind == tasks.Judge && (strings.HasPrefix(c.Value, ruleLead) || j.quotesEdit(c.Value))
			if isRule {
				rules = []tasks.Check{c}
			}
			return isRule
		})
		if j.quotesEdit(task.Reference) {
			task.Reference = ""
		}
		authorInput.Dev, ownChecks = append(authorInput.Dev, task), ownChecks || len(task.Checks) > 0
	}
	// A drafter that cannot tell what is right must not decide it, so its drafts are judged as the incident is.
	if !ownChecks && len(order.Checks) == 0 {
		order.Checks = rules
	}
	return authorInput, order
}

// quotesEdit reports whether a text holds the wording under test, or stands in it.
func (j *job) quotesEdit(text string) bool {
	flat := func(text string) string { return strings.ToLower(input.OneLine(text)) }
	edit, text := j.file.edit, flat(strings.TrimPrefix(text, ruleLead))
	for _, after := range edit.After {
		var added []string
		for line := range strings.Lines(edit.Skill.Diff(edit.Before.Files, after.Files)) {
			if strings.HasPrefix(line, "+") && !strings.HasPrefix(line, "+++ ") {
				added = append(added, line[1:])
			}
		}
		if addition := flat(strings.Join(added, "")); addition != "" && (strings.Contains(text, addition) || strings.Contains(addition, text)) {
			return true
		}
	}
	return false
}
