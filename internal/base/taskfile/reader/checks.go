package reader

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"math"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"abtest/internal/base/input"
	"abtest/internal/base/redact"
	"abtest/tasks"
)

// Limit reads the value of a check on what an answer took.
func Limit(kind tasks.Kind, value *input.Node) string {
	most := value.Float()
	if counts := kind == tasks.MaxTotalTokens || kind == tasks.MaxOutputTokens; counts && (most < 1 || most != math.Trunc(most)) {
		value.Fail("%s must be a whole number above 0, such as 500", kind)
	} else if most <= 0 {
		value.Fail("%s must be a number above 0, with no unit, such as 0.5", kind)
	}
	return strconv.FormatFloat(most, 'f', -1, 64)
}

// WorkspaceGlob reads a path or glob that must stay inside an agent's workspace.
func WorkspaceGlob(kind tasks.Kind, value *input.Node) string {
	glob := path.Clean(WithSlashes(strings.TrimSpace(TextCheck(kind, value, false).Value)))
	if glob == "." || !fs.ValidPath(glob) || strings.HasPrefix(glob, "~/") || strings.Index(glob, ":/") == 1 {
		value.Fail("%s: %s is not inside the agent's workspace; write a path from its top, such as out/report.md", kind, value.Text())
	}
	if !doublestar.ValidatePattern(glob) {
		value.Fail("%s: %s is not a valid glob; close each [ with ] and each { with }", kind, glob)
	}
	return glob
}

// TextCheck reads a check whose value is a text, a pattern or a criterion.
func TextCheck(kind tasks.Kind, value *input.Node, ignoreCase bool) tasks.Check {
	check := tasks.Check{Kind: kind, Value: value.Text(), IgnoreCase: ignoreCase, Weight: 1}
	if value.IsNull() {
		check.Value = ""
	}
	ValidateText(check, value)
	return check
}

// ValidateText refuses an empty text and a bad pattern.
func ValidateText(c tasks.Check, at *input.Node) {
	isPattern := c.Kind == tasks.Regex || c.Kind == tasks.NotRegex
	searches := isPattern || c.Kind == tasks.Contains || c.Kind == tasks.NotContains // and so may look for white space
	if c.Value == "" || !searches && strings.TrimSpace(c.Value) == "" {
		at.Fail("%s is empty; give it a value, in quotes if it is null or starts with #", c.Kind)
	}
	if !isPattern {
		return
	}
	if strings.Contains(c.Value, "\b") {
		at.Fail(`in double quotes \b is a backspace, not a word boundary; write \\b, or use 'single quotes' in YAML`)
	}
	if _, err := c.Pattern(); err != nil {
		at.Fail("bad regex: %v in %#q; write it as in Python, with \\ before a literal symbol", err, redact.Short(c.Value))
	}
}

// Schema reads a schema that is written in place, as keys or as JSON text, or else is the path of one.
func (l *Loader) Schema(n *input.Node) json.RawMessage {
	if n.IsObject() || n.IsList() {
		return l.ValidSchema(n, n.JSON())
	}
	return l.SchemaIn(n, strings.TrimSpace(n.Text()))
}

// SchemaIn is Schema for JSON text or a path.
func (l *Loader) SchemaIn(n *input.Node, text string) json.RawMessage {
	if n.IsNull() || text == "" {
		n.Fail("json_schema is empty; write the schema or its path, or {} for any JSON")
		return nil
	}
	if strings.HasPrefix(text, "{") {
		var compact bytes.Buffer
		if err := json.Compact(&compact, []byte(text)); err != nil {
			n.Fail("the schema is not valid JSON: %v", err)
			return nil
		}
		return l.ValidSchema(n, compact.Bytes())
	}
	schema, err := l.schemaFiles.get(text, func() (json.RawMessage, error) {
		document, err := l.Tree(text)
		if err != nil {
			return nil, err
		}
		return l.ValidSchema(n, document.JSON()), nil
	})
	if err != nil {
		n.Fail("json_schema: %w", err)
	}
	return schema
}

// ValidSchema returns the schema, and refuses one that does not compile.
func (l *Loader) ValidSchema(at *input.Node, schema json.RawMessage) json.RawMessage {
	_, err := l.schemas.get(string(schema), func() (*jsonschema.Schema, error) { return tasks.CompileSchema(schema) })
	if outside, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		at.Fail("the schema refers to %s, which is not loaded; copy that part into $defs", strings.TrimPrefix(outside.URL, tasks.SchemaBase))
	} else if err != nil {
		at.Fail("the JSON schema does not compile: %s", input.OneLine(err.Error()))
	}
	return schema
}

// AnyOf returns the pattern that matches any one of the texts.
func AnyOf(texts []string) string {
	var choices []string
	for _, text := range texts {
		choices = append(choices, regexp.QuoteMeta(text))
	}
	return strings.Join(choices, "|")
}
