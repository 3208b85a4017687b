// Package testmodel has what the tests of the transports share.
package testmodel

import (
	"errors"
	"strings"
	"testing"

	"abtest/models"
)

// Resolve is models.Resolve for a spec that must be valid.
func Resolve(t *testing.T, spec models.Spec) models.Model {
	t.Helper()
	model, err := models.Resolve(spec)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

// IsFatal reports whether an error says that more calls would fail too.
func IsFatal(err error) bool {
	var fatal *models.FatalError
	return errors.As(err, &fatal)
}

// Mentions reports whether there is an error, and its message has the text.
func Mentions(err error, text string) bool { return err != nil && strings.Contains(err.Error(), text) }
