// Package thinking sets a model's reasoning apart from its answer, where both come in one text.
package thinking

import (
	"encoding/json"
	"regexp"
	"strings"

	"abtest/internal/base/wording"
)

var (
	thinkTag = regexp.MustCompile(`(?i)</?think>`)
	// openingTags set reasoning apart only in an answer that opens with one, as elsewhere they may be what was asked for.
	openingTags = []*regexp.Regexp{
		regexp.MustCompile(`</?thought>`), regexp.MustCompile(`\[/?THINK\]`), regexp.MustCompile(`</?seed:think>`), regexp.MustCompile(`◁/?think▷`),
	}

	// gpt-oss writes a message to each channel. A server may pass on its special tokens, or drop them and leave the words.
	channelHeader   = regexp.MustCompile(`(?:<\|start\|>assistant)?<\|channel\|>(\w+)[^<]*(?:<\|constrain\|>[^<]*)?<\|message\|>`)
	channelEnd      = regexp.MustCompile(`<\|(?:end|return|call)\|>\s*$`)
	channelsAsWords = regexp.MustCompile(`(?s)^\s*(?:assistant)?analysis(.*)assistantfinal(.*)$`)
)

// Without returns the final answer in a stored reply, which an earlier abtest may have kept with its reasoning.
func Without(stored string) string {
	text, _, _ := Split(stored)
	return text
}

// Split takes the model's reasoning out of an answer, and reports whether it never came to an end.
func Split(content string) (text, reasoning string, unclosed bool) {
	if json.Valid([]byte(content)) {
		return content, "", false
	}
	if parts := channelsAsWords.FindStringSubmatch(content); parts != nil {
		return strings.TrimSpace(parts[2]), wording.Paragraphs(parts[1]), false
	}
	trimmed := strings.TrimSpace(content)
	// The pattern has no fixed start, so it is slow to rule out.
	if strings.Contains(trimmed, "<|channel|>") {
		headers := channelHeader.FindAllStringSubmatchIndex(trimmed, -1)
		if headers != nil && (headers[0][0] == 0 || channelEnd.MatchString(trimmed[:headers[0][0]])) {
			return splitChannels(trimmed, headers)
		}
	}
	for _, tags := range openingTags {
		if first := tags.FindStringIndex(trimmed); first != nil && first[0] == 0 {
			return splitTagged(content, tags)
		}
	}
	return splitTagged(content, thinkTag)
}

// splitChannels keeps the final channel as the answer.
func splitChannels(content string, headers [][]int) (text, reasoning string, unclosed bool) {
	var answer []string
	thoughts := []string{channelEnd.ReplaceAllString(content[:headers[0][0]], "")}
	for i, header := range headers {
		end := len(content)
		if i+1 < len(headers) {
			end = headers[i+1][0]
		}
		message := channelEnd.ReplaceAllString(content[header[1]:end], "")
		if content[header[2]:header[3]] == "final" {
			answer = append(answer, message)
		} else {
			thoughts = append(thoughts, message)
		}
	}
	return wording.Paragraphs(answer...), wording.Paragraphs(thoughts...), answer == nil
}

// splitTagged takes out the blocks between tags. A closing tag with no opening one ends reasoning too,
// as some chat templates put the opening tag in the prompt. Tags that the answer only quotes, in backticks
// or inside JSON, stay.
func splitTagged(content string, tags *regexp.Regexp) (text, reasoning string, unclosed bool) {
	var answer, thoughts []string
	from, thinking := 0, false
	for _, tag := range tags.FindAllStringIndex(content, -1) {
		before, closing := content[from:tag[0]], strings.Contains(content[tag[0]:tag[1]], "/")
		if !thinking && strings.HasSuffix(before, "`") && strings.HasPrefix(content[tag[1]:], "`") {
			continue
		}
		switch {
		case thinking:
			thoughts = append(thoughts, before)
		case closing:
			thoughts = append(append(thoughts, answer...), before)
			answer = nil
		default:
			answer = append(answer, before)
		}
		from, thinking = tag[1], !closing
		// A judge's JSON may quote tags after its own reasoning. Checking only once keeps this linear.
		if closing && len(thoughts) == 1 && json.Valid([]byte(content[from:])) {
			break
		}
	}
	if from == 0 {
		return content, "", false
	}
	if thinking {
		thoughts = append(thoughts, content[from:])
	} else {
		answer = append(answer, content[from:])
	}
	return strings.TrimSpace(strings.Join(answer, "")), wording.Paragraphs(thoughts...), thinking
}
