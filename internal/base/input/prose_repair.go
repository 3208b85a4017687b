package input

import (
	"encoding/json"
	"fmt"
	"regexp"
)

var (
	validEscape   = regexp.MustCompile(`^\\(?:["\\/bfnrt]|u[[:xdigit:]]{4})`)
	trailingComma = regexp.MustCompile(`^,\s*[\]}]`)
)

// RepairedObject reads the JSON object that the text starts with, despite the slips that have only one meaning:
// a stray backslash or a line break in a string, and a comma before a closing bracket.
// It returns the object and its length in the text, or nil.
func RepairedObject(text string) (object json.RawMessage, length int) {
	depth, inString := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case inString && c == '\\' && validEscape.MatchString(text[i:]):
			object = append(object, c, text[i+1])
			i++
		case inString && c == '\\':
			object = append(object, c, c)
		case inString && c < ' ':
			object = fmt.Appendf(object, `\u%04x`, c)
		case inString || c == '"':
			object, inString = append(object, c), inString != (c == '"')
		case c == ',' && trailingComma.MatchString(text[i:]):
		case c == '{':
			object, depth = append(object, c), depth+1
		case c == '}' && depth == 1:
			if object = append(object, c); !json.Valid(object) {
				return nil, 0
			}
			return object, i + 1
		case c == '}':
			object, depth = append(object, c), depth-1
		default:
			object = append(object, c)
		}
	}
	return nil, 0
}
