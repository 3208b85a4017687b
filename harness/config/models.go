package config

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"abtest/internal/base/input"
	"abtest/internal/base/schema"
	"abtest/internal/base/wording"
	"abtest/judge"
	"abtest/models"
	"abtest/project"
)

// MaxModels is the most models that one experiment tests.
const MaxModels = 64

// ParseModel reads a model from a command-line flag, written as in a candidate file.
func ParseModel(flag, text string) (model models.Model, sameFamily bool, err error) {
	node, err := input.ParseYAML(flag, text)
	if err != nil {
		return model, false, err
	}
	model, sameFamily = modelReader{dir: "."}.read(node, schema.Keys[judgeKeys]())
	return model, sameFamily, node.Err()
}

func (c *Config) readModels(f *form) {
	c.readSubjects(f)
	if node := f.node(f.file.Judge.Node, "--judge", f.Judge); node != nil {
		model, sameFamily := c.modelReader(f.Judge != "").read(node, schema.Keys[judgeKeys]())
		c.Models.Judge, c.Models.SameFamily = &model, f.SameFamily || sameFamily
		if err := judge.CheckIndependence(model, c.Models.Answering(), c.Models.SameFamily); err != nil {
			node.Fail("%v", err)
		}
	}
	if node := f.node(f.file.Embeddings.Node, "--embeddings", f.Embeddings); node != nil {
		model, _ := c.modelReader(f.Embeddings != "").read(node, schema.Keys[modelKeys]())
		if c.Models.Embeddings = &model; model.IsAgent() || model.Simulated() || model.Protocol() == models.MessagesProtocol {
			node.Fail("%s has no embeddings; name a model on a server with OpenAI's API, such as openai/text-embedding-3-small", model.Name)
		}
	}
	if node := f.node(f.file.Author.Node, "--author", f.Author); node != nil {
		model, _ := c.modelReader(f.Author != "").read(node, schema.Keys[modelKeys]())
		c.Author = &model
	}
}

func (c *Config) readSubjects(f *form) {
	nodes := f.nodes(f.file.Models.Node, "--model", f.Models...)
	if len(nodes) > MaxModels {
		nodes[MaxModels].Fail("there are over %d models; test fewer at once", MaxModels)
		return
	}
	reader := c.modelReader(len(f.Models) > 0)
	reader.shell, reader.sandbox = f.Shell || f.file.Shell, f.file.Sandbox.Node
	for _, node := range nodes {
		c.readSubject(reader, node)
	}
	switch names, _ := c.Models.Families(); {
	case c.Models.Swaps():
		// The family rules guard against an edit that suits one family. A swap is about the very models that it names.
		c.Gate.Families = 1
	case f.NoVerdict, len(names) == 0 || len(names) >= c.Gate.Families:
	case len(f.Models) > 0, f.isPromptfoo:
		// Whoever names the models on the command line has no file to relax the gate in. The verdict says so.
		c.Gate.Families = len(names)
	default:
		f.file.Models.Fail("the models span %s (%s) and the gate needs %d, since an edit can suit one family alone; add a model from another family, or set `gate: {families: %d}`",
			wording.Plural(len(names), "family"), strings.Join(names, ", "), c.Gate.Families, len(names))
	}
}

// A modelReader reads a chat model or an agent.
type modelReader struct {
	// dir is what paths are relative to. Without a root, they are made absolute.
	dir, root string
	// shell and sandbox hold for an agent that does not set its own.
	shell   bool
	sandbox *input.Node
}

func (c *Config) modelReader(fromFlag bool) modelReader {
	dir := filepath.Dir(c.Path)
	if fromFlag {
		dir = "."
	}
	dir, _ = project.Resolve(dir) // it has been read from
	return modelReader{dir: dir, root: c.Project.Root}
}

func (r modelReader) read(node *input.Node, allowed []string) (model models.Model, sameFamily bool) {
	return r.resolve(node, modelFields(node, allowed))
}

// modelFields returns a model's keys. A bare name is short for `model`.
func modelFields(node *input.Node, allowed []string) input.Fields {
	if node.IsObject() {
		return node.Object(allowed...)
	}
	return input.Fields{"model": node}
}

func (r modelReader) resolve(node *input.Node, fields input.Fields) (model models.Model, sameFamily bool) {
	var keys judgeKeys
	schema.DecodeFields(fields, "", &keys)
	spec := models.Spec{
		Model: keys.Model, Family: keys.Family, BaseURL: keys.BaseURL, APIKeyEnv: keys.APIKeyEnv, API: models.Protocol(keys.API),
		Temperature: keys.Temperature, MaxTokens: keys.MaxTokens, RPM: keys.RPM,
		Price: readPrice(keys.Price.Node), Timeout: readTimeout(keys.Timeout.Node), Sim: readSim(keys.Sim.Node),
	}
	for _, entry := range keys.Headers.Entries() {
		if spec.Headers == nil {
			spec.Headers = map[string]string{}
		}
		spec.Headers[entry.Key] = entry.Value.Text()
	}
	for _, entry := range keys.Extra.Entries() {
		if spec.Extra == nil {
			spec.Extra = map[string]json.RawMessage{}
		}
		spec.Extra[entry.Key] = entry.Value.JSON()
	}
	if slices.ContainsFunc(schema.Keys[agentKeys](), fields.Has) {
		spec.Agent = keys.agent()
	}
	model, err := models.Resolve(spec)
	if err == nil && model.IsAgent() {
		model, err = models.Resolve(r.complete(model.Spec, fields))
	}
	if err != nil {
		node.Fail("%v", err)
	}
	return model, keys.SameFamily
}

func (k agentKeys) agent() *models.Agent {
	return &models.Agent{
		Kind: k.Agent, Command: readCommand(k.Command.Node, "command"), Shell: k.Shell, Sandbox: readCommand(k.Sandbox.Node, "sandbox"),
		Env: k.Env, Needs: k.Needs.Texts(), MaxTurns: k.MaxTurns, SkillsDir: k.SkillsDir, MemoryFile: k.MemoryFile,
	}
}

func (r modelReader) complete(spec models.Spec, own input.Fields) models.Spec {
	agent := *spec.Agent
	// A command has whatever tools it brings.
	if !own.Has("shell") && agent.Kind != models.Command {
		agent.Shell = r.shell
	}
	if !own.Has("sandbox") {
		agent.Sandbox = readCommand(r.sandbox, "sandbox")
	}
	agent.Anchor(r.dir, r.root)
	for i, name := range agent.Needs {
		if !filepath.IsAbs(name) && !strings.HasPrefix(name, models.ProjectPlace) {
			own.Get("needs").List()[i].Fail("needs: there is no file or folder %q; write its path from the candidate file's folder", name)
		}
	}
	spec.Agent = &agent
	return spec
}

func readCommand(node *input.Node, key string) []string {
	if !node.IsList() && strings.ContainsAny(strings.TrimSpace(node.Text()), " \t") {
		node.Fail("`%s` is a list of arguments, and no shell splits it; write it as [program, argument, …]", key)
	}
	return node.Texts()
}

func readPrice(node *input.Node) *models.Price {
	if node == nil {
		return nil
	}
	const remedy = "write it in dollars per million tokens, as in `price: {input: 0.25, output: 2}`"
	if !node.IsObject() {
		node.Fail("a price has two parts; " + remedy)
	}
	var keys priceKeys
	if fields := schema.Decode(node, "price.", &keys); fields.Get("input") == nil || fields.Get("output") == nil {
		node.Fail("a price needs both input and output; " + remedy)
	}
	return &models.Price{Input: keys.Input, Output: keys.Output, CachedInput: keys.CachedInput, CacheWrite: keys.CacheWrite}
}

func readTimeout(node *input.Node) time.Duration {
	text := node.Text()
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	timeout, err := time.ParseDuration(text)
	if err != nil || timeout <= 0 {
		node.Fail("timeout is a time above 0, such as 90s or 5m")
	}
	return timeout
}
