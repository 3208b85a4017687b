package models

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A Spec is a model as the user wrote it. Its JSON form is stored in regression cases.
type Spec struct {
	Model     string `json:"model"`
	Family    string `json:"family,omitempty"`
	BaseURL   string `json:"base_url,omitempty"`
	APIKeyEnv string `json:"api_key_env,omitempty"`
	// API is empty where Model.Protocol chooses.
	API Protocol `json:"api,omitempty"`
	// Headers go with every request. They hold ${NAME} in place of anything secret.
	Headers map[string]string `json:"headers,omitempty" redact:"-"`
	// Temperature is nil for the server's default, which is not the same as 0.
	Temperature *float64 `json:"temperature,omitempty"`
	MaxTokens   int      `json:"max_tokens,omitempty"`
	Price       *Price   `json:"price,omitempty"`
	// RPM caps the requests a minute, retries included.
	RPM float64 `json:"rpm,omitempty"`
	// Timeout limits one request, not the call with its retries. For an agent it limits the trial.
	Timeout time.Duration `json:"timeout_ns,omitempty"`
	// Extra is added to the body of every request.
	Extra map[string]json.RawMessage `json:"extra,omitempty"`
	Sim   *Sim                       `json:"sim,omitempty"`
	// Agent is set where a program answers, in place of an endpoint.
	Agent *Agent `json:"agent,omitempty"`
	// transport is set by Custom.
	transport Transport
}

// An Agent is a program that works on a task, as the user described it.
type Agent struct {
	// Kind is claude-code, codex or command.
	Kind string `json:"kind"`
	// Command starts it. Claude Code and Codex are found on the PATH without one.
	Command []string `json:"command,omitempty"`
	// Shell grants it a shell.
	Shell bool `json:"shell,omitempty"`
	// Sandbox is a command that wraps each trial.
	Sandbox []string `json:"sandbox,omitempty"`
	// Env names the variables that it gets beside the usual ones.
	Env      []string `json:"env,omitempty"`
	MaxTurns int      `json:"max_turns,omitempty"`
	// SkillsDir and MemoryFile say where a command looks for skills and for its instructions.
	SkillsDir  string `json:"skills_dir,omitempty"`
	MemoryFile string `json:"memory_file,omitempty"`
	// Needs lists more of the project's files and folders that make up the agent.
	Needs []string `json:"needs,omitempty"`
	// Root is what {project} stands for in Command and Sandbox. It differs from clone to clone, and is not stored.
	Root string `json:"-"`
	// files is the digest of the project's files that make up the agent, as they were when it was resolved.
	files string
}

// reservedFields are the body fields that `extra` may not set, each with the reason.
var reservedFields = map[string]string{
	"model":       "the model is set by `model`",
	"messages":    "the messages are the skill and the task",
	"stream":      "replies are read whole",
	"n":           "a trial is one answer",
	"seed":        "repeats with one seed would be copies of one answer",
	"random_seed": "repeats with one seed would be copies of one answer",
}

// Some keys are valid variable names too. Unlike names, they have a long run of mixed characters.
var (
	variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	keyLikeRun   = regexp.MustCompile(`[A-Za-z0-9]{24}`)
)

func isVariableName(name string) bool {
	return variableName.MatchString(name) && !keyLikeRun.MatchString(name)
}

func (s Spec) validate() error {
	switch {
	case s.Temperature != nil && !within(*s.Temperature, 0, 2):
		return fmt.Errorf("temperature is %g; use a number from 0 to 2", *s.Temperature)
	case s.MaxTokens < 0:
		return fmt.Errorf("max_tokens is %d; use a positive number, or leave it out", s.MaxTokens)
	case !isAmount(s.RPM):
		return fmt.Errorf("rpm is %g; use a positive number, or leave it out", s.RPM)
	case s.Timeout < 0:
		return fmt.Errorf("timeout is %s; use a positive time such as 90s", s.Timeout)
	case s.Price != nil && (!isAmount(s.Price.Input) || !isAmount(s.Price.Output) || !isAmount(s.Price.CachedInput) || !isAmount(s.Price.CacheWrite)):
		return errors.New("price must be in US dollars per million tokens, 0 or more")
	case s.APIKeyEnv != "" && !isVariableName(s.APIKeyEnv):
		return errors.New("api_key_env takes the name of an environment variable, such as MY_API_KEY, with no $; never put the key itself there")
	}
	for _, field := range slices.Sorted(maps.Keys(s.Extra)) {
		name := strings.ToLower(field)
		if reason := cmp.Or(reservedFields[name], reservedByAPI[s.API][name]); reason != "" {
			return fmt.Errorf("remove %q from extra: %s", field, reason)
		}
		if !json.Valid(s.Extra[field]) {
			return fmt.Errorf("the value of %q in extra is not JSON", field)
		}
	}
	if _, known := reservedByAPI[s.API]; !known && s.API != "" {
		return errors.New("api must be chat, messages or responses")
	}
	return s.validateHeaders()
}

// within is false for NaN.
func within(x, lo, hi float64) bool { return x >= lo && x <= hi }

func isAmount(x float64) bool { return within(x, 0, math.MaxFloat64) }
