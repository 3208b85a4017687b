package taskfile

import (
	"cmp"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"abtest/internal/base/chat"
	"abtest/internal/base/input"
	"abtest/internal/base/taskfile/reader"
)

// A Prompt is one of those in a promptfoo config.
type Prompt struct {
	// Names are its label, id and file, as far as it has them.
	Names []string
	Text  string
	// Err says why it cannot be sent.
	Err error
}

// IsPromptfooConfig reports whether a document is a promptfoo config, which has more than tests.
func IsPromptfooConfig(document *input.Node) bool {
	return isPromptfooConfig(document) && reader.HasAny(document, "prompts", "providers", "targets") && !reader.HasAny(document, "skill", "library")
}

// ProviderOf returns the id of an entry in a config's providers, and its keys if it has any.
func ProviderOf(n *input.Node) (id string, fields input.Fields) {
	switch {
	case reader.HasAny(n, "id"):
		return n.Fields().Get("id").Text(), n.Fields()
	case n.IsObject() && len(n.Entries()) == 1 && n.Entries()[0].Value.IsObject():
		return n.Entries()[0].Key, n.Entries()[0].Value.Fields()
	}
	return reader.TextOrJSON(n), nil
}

// ReadPrompts returns the prompts of a promptfoo config. It runs none that is code.
func ReadPrompts(config *input.Node, root string) (prompts []Prompt, err error) {
	files, err := reader.New(config.File, root)
	if err != nil {
		return nil, err
	}
	l, list := &loader{Loader: files}, config.Fields().Get("prompts")
	switch {
	case list == nil:
		return []Prompt{{Text: "{{prompt}}"}}, nil
	case list.IsObject() && !reader.HasAny(list, "id", "raw"):
		for _, entry := range list.Entries() {
			prompts = append(prompts, l.promptsIn(entry.Key, entry.Value.Text())...)
		}
		return prompts, config.Err()
	}
	for item := range reader.Items(list) {
		if !reader.HasAny(item, "id", "raw", "label") {
			prompts = append(prompts, l.promptsIn(reader.TextOrJSON(item))...)
			continue
		}
		fields := item.Fields()
		found := l.promptsIn(reader.TextOrJSON(reader.FirstOf(fields, []string{"raw", "id", "label"})), fields.Get("label").Text(), strings.TrimPrefix(fields.Get("id").Text(), fileScheme))
		for i := range found {
			if fields.Get("config") != nil {
				found[i].Err = errors.New("it has a config of its own; move that to the provider")
			}
		}
		prompts = append(prompts, found...)
	}
	return prompts, config.Err()
}

var (
	promptSeparator = regexp.MustCompile(`(?m)^---\r?$`)
	notAPrompt      = regexp.MustCompile(`(?i)^(exec:|\w+://)|\.(jsonl|csv|sh)$`)
)

// promptsIn reads a prompt that is written in place, or those in the files that it names.
func (l *loader) promptsIn(written string, names ...string) (prompts []Prompt) {
	name := strings.TrimPrefix(written, fileScheme)
	switch {
	case !strings.ContainsAny(name, " \n") && notAPrompt.MatchString(name):
		return []Prompt{{Names: reader.CleanTags(append(names, name)), Err: errors.New("it is a program, an address or a table; save the text of the prompt in a file")}}
	case !promptFile.MatchString(written):
		return []Prompt{newPrompt(written, names, nil)}
	}
	for _, file := range l.Glob(name) {
		text, err := l.linkedText(file)
		parts := []string{text}
		if strings.EqualFold(path.Ext(file), ".txt") && err == nil {
			parts = reader.CleanTags(promptSeparator.Split(text, -1))
		}
		for _, part := range parts {
			prompts = append(prompts, newPrompt(part, append(slices.Clip(names), file), err))
		}
	}
	return prompts
}

func newPrompt(text string, names []string, err error) Prompt {
	if historyInPrompt.MatchString(text) || looksLikeMessages(text) && !chat.IsFile(text) {
		err = errors.New("it builds its messages with template logic; put the system message in a file, and test that with this config as --tasks")
	}
	return Prompt{Names: reader.CleanTags(names), Text: text, Err: cmp.Or(err, refuseEnv(text))}
}
