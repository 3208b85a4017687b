package lifecycle

import (
	"abtest/arms"
	"abtest/harness/runner"
	"abtest/models"
	"abtest/project"
)

// ModelsOf returns the models of a skill's newest case. Without a case there are none.
func ModelsOf(p project.Project, skill arms.Skill) (runner.ModelSet, error) {
	files, err := readCases(p, p, "")
	for _, file := range files {
		if file.damage == nil && file.Skill.Key() == skill.Key() {
			return new(Suite).modelSet(file, p.Root)
		}
	}
	return runner.ModelSet{}, err
}

// AllCaseModels returns the models and judges of a project's cases, by the key of their skill.
func AllCaseModels(p project.Project) (map[string][]models.Spec, error) {
	files, err := readCases(p, p, "")
	specs := map[string][]models.Spec{}
	for _, file := range files {
		key := file.Skill.Key()
		if specs[key] = append(specs[key], file.Models.Subjects...); file.Models.Judge != nil {
			specs[key] = append(specs[key], *file.Models.Judge)
		}
	}
	return specs, err
}
