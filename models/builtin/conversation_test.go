package builtin_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"abtest/models"
	"abtest/models/builtin"
)

// A wireForm is how one protocol writes a reply with a text, and one with a call. Each costs 100 tokens in and 10 out.
type wireForm struct{ says, calls string }

var wireForms = map[models.Protocol]wireForm{
	models.ChatProtocol: {
		`{"choices":[{"finish_reason":"stop","message":{"role":"assistant","content":%q}}],"usage":{"prompt_tokens":100,"completion_tokens":10}}`,
		`{"choices":[{"finish_reason":"tool_calls","message":{"role":"assistant","tool_calls":[{"id":"c1","type":"function","function":{"name":%q,"arguments":"{\"number\":7}"}}]}}],"usage":{"prompt_tokens":100,"completion_tokens":10}}`,
	},
	models.MessagesProtocol: {
		`{"type":"message","role":"assistant","stop_reason":"end_turn","content":[{"type":"text","text":%q}],"usage":{"input_tokens":100,"output_tokens":10}}`,
		`{"type":"message","role":"assistant","stop_reason":"tool_use","content":[{"type":"tool_use","id":"c1","name":%q,"input":{"number":7}}],"usage":{"input_tokens":100,"output_tokens":10}}`,
	},
	models.ResponsesProtocol: {
		`{"object":"response","status":"completed","output":[{"type":"message","role":"assistant","content":[{"type":"output_text","text":%q}]}],"usage":{"input_tokens":100,"output_tokens":10}}`,
		`{"object":"response","status":"completed","output":[{"type":"function_call","call_id":"c1","name":%q,"arguments":"{\"number\":7}"}],"usage":{"input_tokens":100,"output_tokens":10}}`,
	},
}

// A conversation is a model that makes its moves in order, and then repeats the last: "!" fails, "NAME()" calls, and any other is said.
type conversation struct {
	model  models.Model
	bodies []string
	// earlier is what the next try goes on from.
	earlier *models.Unfinished
}

func inEachProtocol(t *testing.T, moves []string, test func(*testing.T, *conversation)) {
	for protocol, form := range wireForms {
		t.Run(string(protocol), func(t *testing.T) {
			c := &conversation{}
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				move := moves[min(len(c.bodies), len(moves)-1)]
				c.bodies = append(c.bodies, string(body))
				w.Header().Set("Content-Type", "application/json")
				switch name, isCall := strings.CutSuffix(move, "()"); {
				case move == "!":
					http.Error(w, `{"error":{"message":"it broke"}}`, http.StatusInternalServerError)
				case isCall:
					fmt.Fprintf(w, form.calls, name)
				default:
					fmt.Fprintf(w, form.says, move)
				}
			}))
			defer server.Close()
			var err error
			spec := models.Spec{Model: "qwen", BaseURL: server.URL + "/v1", API: protocol, MaxTokens: 10, Price: &models.Price{Output: 1e5}}
			if c.model, err = models.Resolve(spec); err != nil {
				t.Fatal(err)
			}
			test(t, c)
		})
	}
}

// hold asks within a cap. Each request costs $1.
func (c *conversation) hold(t *testing.T, usd float64, result *string, followUps ...string) (models.Reply, error) {
	pool := builtin.NewPool(1)
	pool.FirstDelay = time.Microsecond
	return models.WithBudget(pool, models.NewBudget(usd, 0)).Call(t.Context(), c.model, models.Request{
		Messages: models.Question("Be brief.", "Where is it?"), FollowUps: followUps, Unfinished: c.earlier,
		Functions: []models.Function{{Name: "find_order", Result: result}},
	})
}

func TestAConversationKeepsItsCallsAndCountsEveryTurn(t *testing.T) {
	inEachProtocol(t, []string{"Which one?", "find_order()", "It has left.", "!", "You are welcome."}, func(t *testing.T, c *conversation) {
		reply, err := c.hold(t, 100, new("shipped on Monday"), "Number 7.", "Thanks.")
		if err != nil || reply.Text != "You are welcome." || reply.FailedTries != 1 || reply.InputTokens != 400 || reply.USD-reply.AssumedUSD != 4 {
			t.Fatalf("%+v, %v", reply, err)
		}
		want := []models.Step{
			{Text: "Which one?"}, {Text: "Number 7.", FromUser: true}, {Tool: "find_order", Text: `{"number":7}`, Output: "shipped on Monday"},
			{Text: "It has left."}, {Text: "Thanks.", FromUser: true},
		}
		if !slices.Equal(reply.Work.Steps, want) || !slices.Equal(reply.Work.Answers, []string{"Which one?", "It has left."}) {
			t.Errorf("%+v", reply.Work)
		}
		if strings.Contains(c.bodies[0], "Number 7.") || !strings.Contains(c.bodies[0], "find_order") {
			t.Errorf("the first request: %s", c.bodies[0])
		}
		rest := c.bodies[4]
		for _, part := range []string{"Where is it?", "Which one?", "Number 7.", `"c1"`, "shipped on Monday", "It has left.", "Thanks."} {
			var found bool
			if _, rest, found = strings.Cut(rest, part); !found {
				t.Fatalf("%s is not in its place in %s", part, c.bodies[4])
			}
		}
	})
}

func TestTheCapHoldsBetweenTurns(t *testing.T) {
	inEachProtocol(t, []string{"Yes."}, func(t *testing.T, c *conversation) {
		if reply, err := c.hold(t, 2.5, new("ok"), "Two.", "Three."); !errors.Is(err, models.ErrBudget) || reply.USD != 2 || len(c.bodies) != 2 {
			t.Errorf("%+v, %v after %d requests", reply, err, len(c.bodies))
		}
	})
}

func TestAStoppedConversationGoesOnFromItsPaidTurns(t *testing.T) {
	moves := []string{"Which one?", "find_order()", "It has left.", "You are welcome."}
	inEachProtocol(t, slices.Concat(moves, moves), func(t *testing.T, c *conversation) {
		whole, err := c.hold(t, 100, new("shipped"), "Number 7.", "Thanks.")
		if err != nil {
			t.Fatal(err)
		}
		var reply models.Reply
		for range moves {
			reply, err = c.hold(t, 1.5, new("shipped"), "Number 7.", "Thanks.")
			stored, _ := json.Marshal(reply.Unfinished)
			if c.earlier = nil; json.Unmarshal(stored, &c.earlier) != nil || reply.USD != 1 {
				t.Fatalf("%+v, %v", reply, err)
			}
		}
		if err != nil || reply.EarlierUSD != 3 || reply.InputTokens != whole.InputTokens || !slices.Equal(reply.Work.Steps, whole.Work.Steps) {
			t.Errorf("%+v, %v", reply, err)
		}
		if !slices.Equal(c.bodies[:len(moves)], c.bodies[len(moves):]) {
			t.Errorf("the requests differ from those of one try:\n%s", strings.Join(c.bodies, "\n"))
		}
	})
}

func TestACallWithoutAResultIsTheAnswer(t *testing.T) {
	inEachProtocol(t, []string{"find_order()"}, func(t *testing.T, c *conversation) {
		reply, err := c.hold(t, 100, nil)
		if err != nil || reply.Text != `{"name": "find_order", "arguments": {"number":7}}` || len(reply.Work.Steps) != 1 || len(c.bodies) != 1 {
			t.Errorf("%+v, %v", reply, err)
		}
	})
}

func TestCallsWithoutEndGiveUp(t *testing.T) {
	inEachProtocol(t, []string{"made_up()"}, func(t *testing.T, c *conversation) {
		reply, err := c.hold(t, 100, new("ok"), "Two.")
		if err != nil || reply.Work.GaveUp == "" || !reply.Work.Steps[0].Failed || len(c.bodies) != 12 || !strings.Contains(c.bodies[1], "no such tool") {
			t.Errorf("%+v, %v", reply.Work, err)
		}
	})
}
