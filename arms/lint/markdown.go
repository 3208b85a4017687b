package lint

import (
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	gmtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// A document is a Markdown file, taken apart.
type document struct {
	text string
	// start is the offset after any frontmatter.
	start      int
	lineStarts []int
	// parsed is by far the slowest step of lint, and most files never need it.
	parsed func() *structure
}

// A structure is what only a parser can find in a document.
type structure struct {
	headings []heading
	links    []link
	// samples are the blocks that show something, as opposed to prose and commands.
	samples []span
}

type heading struct {
	level, line int
	title       string
}

type link struct {
	destination string
	line        int
}

type span struct{ start, end int }

// The parser can take quadratic time in the bytes of a line, and in the lines of a paragraph.
const (
	longestLine      = 4000
	longestParagraph = 1000
)

// shells are the languages of code blocks that hold commands.
var shells = []string{"", "bash", "sh", "shell", "zsh", "console", "powershell", "pwsh", "cmd", "bat"}

// markdownParser is safe for concurrent use, and takes longer to set up than a skill takes to parse.
var markdownParser = goldmark.DefaultParser()

func newDocument(text string, start int) document {
	d := document{text: text, start: start, lineStarts: make([]int, 0, 1+strings.Count(text, "\n"))}
	offset := 0
	for line := range strings.Lines(text) {
		d.lineStarts = append(d.lineStarts, offset)
		offset += len(line)
	}
	d.parsed = sync.OnceValue(d.parse)
	return d
}

func (d document) parse() *structure {
	found, source := new(structure), bounded(d.text[d.start:])
	root := markdownParser.Parse(gmtext.NewReader(source))
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // the walker returns no error
		if entering {
			found.note(d, node, source)
		}
		return ast.WalkContinue, nil
	})
	return found
}

// bounded blanks out what passes those limits. Every offset stays as it is.
func bounded(text string) []byte {
	source, unbroken := make([]byte, 0, len(text)), 0
	for line := range strings.Lines(text) {
		kept := longestLine
		if unbroken++; unbroken > longestParagraph || strings.TrimSpace(line) == "" {
			kept, unbroken = 0, 0
		}
		if len(line) > kept {
			line = line[:kept] + strings.Repeat(" ", len(line)-kept-1) + "\n"
		}
		source = append(source, line...)
	}
	return source
}

func (s *structure) note(d document, node ast.Node, source []byte) {
	line := d.line(d.start + node.Pos())
	switch node := node.(type) {
	case *ast.Heading:
		if node.Parent().Kind() == ast.KindDocument {
			s.headings = append(s.headings, heading{node.Level, line, string(node.Lines().Value(source))})
		}
	case *ast.Link:
		s.links = append(s.links, link{string(util.UnescapePunctuations(node.Destination)), line})
	case *ast.Image:
		s.links = append(s.links, link{string(util.UnescapePunctuations(node.Destination)), line})
	case *ast.FencedCodeBlock:
		if !slices.Contains(shells, strings.ToLower(string(node.Language(source)))) {
			s.noteSample(d, node.Lines())
		}
	case *ast.HTMLBlock:
		if node.HTMLBlockType == ast.HTMLBlockType2 { // a comment
			s.noteSample(d, node.Lines())
		}
	}
}

func (s *structure) noteSample(d document, lines *gmtext.Segments) {
	if lines.Len() > 0 {
		s.samples = append(s.samples, span{d.start + lines.At(0).Start, d.start + lines.At(lines.Len()-1).Stop})
	}
}

// line returns the number of the line that holds an offset.
func (d document) line(offset int) int { return sort.SearchInts(d.lineStarts, offset+1) }

// lines returns the text from one line to another, both included.
func (d document) lines(first, last int) string {
	if last == len(d.lineStarts) {
		return d.text[d.lineStarts[first-1]:]
	}
	return d.text[d.lineStarts[first-1]:d.lineStarts[last]]
}

func (d document) inSample(offset int) bool {
	samples := d.parsed().samples
	i := sort.Search(len(samples), func(i int) bool { return samples[i].end > offset })
	return i < len(samples) && samples[i].start <= offset
}
