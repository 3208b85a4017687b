package anthropic

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/packages/param"

	"abtest/models"
	"abtest/models/internal/wire"
)

// The optional fields, by the words of their refusals.
var (
	metadataField = regexp.MustCompile(`(?i)\bmetadata\b`)
	cacheField    = regexp.MustCompile(`(?i)cache_control|prompt caching`)
	formatField   = regexp.MustCompile(`(?i)output.(config|format)|structured output|schema|grammar`)
)

func newParams(model models.Model, request models.Request, optional *wire.OptionalFields) sdk.MessageNewParams {
	params := sdk.MessageNewParams{
		Model: model.ID, MaxTokens: int64(cmp.Or(model.Spec.MaxTokens, request.Try.OutputLimit)), Messages: conversation(request),
	}
	if t := model.Spec.Temperature; t != nil {
		params.Temperature = sdk.Float(*t)
	}
	// There is no seed. This makes a request differ from its repeats, so that no gateway answers it from a cache.
	if optional.Use(metadataField) {
		params.Metadata.UserID = sdk.String("abtest-" + strconv.Itoa(request.Seed))
	}
	// Schemas go as they were written: the SDK's maps would sort the properties, and a judge must reason before its verdict.
	system := request.System()
	if len(request.Schema) > 0 {
		system = wire.WithSchema(system, request.Schema)
		if optional.Use(formatField) {
			params.OutputConfig.Format = param.Override[sdk.JSONOutputFormatParam](json.RawMessage(`{"type":"json_schema","schema":` + string(request.Schema) + `}`))
		}
	}
	if !isBlank(system) {
		params.System = []sdk.TextBlockParam{{Text: system}}
		if request.Try.CacheKey != "" && optional.Use(cacheField) {
			params.System[0].CacheControl = sdk.NewCacheControlEphemeralParam()
		}
	}
	for _, f := range request.Offered() {
		tool := &sdk.ToolParam{Name: f.Name, InputSchema: param.Override[sdk.ToolInputSchemaParam](f.Schema())}
		if f.Description != "" {
			tool.Description = sdk.String(f.Description)
		}
		params.Tools = append(params.Tools, sdk.ToolUnionParam{OfTool: tool})
	}
	return params
}

// isBlank texts are refused by the API.
func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

func conversation(request models.Request) (messages []sdk.MessageParam) {
	for _, m := range request.Messages {
		if m.Role != models.RoleSystem && !isBlank(m.Content) {
			messages = append(messages, sdk.MessageParam{Role: sdk.MessageParamRole(m.Role), Content: []sdk.ContentBlockParamUnion{sdk.NewTextBlock(m.Content)}})
		}
	}
	for _, turn := range request.Turns {
		if turn.FollowUp != "" {
			messages = append(messages, sdk.NewAssistantMessage(sdk.NewTextBlock(turn.Text)), sdk.NewUserMessage(sdk.NewTextBlock(turn.FollowUp)))
			continue
		}
		var results []sdk.ContentBlockParamUnion
		for _, call := range turn.Calls {
			result := sdk.NewToolResultBlock(call.ID, call.Result, false)
			if isBlank(call.Result) {
				result.OfToolResult.Content = nil
			}
			results = append(results, result)
		}
		// Thinking is signed, so the blocks go back as they came.
		echo := json.RawMessage(`{"role":"assistant","content":` + string(turn.Native) + `}`)
		messages = append(messages, param.Override[sdk.MessageParam](echo), sdk.NewUserMessage(results...))
	}
	return messages
}
