package tasks

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"abtest/internal/base/chat"
)

// admit returns an error that continues a sentence about the task.
func (s Setting) admit(task Task) error {
	const useAgents = "list only agents under models, such as {agent: claude-code}"
	if task.Pending.ActionType != "" && !s.Agents {
		return fmt.Errorf("has an assertion of type %s, which needs an agent; %s, or remove the assertion", task.Pending.ActionType, useAgents)
	}
	if len(task.Setup) > 0 && !s.Agents {
		return errors.New("has commands that set up a workspace, which needs an agent; " + useAgents)
	}
	for _, check := range task.Checks {
		if err := s.admitLimit(check); err != nil {
			return err
		}
		switch {
		case check.Kind.NeedsAgent() && !s.Agents:
			return fmt.Errorf("has the check %s, which needs an agent; %s, or remove the check", check, useAgents)
		case (check.Kind == ToolUsed || check.Kind == NotToolUsed) && !s.SeesTools:
			return fmt.Errorf("has the check %s, but the tool calls of agent: command cannot be seen; use claude-code or codex, or remove the check", check)
		case check.Kind == SkillUsed && !s.SeesLoading:
			return fmt.Errorf("has the check %s, but %s; test an edit to a SKILL.md in one of them, or remove the check", check, loadingUnseen)
		}
	}
	if routing := task.Pending.Routing; routing.Key == "" && routing.allowsAnother(s) {
		return fmt.Errorf("only expects the skill %s, but no skill is installed besides the one under test; "+
			"say with should_trigger whether that one should be loaded", strings.Join(routing.Skills, " or "))
	}
	for _, file := range task.Files {
		if len(file.Data) > 0 && !s.Agents {
			return fmt.Errorf("has the file %s, which is binary or not UTF-8, so a chat model cannot be sent it; save it as UTF-8 text, or %s", file.Name, useAgents)
		}
	}
	return s.admitDialogue(task)
}

// admitDialogue returns an error that continues a sentence about the task.
func (s Setting) admitDialogue(task Task) error {
	switch {
	case len(task.History) > 0 && s.SomeAgent:
		return errors.New("has a fixed history of messages, which an agent cannot be given; write the user's messages as turns, or test on chat models")
	case task.IsDialogue() && s.SomeCommand:
		return errors.New("has turns or tools, but agent: command takes one prompt and no tools; use claude-code, codex or a chat model")
	}
	for _, tool := range task.Tools {
		if tool.Result == nil && (s.SomeAgent || task.Turns() > 1) {
			return fmt.Errorf("has the tool %s without a result, which an agent or a later turn needs in order to go on; give it one", tool.Name)
		}
	}
	for _, check := range task.Checks {
		for _, call := range check.Calls {
			switch declared := slices.ContainsFunc(task.Tools, func(tool Tool) bool { return call.Covers(tool.Name) }); {
			case s.SomeCommand:
				return fmt.Errorf("has the check %s, but the tool calls of agent: command cannot be seen; use claude-code or codex, or remove the check", check)
			case !declared && !s.Agents:
				return fmt.Errorf("has the check %s, but no tool called %s; a chat model can call only what is listed under tools", check, call.Name)
			}
		}
	}
	return nil
}

// admitChatFile refuses a file under test that is a list of chat messages, unless all of the suite can be put through it.
func (s Setting) admitChatFile(text string, suite []Task) error {
	messages, err := chat.Parse("the file under test", text)
	switch {
	case s.SomeAgent:
		return errors.New("the file under test is a list of chat messages, which an agent cannot be given; test it on chat models, or test a text file")
	case err == nil && !chat.IsFile(text):
		return errors.New("one version of the file under test is a list of chat messages, and another has text around that list; put the text in a message")
	case err != nil:
		return fmt.Errorf("%w\nIt is read as a list of chat messages: valid JSON or YAML, with each {{placeholder}} inside a message's content, and no template logic", err)
	}
	for _, task := range suite {
		if task.Prompt == "" && (len(messages) == 0 || messages[len(messages)-1].Role != chat.User) {
			return fmt.Errorf("%s: task %q has no prompt, and the chat messages of the file under test do not end with the user's; add one of the two", task.Origin, task.ID)
		}
	}
	return nil
}

// admitLimit refuses a limit on what cannot be measured.
func (s Setting) admitLimit(check Check) error {
	if why := s.Unmeasured[check.Kind]; why != "" {
		return fmt.Errorf("has the check %s, but %s, or remove the check", check, why)
	}
	return nil
}
