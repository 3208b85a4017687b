package taskfile

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"abtest/internal/base/input"
	"abtest/internal/base/placeholder"
	"abtest/internal/base/taskfile/reader"
	"abtest/tasks"
)

const (
	fileScheme = "file://"
	// Lists in vars multiply, so a short file could stand for any number of tasks.
	maxCombinations = 1000
	maxExpanded     = 100_000
)

var (
	codeFile       = regexp.MustCompile(`(?i)\.([cm]?[jt]s|py|rb)(:[\w.]+)?$`)
	mediaFile      = regexp.MustCompile(`(?i)\.(pdf|png|jpe?g|gif|webp|bmp|mp[34]|wav|ogg|webm|mov)$`)
	promptFile     = regexp.MustCompile(`(?i)^(file://.*|\S+\.(txt|md|j2|jsonl?|ya?ml|[cm]?[jt]s|py)(:\w+)?)$`)
	plainPromptExt = []string{".txt", ".md", ".j2"}
)

// promptfooGrading is how a test, or the default test, is graded.
type promptfooGrading struct {
	asserts   []promptfooAssert
	threshold *input.Node
	// dropped means that what the test asks or grades cannot be honoured.
	dropped bool
	// headings gives the spelling of a table's vars, by which code reads them.
	headings map[string]string
}

// promptfooDefaults are what a config gives to each of its tests.
type promptfooDefaults struct {
	promptfooGrading
	inConfig bool
	vars     []input.Entry
	tags     []string
	metadata []input.Entry
	// byProvider are the providers' transforms, and transforms the test's.
	byProvider, transforms []string
	// keepLists means that a list in vars is one value.
	keepLists bool
	// prompt is the config's only prompt, if that is plain text.
	prompt   placeholder.Template
	chat     promptfooChat
	tools    []tasks.Tool
	unheeded []string
}

func isPromptfooConfig(document *input.Node) bool {
	return reader.HasAny(document, "tests", "defaulttest", "scenarios")
}

func isPromptfoo(document *input.Node) bool {
	return isPromptfooConfig(document) || slices.ContainsFunc(document.List(), func(test *input.Node) bool {
		return reader.HasAny(test, "assert") && !reader.HasAny(test, "prompt", "checks")
	})
}

func (l *loader) promptfooTasks(document *input.Node) []tasks.Task {
	tests, defaults := document, promptfooDefaults{}
	if isPromptfooConfig(document) {
		tests, defaults = document.Fields().Get("tests"), l.readConfig(document)
	}
	// Counting comes first, as building too many tasks would take seconds.
	var builders []func() []tasks.Task
	if isPromptfooConfig(document) {
		builders = l.scenarios(document.Fields().Get("scenarios"), defaults)
	}
	builders = append(l.testBuilders(tests, defaults), builders...)
	var suite []tasks.Task
	for _, build := range builders {
		suite = append(suite, build()...)
	}
	switch {
	case len(l.ungraded) == 0:
	case len(suite) == 0:
		document.Fail("the tests have no assertions that count, so any answer would pass; add some under assert:")
	default:
		suite[0].Pending.Note = "these tests have no assertions, so they are left out: " + tasks.SomeOf(slices.Compact(l.ungraded))
	}
	if defaults.chat.threaded {
		return joinThreads(suite, document)
	}
	return suite
}

func (l *loader) testBuilders(tests *input.Node, defaults promptfooDefaults) (builders []func() []tasks.Task) {
	for item := range reader.Items(tests) {
		if item = l.resolved(item); item.IsObject() {
			builders = append(builders, l.promptfooTest(item, defaults))
		} else {
			builders = append(builders, func() []tasks.Task { return l.linkedTests(item, defaults) })
		}
	}
	return builders
}

// scenarios crosses the tests of each scenario with the entries of its config.
func (l *loader) scenarios(list *input.Node, defaults promptfooDefaults) (builders []func() []tasks.Task) {
	for _, scenario := range l.linkedItems(list) {
		for _, shared := range l.linkedItems(scenario.Fields().Get("config")) {
			if tests := scenario.Fields().Get("tests"); tests == nil {
				builders = append(builders, l.promptfooTest(shared, defaults))
			} else if l.expanded <= maxExpanded {
				builders = append(builders, l.testBuilders(tests, l.readTest(shared, defaults))...)
			}
			builders = append(builders, func() []tasks.Task { passOn(shared, list); passOn(scenario, list); return nil })
		}
	}
	return builders
}

func (l *loader) readConfig(config *input.Node) promptfooDefaults {
	l.config = config
	fields := config.Fields()
	test := l.linkedObject(fields.Get("defaulttest"))
	defaults := l.readTest(test, promptfooDefaults{inConfig: true})
	passOn(test, config)
	if prompts := fields.Get("prompts"); prompts != nil {
		text, plain := l.onlyPrompt(prompts)
		c, isChat := readChat(text)
		if plain && !isChat {
			l.onlyText = text
		}
		switch {
		case l.whole:
		case isChat:
			defaults.chat = c
		case plain:
			defaults.prompt = placeholder.Parse(text)
		default:
			defaults.unheeded = append(defaults.unheeded, "the config's prompts are not sent, as they are several, or code; only the file under test is")
		}
	}
	l.readProviderTools(fields.Get("providers"), &defaults)
	var honoured bool
	defaults.byProvider, honoured = l.providerTransforms(fields.Get("providers"))
	defaults.dropped = defaults.dropped || !honoured
	if l.whole {
		l.hasUnsupported(config, "extensions", "nunjucksfilters")
	} else if fields.Get("extensions") != nil {
		defaults.unheeded = append(defaults.unheeded, "the config's extensions are not run")
	}
	return defaults
}

// onlyPrompt returns the text of a config's prompt, or "" unless it has exactly one that is no code. It reports whether that is plain text.
func (l *loader) onlyPrompt(prompts *input.Node) (text string, plain bool) {
	if len(prompts.List()) != 1 {
		return "", false
	}
	prompt := prompts.List()[0]
	if prompt.IsObject() {
		prompt = reader.FirstOf(prompt.Fields(), []string{"raw", "id"})
	}
	text, plain = reader.TextOrJSON(prompt), true
	if promptFile.MatchString(text) {
		extension := strings.ToLower(filepath.Ext(text))
		if plain = slices.Contains(plainPromptExt, extension); strings.Contains(text, "*") || !plain && !input.IsTree(text) {
			return "", false
		}
		var err error
		if text, err = l.linkedText(text); err != nil && plain {
			prompt.Fail("prompts: %w", err)
		}
		if extension == ".txt" && strings.Contains(text, "\n---\n") {
			return "", false
		}
	}
	return text, plain && text != "" && !looksLikeMessages(text)
}
