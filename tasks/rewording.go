package tasks

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"maps"
	"regexp"
	"slices"
	"strings"

	"abtest/internal/base/digest"
	"abtest/internal/base/likeness"
)

// A sketch is what a prompt is recognised by after it has been reworded. It holds hashes alone, and is stored in the ledger.
type sketch struct {
	// ID is 0 if the task has none of the user's choosing.
	ID      uint64
	Wording uint64
	// A band is 0 if it samples only what the suite's prompts have in common, such as a template.
	Bands [likeness.Bands]uint32
}

func (s sketch) encode() []byte {
	data, _ := binary.Append(nil, binary.BigEndian, s) // it has a fixed size
	return bytes.TrimRight(data, "\x00")
}

func decodeSketch(data []byte) (s sketch) {
	padded := make([]byte, binary.Size(s))
	copy(padded, data)
	_, _ = binary.Decode(padded, binary.BigEndian, &s) // it has a fixed size
	return s
}

var (
	defaultID = regexp.MustCompile(`^task-[0-9a-f]{6}(-\d+)?$`)
	// serialID matches ids that may only give a position, such as 7, b, case-12 and 2.3a. They pass to other tasks when a file is rewritten.
	serialID = regexp.MustCompile(`^(\D*\d[\d._ -]*[a-z]?|(.*[^\pL])?\pL|..|.* #\d+)$`)
)

// asked returns the words that a task asks in.
func (t Task) asked() string {
	parts := t.Texts()
	for _, name := range slices.Sorted(maps.Keys(t.Vars)) {
		parts = append(parts, t.Vars[name])
	}
	return strings.Join(parts, "\n")
}

// A suiteSketches holds the sketches of a suite, and one of the tasks, for each prompt.
type suiteSketches struct {
	tasks    map[string]*Task
	sketches map[string]sketch
	// sharing counts the prompts that have each band.
	sharing map[uint32]int
}

func sketchAll(suite []Task) suiteSketches {
	b := suiteSketches{map[string]*Task{}, map[string]sketch{}, map[uint32]int{}}
	for i, task := range suite {
		prompt := task.PromptKey()
		if other := b.tasks[prompt]; other == nil || task.ID < other.ID {
			b.tasks[prompt] = &suite[i]
		}
	}
	for prompt, task := range b.tasks {
		wording := likeness.WordingOf(task.asked())
		s := sketch{Wording: wording.Hash(), Bands: wording.Samples()}
		if task.ID != "" && !defaultID.MatchString(task.ID) {
			s.ID = digest.Seed(task.ID)
		}
		for _, band := range s.Bands {
			b.sharing[band]++
		}
		b.sketches[prompt] = s
	}
	return b
}

// distinctive returns a prompt's sketch without the bands that more than so many of the suite's prompts have.
func (b suiteSketches) distinctive(prompt string, most int) sketch {
	s := b.sketches[prompt]
	for i, band := range s.Bands {
		if b.sharing[band] > most {
			s.Bands[i] = 0
		}
	}
	return s
}

// A recogniser finds, among the prompts that a skill has met, the one that a new prompt rewords.
type recogniser struct {
	rotation        Rotation
	byID, byWording map[uint64]string
	byBand          map[uint32]string
	// unsketched means that some prompts were recorded by their key alone.
	unsketched bool
}

func (r Rotation) recogniser() recogniser {
	c := recogniser{rotation: r, byID: map[uint64]string{}, byWording: map[uint64]string{}, byBand: map[uint32]string{}}
	for prompt, standing := range r {
		s := standing.sketch
		c.unsketched = c.unsketched || s == sketch{}
		if s.ID != 0 {
			c.byID[s.ID] = c.moreUsed(c.byID[s.ID], prompt)
		}
		if s.Wording != 0 {
			c.byWording[s.Wording] = c.moreUsed(c.byWording[s.Wording], prompt)
		}
		for _, band := range s.Bands {
			if band != 0 {
				c.byBand[band] = c.moreUsed(c.byBand[band], prompt)
			}
		}
	}
	return c
}

// moreUsed returns the prompt that has fewer confirmations left. Either may be "", for none.
func (c recogniser) moreUsed(a, b string) string {
	if a == "" || b != "" && cmp.Or(cmp.Compare(c.rotation[b].UsesLeft(), c.rotation[a].UsesLeft()), cmp.Compare(b, a)) < 0 {
		return b
	}
	return a
}

// original returns the key of the prompt that one in the suite rewords, or "" if it is new.
func (c recogniser) original(b suiteSketches, prompt string) (found string) {
	// Two prompts with one band may be an original and its copy. More are a template.
	task, s := b.tasks[prompt], b.distinctive(prompt, 2)
	if !serialID.MatchString(task.ID) {
		found = c.byID[s.ID]
	}
	for hash := range likeness.WordingOf(task.asked()).Shortened() {
		found = c.moreUsed(found, c.byWording[hash])
	}
	// It takes two bands, or one and the id.
	var matched []string
	for _, band := range s.Bands {
		if other := c.byBand[band]; other != "" {
			if slices.Contains(matched, other) || s.ID != 0 && c.rotation[other].sketch.ID == s.ID {
				found = c.moreUsed(found, other)
			}
			matched = append(matched, other)
		}
	}
	if found == "" && c.unsketched {
		return c.byKey(task.asked())
	}
	return found
}

// byKey looks for a prompt without a sketch, which can be found only if a few words were put before or after it.
func (c recogniser) byKey(text string) (found string) {
	const mostAdded = 6
	words := strings.Fields(text)
	for added := 1; added <= min(mostAdded, len(words)/2); added++ {
		kept := len(words) - added
		for _, cut := range [][2][]string{{words[:kept], words[kept:]}, {words[added:], words[:added]}} {
			key := Task{Prompt: strings.Join(cut[0], " ")}.PromptKey()
			if _, known := c.rotation[key]; known && !strings.ContainsAny(strings.Join(cut[1], ""), "0123456789") {
				found = c.moreUsed(found, key)
			}
		}
	}
	return found
}

// recognise gives each prompt that rewords a known one the standing of that one, and sketches every prompt that lacks it.
// It notes both in the division.
func (r Rotation) recognise(suite []Task, d *Division) {
	if !slices.ContainsFunc(suite, func(task Task) bool { return r[task.PromptKey()].sketch == sketch{} }) {
		return
	}
	sketches, known := sketchAll(suite), r.recogniser()
	d.Placement.Sketches, d.Placement.Rewords = map[string][]byte{}, map[string]string{}
	for _, prompt := range slices.Sorted(maps.Keys(sketches.tasks)) {
		standing, met := r[prompt]
		if standing.sketch == (sketch{}) {
			d.Placement.Sketches[prompt] = sketches.distinctive(prompt, 1).encode()
		}
		if met || len(r) == 0 {
			continue
		}
		switch original := known.original(sketches, prompt); {
		case original == "":
		case r[original].Live():
			d.Placement.Rewords[prompt], d.Placement.Holdout = original, append(d.Placement.Holdout, prompt)
		default:
			d.Placement.Dev = append(d.Placement.Dev, prompt)
			d.Reworded++
		}
	}
	r.apply(d.Placement)
	for prompt, original := range d.Placement.Rewords {
		r.change([]string{prompt}, func(s *Standing) { s.Uses = r[original].Uses })
	}
}

// families joins the prompts that reword one another. Each points towards the one that stands for its family.
type families map[string]string

func (f families) head(prompt string) string {
	for f[prompt] != "" {
		prompt = f[prompt]
	}
	return prompt
}

func (f families) join(prompt, original string) {
	if prompt, original = f.head(prompt), f.head(original); prompt != original {
		f[prompt] = original
	}
}
