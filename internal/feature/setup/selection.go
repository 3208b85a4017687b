package setup

import (
	"errors"
	"fmt"
	"slices"

	"abtest/harness/gate"
	"abtest/judge"
	"abtest/models"
	"abtest/stats"
)

// needs are what the skill and its tasks ask of the models.
type needs struct {
	judge bool
	// whyAgents says why chat models will not do, or is empty if they will.
	whyAgents   string
	agentsFirst bool
}

func (n needs) allows(offer models.Offer) bool { return offer.Cheap.IsAgent() || n.whyAgents == "" }

func available(known []models.Offer) []models.Offer {
	return slices.DeleteFunc(slices.Clone(known), func(o models.Offer) bool { return !o.Available() })
}

// A selection is the models for the file.
type selection struct {
	subjects []entry
	judge    *entry
	// spare could judge if a task came to need it, and author is a model to write with. Both go in as comments.
	spare, author *entry
}

// familiesWanted is how many families the gate asks for unless it is relaxed.
var familiesWanted = gate.Defaults().Families

var errNoJudge = errors.New("the tasks need a judge, and no model was found that is not under test; name one with --judge, or set the key of a provider")

func selectModels(request Request, offers []models.Offer, n needs) (s selection, err error) {
	if request.Judge != "" {
		given, err := parseEntry("--judge", request.Judge)
		if err != nil {
			return s, err
		}
		s.judge = &given
	}
	for _, text := range request.Models {
		given, err := parseEntry("--model", text)
		if err != nil {
			return s, err
		}
		s.subjects = append(s.subjects, given)
	}
	return s.completed(offers, n)
}

// completed chooses the models that the selection lacks.
func (s selection) completed(offers []models.Offer, n needs) (_ selection, err error) {
	if len(s.subjects) == 0 {
		if s.subjects, err = s.chooseSubjects(offers, n); err != nil {
			return s, err
		}
	}
	for i, subject := range s.subjects {
		if subject.CheckSubject() != nil {
			s.subjects[i] = subject.allowing("shell")
		}
	}
	err = s.chooseHelpers(offers, n)
	return s, err
}

// chooseSubjects takes one model from each of two families, or from one if the other has to judge.
func (s selection) chooseSubjects(offers []models.Offer, n needs) ([]entry, error) {
	var fit []models.Model
	for _, offer := range ranked(offers, n) {
		if n.allows(offer) {
			fit = append(fit, s.apartFromJudge(offer))
		}
	}
	if len(fit) == 0 {
		return nil, fmt.Errorf("%s, and neither claude nor codex is on the PATH; install Claude Code or Codex, or name another agent with --model, or other tasks with --tasks", n.whyAgents)
	}
	most := familiesWanted
	if s.judge != nil {
		if others := slices.DeleteFunc(slices.Clone(fit), func(m models.Model) bool { return m.Family == s.judge.Family }); len(others) > 0 {
			fit = others
		}
	} else if n.judge {
		most = max(1, min(most, countFamilies(offers)-1))
	}
	var subjects []entry
	for _, model := range fit {
		if len(subjects) < most && !hasFamily(subjects, model.Family) {
			subjects = append(subjects, entryOf(model))
		}
	}
	return subjects, nil
}

// apartFromJudge returns the offer's cheap model, unless the user has made that the judge.
func (s selection) apartFromJudge(offer models.Offer) models.Model {
	if s.judge != nil && s.judge.SameModel(offer.Cheap) {
		return offer.Strong
	}
	return offer.Cheap
}

// ranked puts the offers in the order in which they are tested. Codex needs a shell, so it is left out if the others suffice.
func ranked(offers []models.Offer, n needs) []models.Offer {
	if !n.agentsFirst {
		return keysFirst(offers)
	}
	enough := familiesWanted
	if n.judge {
		enough++
	}
	shellFree := slices.DeleteFunc(slices.Clone(offers), func(o models.Offer) bool { return o.Cheap.CheckSubject() != nil })
	if n.whyAgents == "" && countFamilies(shellFree) >= enough {
		return shellFree
	}
	return offers
}

func keysFirst(offers []models.Offer) []models.Offer {
	return slices.SortedStableFunc(slices.Values(offers), func(a, b models.Offer) int {
		return stats.Indicator(a.Cheap.IsAgent()) - stats.Indicator(b.Cheap.IsAgent())
	})
}

// chooseHelpers picks the judge and the author. An endpoint does these jobs faster and for less than an agent.
func (s *selection) chooseHelpers(offers []models.Offer, n needs) error {
	if offers = keysFirst(offers); len(offers) > 0 {
		s.author = new(entryOf(offers[0].Strong))
	}
	switch found := s.independentJudge(offers); {
	case s.judge != nil:
		s.judge = s.asJudge(*s.judge)
		return judge.CheckIndependence(s.judge.Model, s.models(), true)
	case !n.judge:
		s.spare = found
	case found == nil:
		return errNoJudge
	default:
		s.judge = found
	}
	return nil
}

// independentJudge prefers a cheap model of another family, and then a strong one of a tested family.
func (s selection) independentJudge(offers []models.Offer) *entry {
	var others, sameFamily []models.Model
	for _, offer := range offers {
		if hasFamily(s.subjects, offer.Cheap.Family) {
			sameFamily = append(sameFamily, offer.Strong, offer.Cheap)
		} else {
			others = append(others, offer.Cheap)
		}
	}
	for _, model := range append(others, sameFamily...) {
		if judge.CheckIndependence(model, s.models(), true) == nil {
			return s.asJudge(entryOf(model))
		}
	}
	return nil
}

func (s selection) asJudge(e entry) *entry {
	if hasFamily(s.subjects, e.Family) {
		e = e.allowing("same_family")
	}
	return &e
}

func (s selection) models() (list []models.Model) {
	for _, subject := range s.subjects {
		list = append(list, subject.Model)
	}
	return list
}

func (s selection) entries() []entry {
	if s.judge == nil {
		return s.subjects
	}
	return append(slices.Clone(s.subjects), *s.judge)
}

func (s selection) oneFamily() bool {
	return !slices.ContainsFunc(s.subjects, func(e entry) bool { return e.Family != s.subjects[0].Family })
}

func hasFamily(entries []entry, family string) bool {
	return slices.ContainsFunc(entries, func(e entry) bool { return e.Family == family })
}

func countFamilies(offers []models.Offer) int {
	families := map[string]bool{}
	for _, offer := range offers {
		families[offer.Cheap.Family] = true
	}
	return len(families)
}
