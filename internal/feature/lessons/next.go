package lessons

import (
	"fmt"
	"time"

	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/internal/base/ledger"
	"abtest/internal/base/wording"
)

// Next says what to do with a lesson.
func (b Book) Next(l *Lesson) result.NextStep {
	step := func(say string, words ...string) result.NextStep {
		return result.NextStep{Say: say, Command: b.command(words...)}
	}
	switch b.Need(l, ledger.Now()) {
	case ToApply:
		return result.NextStep{Say: "Land the text that was confirmed", Command: b.Invocation.Command("apply", l.Experiment)}
	case ToRetest:
		return step("It went wrong again in spite of its card, so test the rule", "test", l.ID)
	case ToDecide:
		return b.nextDecision(l)
	case ToReview:
		if l.Card.Kind == Guardrail {
			return step("Its card is due; run its incident task, which costs money", "review", "--run")
		}
		return step("Its card is due for review", "review")
	case ToArchive:
		if l.outlivedCard() {
			return step("The rule is now in the skill, so its card can go", "archive", l.ID)
		}
		return step(fmt.Sprintf("Its card has gone %d reviews unused and without incident; archive it if it has had its day", l.Card.Unused), "archive", l.ID)
	case ToRun:
		run := result.NextStep{Say: "Read the candidate file, then run it"}
		if obstacle := b.Obstacle(l); obstacle.Elsewhere {
			run.Say = obstacle.Why + "; apply it where it ran, or run its candidate file here"
		} else if obstacle.Rerun {
			run.Say = obstacle.Why + "; run its candidate file again"
		}
		if l.Candidate != "" {
			run.Command = b.Invocation.Command("run", wording.ShellPath(b.CandidatePath(l)))
		}
		return run
	case ToTest:
		return step("Turn it into an experiment", "test", l.ID)
	case ToMend:
		what := map[Kind]string{Bug: "Mend the code, script or check", Ruling: "Have a person decide it, and write the decision down", Feature: "Build it"}
		return step(what[l.Kind]+", then close the lesson", "close", l.ID, "--exit", "direct")
	}
	switch {
	case l.Status == Carded && !b.pointsAtCards(l):
		return result.NextStep{Say: fmt.Sprintf("No model reads the card until %s points at it. Add a line such as: Before you start, read [the rules from past incidents](%s)", l.Skill, b.CardFileOf(l))}
	case l.Status == Carded:
		return result.NextStep{Say: "Nothing until its review on " + l.Card.Due.Format(time.DateOnly)}
	case l.Status == Held:
		return result.NextStep{Say: "Decide it by " + l.Until.Format(time.DateOnly)}
	}
	if l.Exit == Adopt {
		return result.NextStep{Say: fmt.Sprintf("Nothing; `%s` would take the edit out again", b.Invocation.Command("revert", l.Experiment))}
	}
	return result.NextStep{Say: fmt.Sprintf("Nothing; `%s` would reverse this", b.command("restore", l.ID))}
}

func (b Book) nextDecision(l *Lesson) result.NextStep {
	closing := b.command("close", l.ID, "--help")
	switch {
	case l.Status == Held:
		return result.NextStep{Say: "Its hold has run out, and there is no second one; test it, or choose another exit", Command: closing}
	case l.Status == Confirmed:
		return result.NextStep{Say: b.Obstacle(l).Why + "; test another edit, or choose an exit", Command: closing}
	case l.Refused:
		return result.NextStep{Say: "Its edit was rejected or reverted; reword it in the candidate file, take that back with `" + b.command("restore", l.ID) + "`, or choose an exit", Command: closing}
	case l.Verdict == gate.Saturated:
		return result.NextStep{Say: "The tasks cannot show a gain; put what provoked the incident into them or, if short tasks cannot measure it, keep it as a card",
			Command: b.command("close", l.ID, "--exit", "card", "--why", "'…'")}
	}
	return result.NextStep{Say: fmt.Sprintf("Its edit ended %s; read why, then run it again or choose an exit", l.Verdict), Command: b.Invocation.Command("report", l.Experiment)}
}
