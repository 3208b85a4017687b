package models

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
)

const (
	nearestShown   = 5
	remedyModel    = "Check the model's name, that your account or server has it, and that base_url is right (most end in /v1)."
	remedySettings = "Even a trivial prompt is refused: check the model's name and its temperature, max_tokens and extra."
)

// fatal words the failure that closes the route. If the endpoint does not know the model, it names the nearest that it offers.
func (c *call) fatal(failed *Failure) *FatalError {
	remedy := cmp.Or(failed.Remedy, remedySettings)
	if failed.UnknownModel {
		if lister, ok := c.transport.(Lister); ok {
			c.route.listing.Do(func() { c.route.offered = lister.List(c.pool.wire, c.model) })
		}
		remedy = remedyModel
		if nearest := nearestModels(c.model, c.route.offered); len(nearest) > 0 {
			remedy = "The nearest models that the endpoint offers are: " + strings.Join(nearest, ", ") + "."
		}
		remedy = retirementNotice(c.model) + remedy
	}
	return &FatalError{Model: c.model.Name, Cause: strings.TrimRight(failed.Error(), "."), Remedy: remedy}
}

// retirementNotice is a sentence to put before a remedy, or "".
func retirementNotice(model Model) string {
	if day := model.retiredBy(max(listDate, time.Now().UTC().Format(time.DateOnly))); day != "" {
		return model.ID + " was retired on " + day + ". "
	}
	return ""
}

// nearestModels puts first the models of the same family, and among those the ones that the table knows to answer in text.
func nearestModels(model Model, offered []string) []string {
	type candidate struct {
		id   string
		rank [3]int
	}
	var candidates []candidate
	for _, id := range offered {
		other := Model{Provider: model.Provider, ID: id}
		if id == model.ID || retirementNotice(other) != "" {
			continue
		}
		c := candidate{id, [3]int{1, 1, levenshtein.ComputeDistance(strings.ToLower(id), strings.ToLower(model.ID))}}
		if familyOfID(id) == familyOfID(model.ID) {
			c.rank[0] = 0
		}
		if listed, _ := findListing(model.Provider, id); listed.price.Output > 0 || c.rank[2] <= typoEdits {
			c.rank[1] = 0
		}
		candidates = append(candidates, c)
	}
	slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Or(slices.Compare(a.rank[:], b.rank[:]), cmp.Compare(a.id, b.id)) })
	var ids []string
	for _, c := range slices.Compact(candidates) {
		ids = append(ids, c.id)
	}
	return ids[:min(len(ids), nearestShown)]
}
