package tasks

import (
	"bytes"
	"encoding/json"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// SchemaBase is what a relative $ref resolves against. Nothing can be loaded from it.
const SchemaBase = "abtest:///"

// CompileSchema compiles a JSON Schema whose formats are enforced. It loads nothing that a $ref names outside it.
func CompileSchema(schema json.RawMessage) (*jsonschema.Schema, error) {
	const location = SchemaBase + "json_schema"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	compiler.AssertFormat()
	if err := compiler.AddResource(location, document); err != nil {
		return nil, err
	}
	return compiler.Compile(location)
}
