package judge

import (
	"fmt"
	"strings"

	"abtest/models"
)

// CheckIndependence refuses a judge that could favour its own style of answer.
// With sameFamily it may share a family with a subject, but it is never a subject itself.
func CheckIndependence(judge models.Model, subjects []models.Model, sameFamily bool) error {
	for _, subject := range subjects {
		if judge.SameModel(subject) && (judge.ID == "" || subject.ID == "") {
			return fmt.Errorf("the judge %s and the tested %s may be one model, which would grade its own answers. "+
				"Say which `model` each of them runs, or choose another judge", judge.Name, subject.Name)
		}
		if judge.SameModel(subject) {
			return fmt.Errorf("the judge %s is also under test, as %s, and would grade its own answers. "+
				"Choose another judge", judge.Name, subject.Name)
		}
	}
	if sameFamily {
		return nil
	}
	for _, subject := range subjects {
		if strings.EqualFold(judge.Family, subject.Family) {
			return fmt.Errorf("the judge %s and the tested model %s are both from the %s family, "+
				"and models favour answers like their own. Choose a judge from another family, "+
				"or set `same_family: true` on the judge (or pass --same-family)", judge.Name, subject.Name, judge.Family)
		}
	}
	return nil
}
