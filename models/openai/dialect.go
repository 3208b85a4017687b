package openai

import (
	"regexp"
	"strings"

	"abtest/models"
	"abtest/models/internal/wire"
)

// A jsonMode is a way of asking for JSON. They are in order from strongest to weakest.
type jsonMode int

const (
	jsonBySchema jsonMode = iota
	jsonByObject
	jsonByPrompt
)

// A dialect is how a server wants the optional fields. The zero value is what most servers take.
type dialect struct {
	// Without a seed, the field `user` makes each request differ, unless that is refused too.
	noSeed, noUser bool
	// randomSeed and completionCap rename seed to random_seed, and max_tokens to max_completion_tokens.
	randomSeed    bool
	completionCap bool
	json          jsonMode
	// readsByText replaces the tool for files with tags in the messages.
	readsByText bool
}

var dialects = map[string]dialect{
	"anthropic": {noSeed: true, json: jsonByPrompt},
	"gemini":    {noSeed: true},
	"deepseek":  {noSeed: true, json: jsonByObject},
	"mistral":   {randomSeed: true},
}

var reasoningID = regexp.MustCompile(`^(o\d|gpt-[5-9])`)

// firstDialect guesses what the model's server takes.
func firstDialect(model models.Model) dialect {
	d := dialects[model.Provider]
	d.completionCap = !model.Local() && reasoningID.MatchString(model.ID)
	return d
}

var (
	namesSeed   = regexp.MustCompile(`(?i)\b(random_)?seed\b`)
	namesUser   = regexp.MustCompile(`(?i)["'\x60]user\\?["'\x60]|; user\b|(parameter|field|argument)s?\W+user\b`)
	namesFormat = regexp.MustCompile(`(?i)response[_ ]format|json_object`)
	// Not just the field's name, which also occurs in errors about its value.
	wantsCompletionCap = regexp.MustCompile(`(?i)\buse\W+max_completion_tokens|max_tokens\W.{0,40}(unsupported|not supported|deprecated)|unsupported.{0,20}\bmax_tokens`)
)

// adaptedTo drops or renames a field that was sent and refused by name. Every step goes one way, so adapting ends.
// Settings that shape the answer, such as temperature, are never dropped.
func (d dialect) adaptedTo(refusal *models.Failure, model models.Model, request models.Request) dialect {
	if len(request.Readable) > 0 && !d.readsByText && refusesTools(refusal) {
		d.readsByText = true
		return d
	}
	if !wire.MayRefuseField(refusal) {
		return d
	}
	sentFormat := len(request.Schema) > 0 && d.json != jsonByPrompt
	switch {
	case !d.noSeed && namesSeed.MatchString(refusal.Said):
		d.noSeed = true
	case d.noSeed && !d.noUser && namesUser.MatchString(refusal.Said):
		d.noUser = true
	case !d.completionCap && model.Spec.MaxTokens+request.Try.OutputLimit > 0 && wantsCompletionCap.MatchString(refusal.Said):
		d.completionCap = true
	case sentFormat && d.json == jsonBySchema && strings.Contains(refusal.Said, "json_schema"):
		d.json = jsonByObject
	case sentFormat && namesFormat.MatchString(refusal.Said):
		d.json = jsonByPrompt
	}
	return d
}

// forRequest keeps to tools where a request has functions, as only reading a file can be done in words.
func (d dialect) forRequest(request models.Request) dialect {
	d.readsByText = d.readsByText && len(request.Functions) == 0
	return d
}
