package console

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"abtest/internal/base/digest"
	"abtest/internal/base/ledger"
)

// This file makes every form safe to send twice. A new form needs nothing but method="post",
// and a handler that ends in redirect once it has written.

const (
	sendingsKept = 1000
	// resendWindow is how long a form on a page that was loaded anew, as Back does, still counts as the one just sent.
	resendWindow = 10 * time.Minute
	// The hidden fields: how many forms had been sent when the page was drawn, and whether it showed the last one's outcome.
	drawnField, followsField = "drawn", "follows"
)

// A sending is a form that was dealt with, and its outcome.
type sending struct {
	number int64
	// form is a digest of the address and of what was filled in.
	form string
	time time.Time
	// ledger is a digest of the one that it left.
	ledger   string
	location url.URL
	receipts []receipt
}

// sendings holds the latest. Only count may be read without Console.writing.
type sendings struct {
	count atomic.Int64
	kept  []sending
}

var postForm = regexp.MustCompile(`(?i)<form\b[^>]*\smethod="?post\b[^>]*>`)

// stampForms adds the hidden fields to each form of a page. Users' text is escaped, so it cannot match.
func (c *Console) stampForms(page string, r *http.Request) string {
	const field = `<input type="hidden" name="%s" value="%v">`
	stamp := fmt.Sprintf(field, drawnField, c.sendings.count.Load())
	if r.URL.Query().Has("done") {
		stamp += fmt.Sprintf(field, followsField, "yes")
	}
	return postForm.ReplaceAllString(page, "${0}"+stamp)
}

// once deals with one form at a time, and answers one that comes again with the outcome of its first sending.
func (c *Console) once(handle handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		c.writing.Lock()
		defer c.writing.Unlock()
		fields := maps.Clone(r.PostForm)
		delete(fields, drawnField)
		delete(fields, followsField)
		form := digest.Of(r.URL.RequestURI(), fields.Encode())
		if first, found := c.firstSending(form, r.PostForm); found {
			again := receipt{Open: true, Said: "This form was sent twice, and counts once."}
			query := first.location.Query()
			query.Set("done", c.receipts.keep(append(slices.Clone(first.receipts), again)))
			first.location.RawQuery = query.Encode()
			http.Redirect(w, r, first.location.String(), http.StatusSeeOther)
			return nil
		}
		// A second click makes the browser drop the first request, which has to be finished all the same.
		if err := handle(w, r.WithContext(context.WithoutCancel(r.Context()))); err != nil {
			return err
		}
		c.remember(form, w.Header().Get("Location"))
		return nil
	}
}

// firstSending finds the sending that a form repeats. The same form is meant anew
// only if it comes from a later page, which showed an outcome or a project that has moved on.
func (c *Console) firstSending(form string, fields url.Values) (sending, bool) {
	drawn, _ := strconv.ParseInt(fields.Get(drawnField), 10, 64) // without it, the page is older than any sending
	for _, s := range slices.Backward(c.sendings.kept) {
		if s.form == form {
			wentBack := !fields.Has(followsField) && time.Since(s.time) < resendWindow && s.ledger == c.ledgerDigest()
			return s, drawn < s.number || wentBack
		}
	}
	return sending{}, false
}

// remember keeps a sending, unless it was refused: then nothing was written, and it may be tried again.
func (c *Console) remember(form, location string) {
	address, err := url.Parse(location)
	if location == "" || err != nil {
		return
	}
	done := c.receipts.find(address.Query().Get("done"))
	if len(done) > 0 && !slices.ContainsFunc(done, func(r receipt) bool { return !r.Refused }) {
		return
	}
	s := &c.sendings
	s.kept = append(s.kept[max(0, len(s.kept)+1-sendingsKept):], sending{
		number: s.count.Add(1), form: form, time: time.Now(), ledger: c.ledgerDigest(), location: *address, receipts: done,
	})
}

func (c *Console) ledgerDigest() string {
	log, _ := ledger.Read(c.book.Project) // the handler reports a ledger that cannot be read
	return log.Digest()
}
