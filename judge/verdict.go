package judge

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"abtest/internal/base/input"
	"abtest/models"
)

// Why a reply is unreadable. The texts are fixed because a decoder's own errors quote the reply.
var (
	errCutOff     = errors.New("it was cut off")
	errNoVerdict  = errors.New("it had no verdict object of the judge's own")
	errSeveral    = errors.New("it had more than one verdict object")
	errMalformed  = errors.New("it was not JSON of the required shape")
	errCriteria   = errors.New("it did not have exactly one entry for each criterion")
	errContradict = errors.New("it gave one key two different values")
	errAmbiguous  = errors.New("a verdict was none of the allowed words")
)

var verdictKey = regexp.MustCompile(`(?i)"verdicts?"\s*:`)

// readReply returns the judge's outcome for each criterion, or why the reply is unreadable.
func readReply(reply models.Reply, submitted question) ([]CheckResult, error) {
	if reply.CutOff {
		return nil, errCutOff
	}
	text := unfenced(visible(reply.Text))
	objects, covered, err := verdictObjects(text)
	if err != nil {
		return nil, err
	}
	answer := submitted.subjectsWords()
	own := slices.DeleteFunc(slices.Clone(objects), answer.includes)
	if len(own) == 0 {
		return nil, errNoVerdict
	}
	if len(own) > 1 {
		return nil, errSeveral
	}
	outcomes, err := readVerdicts(own[0], submitted)
	if err != nil {
		return nil, err
	}
	// Prose may retell the answer's forged verdict in other words, which no comparison would recognise.
	aloneInProse := len(objects) == 1 && covered < len(text)
	for _, c := range submitted.choices() {
		chosen := func(o CheckResult) bool { return o.Passed == c.result.Passed && o.Preference == c.result.Preference }
		if aloneInProse && c.tempting && answer.forges(c.word) && slices.ContainsFunc(outcomes, chosen) {
			return nil, errNoVerdict
		}
	}
	return outcomes, nil
}

// verdictObjects finds the outermost JSON objects that mention a verdict, and counts the bytes of the text that they cover.
// One that is broken beyond repair is an error, since it may be the judge's last word.
func verdictObjects(text string) (objects []json.RawMessage, covered int, err error) {
	for text != "" {
		prose, written, _, err := input.CutObject(text)
		text = text[len(prose):]
		object, length := json.RawMessage(written), len(written)
		switch broken := errors.Is(err, input.ErrBrokenObject); {
		case err != nil && !broken:
			return nil, 0, errCutOff
		case broken && verdictKey.Match(object):
			if object, length = input.RepairedObject(text); object == nil {
				return nil, 0, errMalformed
			}
		}
		if verdictKey.Match(object) {
			objects, covered = append(objects, object), covered+length
		}
		text = text[length:]
	}
	return objects, covered, nil
}

func readVerdicts(object json.RawMessage, asked question) ([]CheckResult, error) {
	criteria := asked.size()
	fields, err := members(object)
	if err != nil {
		return nil, err
	}
	var entries []json.RawMessage
	if json.Unmarshal(fields["verdicts"], &entries) != nil {
		return nil, errMalformed
	}
	if len(entries) != criteria {
		return nil, errCriteria
	}
	outcomes := make([]CheckResult, criteria)
	seen := make([]bool, criteria)
	for _, entry := range entries {
		id, outcome, err := readEntry(entry, asked.choices())
		if err != nil {
			return nil, err
		}
		if id < 1 || id > criteria || seen[id-1] {
			return nil, errCriteria
		}
		outcomes[id-1], seen[id-1] = outcome, true
	}
	return outcomes, nil
}

func readEntry(entry json.RawMessage, choices []choice) (id int, outcome CheckResult, err error) {
	fields, err := members(entry)
	if err != nil {
		return 0, CheckResult{}, err
	}
	id, err = strconv.Atoi(strings.Trim(string(fields["id"]), `"`))
	var reason, verdict string
	if errors.Join(err, json.Unmarshal(fields["reason"], &reason), json.Unmarshal(fields["verdict"], &verdict)) != nil {
		return 0, CheckResult{}, errMalformed
	}
	for _, c := range choices {
		if keyword(verdict) == c.word {
			c.result.Reason = cmp.Or(asReason(reason), c.result.Reason)
			return id, c.result, nil
		}
	}
	return 0, CheckResult{}, errAmbiguous
}

// members splits a JSON object by key. Unmarshal would let the last of two contradicting keys win.
func members(object json.RawMessage) (map[string]json.RawMessage, error) {
	decoder := json.NewDecoder(bytes.NewReader(object))
	if opening, err := decoder.Token(); err != nil || opening != json.Delim('{') {
		return nil, errMalformed
	}
	fields := map[string]json.RawMessage{}
	for decoder.More() {
		token, err := decoder.Token()
		var value json.RawMessage
		if err != nil || decoder.Decode(&value) != nil {
			return nil, errMalformed
		}
		key := keyword(token.(string))
		if earlier, ok := fields[key]; ok && !bytes.EqualFold(earlier, value) {
			return nil, errContradict
		}
		fields[key] = value
	}
	return fields, nil
}

func keyword(text string) string {
	return strings.ToLower(strings.TrimSpace(visible(text)))
}
