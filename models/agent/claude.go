package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"abtest/internal/base/input"
	"abtest/internal/base/wording"
	"abtest/models"
	"abtest/models/internal/wire"
)

// claudeTools leave out those that reach other sessions or outlive this one. The web is offered, but denied.
const claudeTools = "Read,Write,Edit,NotebookEdit,Glob,Grep,Skill,Agent,TodoWrite,WebFetch,WebSearch"

// claudeCode drives Anthropic's command-line agent.
type claudeCode struct {
	*trial
	// loginFile holds the user's stored login, where that is in use.
	loginFile string
	calls     map[string]*action
	// usage is by message, as each of a message's events repeats it.
	usage  map[string]claudeUsage
	result *claudeEvent
	// earlier sums the usage of the turns before the present one, and earlierUSD is their cost.
	earlier    claudeUsage
	earlierUSD float64
	// messages is the other end of the trial's input.
	messages *os.File
}

// claudeAccess is the part of the user's settings.json that says how to reach the model.
type claudeAccess struct {
	APIKeyHelper        string `json:"apiKeyHelper,omitempty"`
	AWSAuthRefresh      string `json:"awsAuthRefresh,omitempty"`
	AWSCredentialExport string `json:"awsCredentialExport,omitempty"`
	GCPAuthRefresh      string `json:"gcpAuthRefresh,omitempty"`
}

func (c *claudeCode) prepare() ([]string, error) {
	shellSetup := c.shellSetup()
	access, err := c.logIn()
	if err != nil {
		return nil, err
	}
	shell := c.tested() && c.agent().Shell
	settings, err := json.Marshal(struct {
		claudeAccess
		// Hooks, and commands inside a skill's text, are a shell by another name.
		NoHooks      bool `json:"disableAllHooks"`
		NoSkillShell bool `json:"disableSkillShellExecution"`
	}{access, !shell, !shell})
	if err != nil {
		return nil, err
	}
	maps.Copy(c.env, environment{
		"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
		"CLAUDE_CODE_TMPDIR": c.private("tmp"), "CLAUDE_ENV_FILE": c.private("shell.sh"),
	})
	args := []string{
		"-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence", "--strict-mcp-config",
		"--setting-sources", "project", "--settings", c.private("settings.json"), "--permission-mode", "acceptEdits",
	}
	// Claude Code counts by its own prices, so its limit is of no use beside the user's.
	if usd := c.request.Try.MostUSD; usd > 0 && c.model.Spec.Price == nil {
		args = append(args, fmt.Sprintf("--max-budget-usd=%.4f", max(usd, 0.0001)))
	}
	if c.model.ID != "" {
		args = append(args, "--model="+c.model.ID)
	}
	allowed := "--allowedTools=Skill"
	if c.functions != nil {
		allowed += ",mcp__" + functionServerName
		args = append(args, "--mcp-config="+c.private("mcp.json"))
		if err := c.writePrivate("mcp.json", fmt.Appendf(nil, claudeServers, functionServerName, c.functions.url)); err != nil {
			return nil, err
		}
	}
	switch {
	case shell:
		args = append(args, "--tools="+claudeTools+",Bash", allowed+",Bash")
	case c.tested():
		args = append(args, "--tools="+claudeTools, allowed)
	default:
		c.env["CLAUDE_CODE_DISABLE_ATTACHMENTS"] = "1" // or an @path in a judged answer would attach that file
		args = append(args, "--tools=", "--disable-slash-commands", "--system-prompt-file", c.private("system.txt"))
	}
	if turns := c.agent().MaxTurns; turns > 0 {
		args = append(args, "--max-turns", strconv.Itoa(turns))
	}
	err = errors.Join(
		c.writePrivate("settings.json", settings),
		c.writePrivate("shell.sh", []byte(shellSetup)),
		c.writePrivate("system.txt", []byte(c.instructions())),
	)
	if err != nil || !c.hasFollowUp() {
		return args, err
	}
	// One process takes all turns. --resume needs a transcript on disk, which with a stored login would lie among the user's own.
	c.env["CLAUDE_CODE_DISABLE_BACKGROUND_TASKS"] = "1" // one that ends would start a turn of its own
	if c.input, c.messages, err = os.Pipe(); err == nil {
		c.send()
	}
	return append(args, "--input-format", "stream-json"), err
}

const claudeServers = `{"mcpServers": {%q: {"type": "http", "url": %q, "alwaysLoad": true}}}`

// send gives Claude Code the present message. A long one fills the pipe, so the writing must not hold up the reading.
func (c *claudeCode) send() {
	go fmt.Fprintf(c.messages, `{"type": "user", "message": {"role": "user", "content": %s}}`+"\n", wire.JSONString(c.stdin)) //nolint:errcheck // it has ended, and says why
}

func (*claudeCode) resume() []string { return nil }

// shellSetup runs before each command. It takes away the login, and whatever the user's shell profile exports.
func (c *claudeCode) shellSetup() string {
	const script = `for name in $(env | sed -n 's/^\([A-Za-z_][A-Za-z0-9_]*\)=.*/\1/p'); do
  case $name in %s|CLAUDECODE|GIT_EDITOR|PWD|PROCESS_TREE) ;; *) unset "$name" 2>/dev/null ;; esac
done
unset name
export HOME=%s
`
	return fmt.Sprintf(script, strings.Join(slices.Sorted(maps.Keys(c.env)), "|"), wording.ShellQuoted(c.env["HOME"]))
}

var claudeLoginVariables = regexp.MustCompile(`^(ANTHROPIC_.*|CLAUDE_CODE_(OAUTH_TOKEN|SKIP_.*_AUTH|SKIP_AWS_CRED_CACHE|CLIENT_.*))$`)

var (
	awsVariables    = regexp.MustCompile(`^AWS_`)
	googleVariables = regexp.MustCompile(`^(CLOUD_ML_REGION|VERTEX_REGION_.*|GOOGLE_APPLICATION_CREDENTIALS|GOOGLE_CLOUD_PROJECT|GCLOUD_PROJECT|CLOUDSDK_CONFIG)$`)
)

// cloudVariables are another provider's keys, unless Claude Code is set to use that cloud.
var cloudVariables = map[string]*regexp.Regexp{
	"CLAUDE_CODE_USE_BEDROCK":                awsVariables,
	"CLAUDE_CODE_USE_MANTLE":                 awsVariables,
	"CLAUDE_CODE_USE_ANTHROPIC_AWS":          awsVariables,
	"CLAUDE_CODE_USE_VERTEX":                 googleVariables,
	"CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD": googleVariables,
	"CLAUDE_CODE_USE_FOUNDRY":                regexp.MustCompile(`^AZURE_(CLIENT|TENANT)_`),
}

// logIn passes on the user's access and nothing else of theirs. Only a stored login needs their home.
func (c *claudeCode) logIn() (claudeAccess, error) {
	c.env["CLAUDE_CONFIG_DIR"] = c.private("home", ".claude")
	if c.model.HasOwnAccess() {
		c.env["ANTHROPIC_API_KEY"] = cmp.Or(c.model.Key(), "none")
		if c.model.BaseURL != "" {
			c.env["ANTHROPIC_BASE_URL"] = c.model.BaseURL
		}
		if c.model.BaseURL != "" && !strings.HasPrefix(c.model.ProviderURL(), c.model.BaseURL+"/") {
			c.env["ANTHROPIC_AUTH_TOKEN"] = c.env["ANTHROPIC_API_KEY"] // gateways differ in the header that they read
		}
		return claudeAccess{}, nil
	}
	home, _ := os.UserHomeDir() // without one, there is no stored login
	config := cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
	access, users, err := readClaudeSettings(filepath.Join(config, "settings.json"))
	if err != nil {
		return access, &models.Failure{Kind: models.Fatal, What: "your Claude Code settings cannot be read", Said: err.Error(), Remedy: "Correct that file."}
	}
	inCloud := false
	for name, value := range users {
		needed := claudeLoginVariables.MatchString(name) && name != "ANTHROPIC_MODEL" || cloudVariables[name] != nil ||
			slices.Contains(networkVariables, strings.ToUpper(name))
		for cloud, variables := range cloudVariables {
			if slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(strings.TrimSpace(users[cloud]))) {
				needed, inCloud = needed || variables.MatchString(name), true
			}
		}
		if needed {
			c.env[name] = value
		}
	}
	hasKey := cmp.Or(c.env["ANTHROPIC_API_KEY"], c.env["ANTHROPIC_AUTH_TOKEN"], c.env["CLAUDE_CODE_OAUTH_TOKEN"]) != ""
	if home != "" && (!hasKey || inCloud || access != claudeAccess{}) {
		c.env.setHome(home)
		// Even set to its default, this would change the name of the login in the macOS keychain.
		if c.env["CLAUDE_CONFIG_DIR"] = os.Getenv("CLAUDE_CONFIG_DIR"); c.env["CLAUDE_CONFIG_DIR"] == "" {
			delete(c.env, "CLAUDE_CONFIG_DIR")
		}
	}
	c.loginFile = filepath.Join(config, ".credentials.json")
	c.secrets.addLogin(c.loginFile)
	return access, nil
}

// readClaudeSettings also returns the variables that the user's own Claude Code runs with.
func readClaudeSettings(path string) (claudeAccess, environment, error) {
	env := environmentOf(os.Environ(), runtime.GOOS)
	var settings struct {
		claudeAccess
		Env map[string]json.RawMessage `json:"env"`
	}
	if _, err := os.Stat(path); err != nil {
		return claudeAccess{}, env, nil //nolint:nilerr // most users have none
	}
	text, err := input.ReadText(path)
	if err != nil {
		return claudeAccess{}, nil, err
	}
	if err := json.Unmarshal([]byte(cmp.Or(strings.TrimSpace(text), "{}")), &settings); err != nil {
		return claudeAccess{}, nil, fmt.Errorf("%s: %w", path, err)
	}
	for name, written := range settings.Env {
		var value string
		if json.Unmarshal(written, &value) != nil {
			value = string(written) // a number, or true
		}
		env[spelling(name, runtime.GOOS)] = value
	}
	return settings.claudeAccess, env, nil
}
