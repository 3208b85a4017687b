package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// litellmProviders gives our name for each. Kimi is reached only through OpenRouter, and chatgpt is Codex with a stored login.
var litellmProviders = map[string]string{
	"openai": "openai", "anthropic": "anthropic", "gemini": "gemini", "deepseek": "deepseek", "dashscope": "qwen",
	"mistral": "mistral", "xai": "xai", "groq": "groq", "moonshot": "kimi", "chatgpt": "codex",
}

type litellmModel struct {
	MostOutput int    `json:"max_output_tokens"`
	Retires    string `json:"deprecation_date"`
	litellmRates
	Ranges []struct {
		Range [2]float64 `json:"range"`
		litellmRates
	} `json:"tiered_pricing"`
}

// litellmRates are in dollars per token.
type litellmRates struct {
	Input   float64 `json:"input_cost_per_token"`
	Output  float64 `json:"output_cost_per_token"`
	Cached  float64 `json:"cache_read_input_token_cost"`
	Written float64 `json:"cache_creation_input_token_cost"`
	// Reasoning is dearer than Output for some of Qwen's models.
	Reasoning float64 `json:"output_cost_per_reasoning_token"`
}

func (r litellmRates) perMillion() rates {
	return rates{r.Input * 1e6, max(r.Output, r.Reasoning) * 1e6, r.Cached * 1e6, r.Written * 1e6}
}

func (t table) addLitellm(priceMap map[string]json.RawMessage) error {
	for key, entry := range priceMap {
		var kind struct {
			Provider string `json:"litellm_provider"`
			Mode     string `json:"mode"`
		}
		_ = json.Unmarshal(entry, &kind) // some entries are no models
		provider, id := litellmProviders[kind.Provider], strings.TrimPrefix(key, kind.Provider+"/")
		if provider == "" || kind.Mode != "chat" && kind.Mode != "responses" && kind.Mode != "embedding" {
			continue
		}
		r, err := litellmRow(entry)
		switch {
		case err != nil:
			return fmt.Errorf("litellm's %s: %w", key, err)
		case kind.Mode == "embedding" && r.price[0].input > 0:
			t[name{provider, id}] = r
		case provider == "codex" && r.retires != "":
			t.add(provider, id, row{retires: r.retires})
		case provider != "codex" && r.price.known():
			t.add(provider, id, r)
		}
	}
	return nil
}

var longPromptKey = regexp.MustCompile(`^input_cost_per_token(_above_(\d+)k_tokens)$`)

func litellmRow(entry json.RawMessage) (row, error) {
	var model litellmModel
	var fields map[string]json.RawMessage
	if err := cmp.Or(json.Unmarshal(entry, &model), json.Unmarshal(entry, &fields)); err != nil {
		return row{}, err
	}
	p := price{0: model.perMillion()}
	for _, tier := range model.Ranges {
		p[int(tier.Range[0])] = tier.perMillion()
	}
	for key := range fields {
		match := longPromptKey.FindStringSubmatch(key)
		if match == nil {
			continue
		}
		long := model.litellmRates
		for base, figure := range map[string]*float64{
			"input_cost_per_token": &long.Input, "output_cost_per_token": &long.Output,
			"cache_read_input_token_cost": &long.Cached, "cache_creation_input_token_cost": &long.Written,
		} {
			if text, given := fields[base+match[1]]; given {
				if err := json.Unmarshal(text, figure); err != nil {
					return row{}, err
				}
			}
		}
		thousands, _ := strconv.Atoi(match[2]) // it is digits
		p[1000*thousands] = long.perMillion()
	}
	return row{p, model.MostOutput, model.Retires}, nil
}
