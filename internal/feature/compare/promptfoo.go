package compare

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"abtest/harness/gate"
	"abtest/internal/base/digest"
	"abtest/internal/base/input"
	"abtest/internal/base/redact"
	"abtest/stats"
)

// failureReasonError is promptfoo's mark for a call that broke, where 1 is for an assertion that failed.
const failureReasonError = 2

// promptfooRows holds promptfoo's results until it is known whether their arms are prompts or providers.
type promptfooRows struct {
	rows               []promptfooRow
	prompts, providers names
	// taskNames is by the digest of a test's content, and namesTaken holds its values.
	taskNames  map[string]string
	namesTaken map[string]bool
}

type promptfooRow struct {
	record
	prompt, provider int32
	// answer is the digest of the output, and of what it answers.
	answer string
	cached bool
}

// promptfooResults finds the rows wherever a version of promptfoo keeps them.
func promptfooResults(root *input.Node) *input.Node {
	results := cmp.Or(root.At("data"), root).At("results")
	if rows := results.At("results"); rows != nil {
		return rows
	}
	if results.IsList() && slices.ContainsFunc(results.List(), isPromptfooRow) {
		return results
	}
	return nil
}

func isPromptfooRow(row *input.Node) bool {
	return row.At("prompt").IsObject() && row.At("success") != nil
}

func isPromptfoo(s source) bool { return promptfooResults(s.root) != nil }

func isPromptfooLines(s source) bool { return isPromptfooRow(s.root) && s.root.At("task") == nil }

func (l *loader) readPromptfoo(_ context.Context, s source) error {
	return l.readPromptfooRows(promptfooResults(s.root))
}

func (l *loader) readPromptfooLines(_ context.Context, s source) error {
	list, err := input.ReadTree(s.path)
	if err != nil {
		return err
	}
	return l.readPromptfooRows(list)
}

func (l *loader) readPromptfooRows(list *input.Node) error {
	p := &l.promptfoo
	if len(list.List()) == 0 {
		list.Fail("there are no results; check that promptfoo's run finished")
	}
	for _, node := range list.List() {
		row := promptfooRow{
			record:   record{file: node.File, line: node.Line, task: p.taskName(node), arm: l.sourceArm, repeat: unnumbered, score: gate.Missing},
			prompt:   p.prompts.number(cmp.Or(nameAt(node, "prompt", "label"), nameAt(node, "prompt", "display"))),
			provider: p.providers.number(cmp.Or(nameAt(node, "provider", "label"), nameAt(node, "provider", "id"))),
			cached:   node.At("response", "cached").Bool(),
		}
		row.answer = digest.Of(row.task, row.prompt, row.provider, node.At("response", "output").JSON())
		switch success, score := node.At("success"), node.At("score"); {
		case broke(node):
		case success == nil:
			node.Fail("this result lacks success; save it again with `promptfoo eval --output results.json`")
		case score == nil: // the first versions only pass or fail
			row.score, row.passed = float64(stats.Indicator(success.Bool())), success.Bool()
		default:
			row.score, row.passed = l.scaled(score, score.Float()), success.Bool()
		}
		p.rows = append(p.rows, row)
	}
	return list.Err()
}

// broke reports whether the model or a grader gave no answer. A failed assertion also sets error, but has a grade or an output.
func broke(row *input.Node) bool {
	reason, grade := row.At("failureReason"), row.At("gradingResult")
	graderBroke := func(grade *input.Node) bool { return grade.At("metadata", "graderError").Bool() }
	return reason.Int() == failureReasonError ||
		reason == nil && grade == nil && row.At("error") != nil && row.At("response", "output") == nil ||
		graderBroke(grade) || slices.ContainsFunc(grade.At("componentResults").List(), graderBroke)
}

// taskName identifies a test by its variables and assertions, since testIdx differs between files and between repeats.
func (p *promptfooRows) taskName(row *input.Node) string {
	vars := map[string]json.RawMessage{}
	for _, entry := range cmp.Or(row.At("testCase", "vars"), row.At("vars")).Entries() {
		// promptfoo adds these as it runs.
		if !strings.HasPrefix(entry.Key, "__") && entry.Key != "_conversation" && entry.Key != "sessionId" {
			vars[entry.Key] = canonical(entry.Value)
		}
	}
	var assertions []json.RawMessage
	for _, assertion := range row.At("testCase", "assert").List() {
		assertions = append(assertions, canonical(assertion))
	}
	content := digest.Of(vars, assertions)
	if name, known := p.taskNames[content]; known {
		return name
	}
	var values []string
	for _, key := range slices.Sorted(maps.Keys(vars)) {
		values = append(values, strings.Trim(string(vars[key]), `"`))
	}
	whole := cmp.Or(nameAt(row, "testCase", "description"), strings.Join(values, ", "), "test")
	name := redact.Head(whole, len(fmt.Sprintf("%.48s", whole)))
	if p.namesTaken[name] {
		name += " " + content[:10]
	}
	if p.taskNames == nil {
		p.taskNames, p.namesTaken = map[string]string{}, map[string]bool{}
	}
	p.taskNames[content], p.namesTaken[name] = name, true
	return name
}

// canonical returns JSON in which the order of keys does not count.
func canonical(node *input.Node) json.RawMessage {
	value := jsontext.Value(node.JSON())
	_ = value.Canonicalize() // it has been parsed once already
	return json.RawMessage(value)
}

// shortPromptLabels drops the prompt's text from labels such as "old.txt: Write the date", where the rest tells them apart.
func shortPromptLabels(labels []string, keep ...string) []string {
	short, uses := make([]string, len(labels)), map[string]int{}
	for i, label := range labels {
		short[i], _, _ = strings.Cut(label, ": ")
		uses[strings.ToLower(short[i])]++
	}
	for i, label := range labels {
		if uses[strings.ToLower(short[i])] > 1 || hasLabel(keep, label) {
			short[i] = label
		}
	}
	return short
}

// addPromptfoo takes for the arm whichever of prompt and provider has the two names. The other is the model.
func (l *loader) addPromptfoo(ctx context.Context) error {
	if len(l.promptfoo.rows) == 0 {
		return nil
	}
	if l.fileForEachArm() {
		return l.addPromptfooByFile(ctx)
	}
	prompts, providers := shortPromptLabels(l.promptfoo.prompts.list, l.beforeName, l.afterName), l.promptfoo.providers.list
	hasArms := func(labels []string) bool { return hasLabel(labels, l.beforeName) && hasLabel(labels, l.afterName) }
	armIsPrompt := hasArms(prompts)
	switch armIsProvider := hasArms(providers); {
	case armIsPrompt && armIsProvider:
		return fmt.Errorf("%q and %q name both prompts and providers; relabel one or the other in promptfoo", l.beforeName, l.afterName)
	case !armIsPrompt && !armIsProvider:
		return fmt.Errorf("--before and --after must name two of promptfoo's prompts (%s) or two of its providers (%s)", quoted(prompts), quoted(providers))
	}
	for _, row := range l.withoutCachedCopies(l.promptfoo.rows) {
		if row.arm, row.model = providers[row.provider], prompts[row.prompt]; armIsPrompt {
			row.arm, row.model = row.model, row.arm
		}
		if err := l.add(ctx, row.record); err != nil {
			return err
		}
	}
	return nil
}

// addPromptfooByFile takes each file for an arm with one prompt. Its providers are the models, if a file has several.
func (l *loader) addPromptfooByFile(ctx context.Context) error {
	p := &l.promptfoo
	firstOf, severalProviders := map[string]promptfooRow{}, false
	for _, row := range p.rows {
		first, known := firstOf[row.arm]
		if !known {
			first, firstOf[row.arm] = row, row
		}
		if row.prompt != first.prompt {
			return severalArms(row.record, p.prompts.list[first.prompt], p.prompts.list[row.prompt])
		}
		severalProviders = severalProviders || row.provider != first.provider
	}
	for _, row := range p.rows {
		if severalProviders {
			row.model = p.providers.list[row.provider]
		}
		if err := l.dataset.add(ctx, row.record); err != nil {
			return err
		}
	}
	return nil
}

// withoutCachedCopies counts an answer in one file only, as a second run of promptfoo replays the first from its cache.
func (d *dataset) withoutCachedCopies(rows []promptfooRow) []promptfooRow {
	source := map[string]string{}
	for _, row := range rows {
		if _, known := source[row.answer]; !known || !row.cached {
			source[row.answer] = row.file
		}
	}
	all := len(rows)
	rows = slices.DeleteFunc(rows, func(row promptfooRow) bool { return row.cached && source[row.answer] != row.file })
	d.cachedCopies = all - len(rows)
	return rows
}
