package config

import (
	"abtest/arms"
	"abtest/internal/base/input"
	"abtest/internal/base/schema"
	"abtest/models"
)

func readSim(node *input.Node) *models.Sim {
	if node == nil {
		return nil
	}
	keys := simKeys{Rate: 1}
	if fields := schema.Decode(node, "sim.", &keys); fields.Get("rate") == nil && !fields.Has("edits") {
		node.Fail("`sim` needs a `rate`: the share of answers that are right, such as 0.4")
	}
	sim := &models.Sim{Rate: keys.Rate, When: readSimRules(keys.When.Node), Add: readSimRules(keys.Add.Node)}
	for _, entry := range keys.Omits.Entries() {
		if sim.Omits == nil {
			sim.Omits = map[string]string{}
		}
		sim.Omits[entry.Key] = entry.Value.Text()
	}
	for _, edit := range keys.Edits.List() {
		sim.Edits = append(sim.Edits, readSimEdit(edit))
	}
	return sim
}

func readSimRules(node *input.Node) (rules []models.SimRule) {
	for _, entry := range node.Entries() {
		rules = append(rules, models.SimRule{Text: entry.Key, Rate: entry.Value.Float()})
	}
	return rules
}

// readSimEdit reads a patch, or a text to append.
func readSimEdit(node *input.Node) arms.Patch {
	var keys patchKeys
	if node.IsObject() {
		schema.Decode(node, "", &keys)
	} else {
		keys = patchKeys{Op: arms.Append, Text: node.Text()}
	}
	patch := arms.Patch{Op: keys.Op, Anchor: keys.Anchor, Text: keys.Text, Name: keys.Name}
	if err := patch.Validate(); err != nil {
		node.Fail("%v", err)
	}
	return patch
}
