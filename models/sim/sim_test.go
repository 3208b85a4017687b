package sim

import (
	"encoding/json"
	"math"
	"reflect"
	"testing"

	"abtest/arms"
	"abtest/internal/testkit/testmodel"
	"abtest/models"
)

func TestSimulatedModelsAnswerAtTheirRate(t *testing.T) {
	sim := &models.Sim{Rate: 0.2, When: []models.SimRule{{Text: "ISO", Rate: 0.8}, {Text: "never", Rate: 0}}}
	adding := &models.Sim{Rate: 0.3, When: []models.SimRule{{Text: "ISO", Rate: 0.5}}, Add: []models.SimRule{{Text: "one", Rate: 0.2}, {Text: "two", Rate: 0.4}, {Text: "bad", Rate: -0.4}}}
	pool := models.NewPool(1, map[models.Protocol]models.Transport{models.SimProtocol: New()})
	for _, c := range []struct {
		sim            *models.Sim
		system, prompt string
		want           float64
	}{
		{nil, "", "q", 0.5}, {sim, "", "q", 0.2}, {sim, "Use ISO", "q", 0.8}, {sim, "Use ISO", "never", 0},
		{adding, "one two", "q", 0.9}, {adding, "ISO one bad", "q", 0.3}, {adding, "ISO one two", "q", 1}, {adding, "bad", "q", 0},
	} {
		const trials = 2000
		model, right := testmodel.Resolve(t, models.Spec{Model: "sim/alpha", Sim: c.sim}), 0.0
		for seed := range trials {
			request := models.Request{Messages: models.Question(c.system, c.prompt), Seed: seed, RightAnswer: "yes"}
			reply, err := pool.Call(t.Context(), model, request)
			if again, _ := pool.Call(t.Context(), model, request); err != nil || !reflect.DeepEqual(again, reply) || reply.USD != 0 {
				t.Fatalf("got %+v, then %+v, %v", reply, again, err)
			}
			if reply.Text == "yes" {
				right++
			}
		}
		if math.Abs(right/trials-c.want) > 0.04 {
			t.Errorf("%q %q: rate %g, want %g", c.system, c.prompt, right/trials, c.want)
		}
	}
}

func TestSimulatedModelsChargeAGivenPrice(t *testing.T) {
	model := testmodel.Resolve(t, models.Spec{Model: "sim/alpha", Sim: &models.Sim{Rate: 1}, Price: &models.Price{Input: 1e6, Output: 3e6}})
	if reply, _ := New().Send(t.Context(), model, models.Request{Messages: models.Question("", "12345678"), RightAnswer: "yes"}); reply.USD != 5 || model.Family != "alpha" || model.MayCharge() {
		t.Errorf("got %+v from %+v", reply, model)
	}
}

// Stored trials are found by the model's identity, which includes this JSON.
func TestUnusedSimSettingsStayOutOfTheIdentity(t *testing.T) {
	got, err := json.Marshal(models.Sim{Rate: 0.4, When: []models.SimRule{{Text: "ISO", Rate: 0.8}}})
	if want := `{"rate":0.4,"when":[{"text":"ISO","rate":0.8}]}`; err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestRulesSeeReadableFiles(t *testing.T) {
	model := testmodel.Resolve(t, models.Spec{Model: "sim/alpha", Sim: &models.Sim{When: []models.SimRule{{Text: "ISO", Rate: 1}}}})
	request := models.Request{RightAnswer: "yes", Readable: arms.Snapshot{"a.md": {Data: []byte("ISO")}}}
	if got, err := New().Send(t.Context(), model, request); err != nil || got.Text != "yes" {
		t.Errorf("got %+v, %v", got, err)
	}
}
