package wire

import (
	"net/http"
	"regexp"
	"sync"

	"abtest/models"
)

// Refusals remembers the optional fields that each model has refused. A field is known by the pattern of its refusal.
type Refusals struct{ refused sync.Map }

type refusal struct {
	endpoint, id string
	field        *regexp.Regexp
}

// OptionalFields are those of one request.
type OptionalFields struct {
	refusals *Refusals
	model    models.Model
	sent     []refusal
}

// For starts a request to the model.
func (r *Refusals) For(model models.Model) *OptionalFields {
	return &OptionalFields{refusals: r, model: model}
}

// Use reports whether the field may be sent, and takes it as sent if so.
func (o *OptionalFields) Use(field *regexp.Regexp) bool {
	key := refusal{o.model.Endpoint(), o.model.ID, field}
	_, refused := o.refusals.refused.Load(key)
	if !refused {
		o.sent = append(o.sent, key)
	}
	return !refused
}

// Learn turns a refusal that names a sent field into a reason to try again without it.
func (o *OptionalFields) Learn(failed *models.Failure) {
	if !MayRefuseField(failed) {
		return
	}
	for _, key := range o.sent {
		if key.field.MatchString(failed.Said) {
			o.refusals.refused.Store(key, true)
			failed.Kind = models.UnsupportedField
			return
		}
	}
}

// MayRefuseField reports whether a failure is of the kind with which servers turn down a field of the request.
func MayRefuseField(failed *models.Failure) bool {
	return failed.Kind == models.Rejected && (failed.Status == http.StatusBadRequest || failed.Status == http.StatusUnprocessableEntity)
}
