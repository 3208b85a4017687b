// Package pullrequest shows a CI job's results in one comment on its GitHub pull request.
package pullrequest

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"sync"

	"abtest/harness/result"
	"abtest/internal/base/input"
	"abtest/internal/base/redact"
	"abtest/reports"
)

// mostBytes leaves room for the marker in the 65,536 characters that GitHub takes.
const mostBytes = 65_536 - 100

// plainURL is compiled on first use: its counted repeat would slow the start of every command.
var plainURL = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(https?://[\w.:/%?=&#~+-]{1,1000})?$`) })

// A Job is what a comment is made from.
type Job struct {
	// Files hold what commands printed with --json. One that is empty or missing is of a command that broke.
	Files    []string
	ExitCode int
	// Name tells this job's comment from those of other jobs.
	Name      string
	ReportURL string
	// Print shows the text, and neither posts it nor adds it to the summary.
	Print bool
}

type pullRequest struct {
	Number int64
	Head   struct{ SHA string }
}

// Publish adds the comment to the job's summary and to its pull request, and says on out how that went.
// A comment that cannot be posted is no error, as it must not change the job's result.
func (j Job) Publish(ctx context.Context, out io.Writer) error {
	if !plainURL().MatchString(j.ReportURL) {
		return errors.New("--report takes a plain http or https address")
	}
	pull, err := readEvent(os.Getenv("GITHUB_EVENT_PATH"))
	if err != nil {
		return err
	}
	c := reports.Comment{ExitCode: j.ExitCode, Commit: pull.Head.SHA, ReportURL: j.ReportURL}
	if run := os.Getenv("GITHUB_RUN_ID"); run != "" && os.Getenv("GITHUB_SERVER_URL") != "" {
		c.LogURL = os.ExpandEnv("$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/") + run
	}
	for _, file := range j.Files {
		if r := readResult(file); r != nil {
			c.Results = append(c.Results, r)
			continue
		}
		fmt.Fprintf(out, "There is no result in %s.\n", reports.PlainLine(file))
	}
	text := c.Markdown(mostBytes)
	if j.Print {
		_, err := io.WriteString(out, text)
		return err
	}
	outcome, err := j.post(ctx, pull, text)
	if err != nil {
		why := strings.ReplaceAll(reports.PlainLine(redact.Text(err.Error())), "%", "%25")
		outcome = "::notice title=abtest - no comment::The result is in the job's summary, but not in the pull request: " + why + "."
	}
	fmt.Fprintln(out, outcome)
	return Summarize(func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

func (j Job) post(ctx context.Context, pull pullRequest, text string) (outcome string, err error) {
	if pull.Number == 0 {
		return "This job is of no pull request, so there is no comment.", nil
	}
	github := client{
		api: strings.TrimSuffix(os.Getenv("GITHUB_API_URL"), "/"), graphQL: os.Getenv("GITHUB_GRAPHQL_URL"),
		repository: os.Getenv("GITHUB_REPOSITORY"), token: os.Getenv("GITHUB_TOKEN"),
	}
	if github.api == "" || github.graphQL == "" || github.repository == "" || github.token == "" {
		return "", errors.New("one of GITHUB_TOKEN, GITHUB_API_URL, GITHUB_GRAPHQL_URL and GITHUB_REPOSITORY is not set")
	}
	// An old job that is run again must not paint over a newer commit's result.
	if head, err := github.head(ctx, pull.Number); err != nil || head != pull.Head.SHA {
		return "The pull request has a newer commit, so its comment is left alone.", err
	}
	name := sha256.Sum256([]byte(j.Name))
	return "The pull request's comment is up to date.", github.put(ctx, pull.Number, fmt.Sprintf("<!-- abtest %x -->", name[:8]), text)
}

func readEvent(path string) (pullRequest, error) {
	var event struct {
		PullRequest pullRequest `json:"pull_request"`
	}
	if path == "" {
		return event.PullRequest, nil
	}
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &event)
	}
	if err != nil {
		return event.PullRequest, fmt.Errorf("GITHUB_EVENT_PATH: %w", err)
	}
	return event.PullRequest, nil
}

// readResult returns nil unless the file holds a whole result.
func readResult(path string) *result.Result {
	var r result.Result
	if data, err := input.ReadBytes(path); err == nil && json.Unmarshal(data, &r) == nil && r.Verdict != "" {
		return &r
	}
	return nil
}

// Summarize adds to the summary of the GitHub job that this runs in, if there is one.
func Summarize(write func(io.Writer) error) error {
	path := os.Getenv("GITHUB_STEP_SUMMARY")
	if path == "" {
		return nil
	}
	summary, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	return errors.Join(write(summary), summary.Close())
}
