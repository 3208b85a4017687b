//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"abtest/internal/testkit/testserver"
)

// The usual suite, and what its trials are like.
const (
	usualTasks, usualChecks = 3, 5
	// At soundRate, 77% of answers pass all five checks, as in public suites.
	soundRate, flawedRate = 0.95, 0.05
	trialUSD              = 0.20
	// The logarithm of a trial's time is normal, with this deviation.
	timeSpread = 0.5
)

// A mock plays a model and its judge. A skill's line "Rate t1c2: 0.05" sets how often that check of that task passes.
type mock struct {
	*httptest.Server
	// trialTime is the median time of an answer. The judge takes none.
	trialTime time.Duration

	mu    sync.Mutex
	calls calls
}

// calls counts requests, from the start of the first to the end of the last.
type calls struct {
	count       int
	first, last time.Time
}

func startMock(trialTime time.Duration) *mock {
	m := &mock{trialTime: trialTime}
	m.Server = httptest.NewServer(m)
	return m
}

// take returns the calls since it was last called.
func (m *mock) take() (c calls) {
	m.mu.Lock()
	defer m.mu.Unlock()
	c, m.calls = m.calls, calls{}
	return c
}

func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	start := time.Now()
	var request struct {
		Model    string
		Seed     uint64
		Messages []struct{ Content string }
	}
	if json.NewDecoder(r.Body).Decode(&request) != nil || len(request.Messages) == 0 {
		testserver.Fail(w, http.StatusBadRequest, "this is no chat request")
		return
	}
	system, prompt := request.Messages[0].Content, request.Messages[len(request.Messages)-1].Content
	rng := rand.New(rand.NewPCG(request.Seed, 1))
	var text string
	if request.Model == "judge" {
		text = judgement(prompt)
	} else {
		text = strings.Join(passedChecks(rng, system, taskName.FindString(prompt)), " ") + "\n\n" + prose(rng, 2000)
		time.Sleep(drawTime(rng, m.trialTime))
	}
	m.mu.Lock()
	if m.calls.count++; m.calls.count == 1 || start.Before(m.calls.first) {
		m.calls.first = start
	}
	m.calls.last = time.Now()
	m.mu.Unlock()
	testserver.Reply(w, testserver.Call{Model: request.Model}, text)
}

var (
	taskName  = regexp.MustCompile(`\bt\d+\b`)
	checkName = regexp.MustCompile(`\bt\d+c\d\b`)
)

func drawTime(rng *rand.Rand, median time.Duration) time.Duration {
	return time.Duration(float64(median) * math.Exp(timeSpread*rng.NormFloat64()))
}

func rateLine(check string, rate float64) string { return fmt.Sprintf("Rate %s: %.2f\n", check, rate) }

// passedChecks draws one answer to a task. Of several lines about a check, the last counts.
func passedChecks(rng *rand.Rand, skill, task string) (passed []string) {
	for i := range usualChecks {
		check, rate := fmt.Sprint(task, "c", i), soundRate
		if at := strings.LastIndex(skill, "Rate "+check+": "); at >= 0 {
			rate, _ = strconv.ParseFloat(strings.Fields(skill[at:])[2], 64) // rateLine wrote it
		}
		if rng.Float64() < rate {
			passed = append(passed, check)
		}
	}
	return passed
}

// judgement passes each criterion whose check the answer names.
func judgement(prompt string) string {
	var submission struct {
		Answer   string
		Criteria []struct {
			ID   int
			Text string
		}
	}
	_ = json.Unmarshal([]byte(prompt), &submission) // abtest refuses a reply without verdicts
	var verdicts []string
	for _, criterion := range submission.Criteria {
		verdict := "fail"
		if strings.Contains(submission.Answer, checkName.FindString(criterion.Text)) {
			verdict = "pass"
		}
		verdicts = append(verdicts, fmt.Sprintf(`{"id": %d, "reason": "I looked for the point in the answer's first line, and that makes it a %s.", "verdict": %[2]q}`, criterion.ID, verdict))
	}
	return `{"verdicts": [` + strings.Join(verdicts, ", ") + `]}`
}

// candidate returns a candidate file for a skill, with the mock as the model and the judge.
func (m *mock) candidate(skill string) string {
	return fmt.Sprintf("skill: %s\ngate: {families: 1}\nbudget: {usd: 100}\nconcurrency: 4\n"+
		"models: [{model: model, family: model, base_url: %[2]q, price: {input: %g, output: 0}}]\njudge: {model: judge, family: judge, base_url: %[2]q}\n",
		skill, m.URL, trialUSD*1e6/testserver.InputTokens)
}

// evals returns a skill's evals.json.
func evals(rng *rand.Rand, tasks int) string {
	var list []string
	for task := range tasks {
		var checks []string
		for check := range usualChecks {
			checks = append(checks, fmt.Sprintf(`"Makes point t%dc%d about %s"`, task, check, words(rng, 5)))
		}
		list = append(list, fmt.Sprintf(`{"id": %d, "prompt": "Do job t%d: %s", "expectations": [%s]}`, task+1, task, words(rng, 30), strings.Join(checks, ", ")))
	}
	return "{\"evals\": [\n" + strings.Join(list, ",\n") + "\n]}\n"
}

// skillText returns a SKILL.md of about 6 KB.
func skillText(rng *rand.Rand, name string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: Use when asked for %s.\n---\n\n# %[1]s\n\n%[3]s\n", name, words(rng, 20), prose(rng, 6000))
}

// prose returns a Markdown list of at least so many bytes.
func prose(rng *rand.Rand, size int) string {
	var text strings.Builder
	for text.Len() < size {
		fmt.Fprintf(&text, "- Read the \"%s\", and %s.\n", words(rng, 1), words(rng, 10))
	}
	return text.String()
}

func words(rng *rand.Rand, count int) string {
	const consonants, vowels = "bdfgklmnprstvz", "aeiou"
	var text []byte
	for range count {
		for range 1 + rng.IntN(3) {
			text = append(text, consonants[rng.IntN(len(consonants))], vowels[rng.IntN(len(vowels))])
		}
		text = append(text, ' ')
	}
	return string(text[:len(text)-1])
}
