package redact

import (
	"math"
	"strings"
)

const word = `(?:(?:API|[A-Z]?[a-z]+)(?:[A-Z][a-z]{2,}|ID|URL|To|Of|By)*\d{0,4}|[A-Z]+\d{0,4}|\d{1,4})`

var (
	// Colours, and the escapes of JSON that a tool printed, would hide where a key starts.
	escape = lazily(`\\[nrt"]|\x1b\[[0-9;]*[mK]`)
	// A placeholder refers to a secret, and is none.
	placeholder = lazily(`^["']?(?:\$(?:[A-Z_]+|[a-z_]+)\b|\$[{(]|\{\{|\{\w*\}|<[\w-]+>|%\w+%|%[sv]$|\[key\]|\*+$|(?i:your[_-])|[\w-]{0,16}(?:\.\.\.|…))`)
	// An identifier is made of words and short numbers, as in base64.StdEncoding or user_cache_v2.
	identifier = lazily(`^` + word + `(?:[_.-]+` + word + `)*\.?$`)
	// The name of a variable says where a key is, as in api_key_env: AZURE_GPT4O_KEY.
	variableName = lazily(`^(?:[A-Z0-9]{1,12}_)+(?:KEY|TOKEN|SECRET)\d?$`)
)

func ruleMatches(text string) []span {
	if strings.ContainsAny(text, "\\\x1b") {
		text = escape().ReplaceAllStringFunc(text, func(sequence string) string {
			if sequence == `\"` {
				return ` "`
			}
			return strings.Repeat(" ", len(sequence))
		})
	}
	var spans []span
	for i, parts := range regions(text) {
		r := rules()[i]
		for _, part := range parts {
			near := text[part.start:part.end]
			for _, groups := range r.pattern().FindAllStringSubmatchIndex(near, -1) {
				if secret := r.locate(near, groups); r.accepts(near[secret.start:secret.end]) {
					spans = append(spans, span{part.start + secret.start, part.start + secret.end})
				}
			}
		}
	}
	return spans
}

// locate takes in the rest of the match, less its closing punctuation, since some rules capture only a part of a key.
func (r rule) locate(text string, groups []int) span {
	secret := span{groups[0], groups[1]}
	for i := 2 * max(r.SecretGroup, 1); i < len(groups); i += 2 {
		if groups[i] < groups[i+1] {
			secret = span{groups[i], groups[i+1]}
			break
		}
	}
	if r.exact {
		return secret
	}
	secret.end += len(strings.TrimRightFunc(text[secret.end:groups[1]], func(char rune) bool { return !inKey(char) }))
	// A key may also be longer than its rule knows.
	for limit := min(secret.end+Margin, len(text)); secret.end < limit && inKey(rune(text[secret.end])); {
		secret.end++
	}
	return secret
}

func inKey(char rune) bool {
	return 'a' <= char && char <= 'z' || 'A' <= char && char <= 'Z' || '0' <= char && char <= '9' || strings.ContainsRune("_-+=", char)
}

func (r rule) accepts(secret string) bool {
	if r.except != nil && r.except().MatchString(secret) {
		return false
	}
	return entropy(secret) >= r.Entropy && !placeholder().MatchString(secret) && (r.ID != genericRule || !identifier().MatchString(secret) && !variableName().MatchString(secret))
}

// entropy is Shannon's, in bits per byte.
func entropy(text string) (bits float64) {
	var counts [256]int
	for i := range len(text) {
		counts[text[i]]++
	}
	for _, count := range counts {
		if count > 0 {
			share := float64(count) / float64(len(text))
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
