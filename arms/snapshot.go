// Package arms snapshots the versions of a skill that an experiment compares.
package arms

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"abtest/internal/base/digest"
	"abtest/internal/base/frontmatter"
	"abtest/internal/base/input"
)

// A File is one file of a skill, byte for byte.
type File struct {
	Data       []byte `json:"data"`
	Executable bool   `json:"executable,omitempty"`
	// Link is where the file really lies, relative to the skill's folder, if it is reached through a link.
	Link string `json:"link,omitempty"`
	// Filtered means that git stores the file through a filter, which may encrypt it. Its text must not be shared.
	Filtered bool `json:"filtered,omitempty"`
}

// A Snapshot holds a skill's files by their path within it. It is empty where there is no skill.
type Snapshot map[string]File

// A Version is a snapshot that can serve as an arm.
type Version struct {
	// Name says where it came from, such as git:HEAD or edits/iso.md.
	Name  string   `json:"name"`
	Files Snapshot `json:"files,omitempty"`
	// Text is the main file, which a chat model gets as its system prompt.
	Text string `json:"text"`
}

// NewVersion decodes the main file of a snapshot.
func NewVersion(name string, files Snapshot, main string) (Version, error) {
	data := files[main].Data
	if len(data) > MaxTextBytes {
		return Version{}, fmt.Errorf("%s: %s is over %d MB, more than a model can read; shorten it", name, main, MaxTextBytes>>20)
	}
	text, err := input.Text(data)
	if err != nil {
		return Version{}, fmt.Errorf("%s: %s: %w", name, main, err)
	}
	return Version{name, files, text}, nil
}

// Digest identifies the bytes and modes of all the files.
func (v Version) Digest() string { return v.Files.digest(func(f File) []byte { return f.Data }) }

// digest is part of the storage format.
func (s Snapshot) digest(content func(File) []byte) string {
	contents, executable := map[string][]byte{}, map[string]bool{}
	for name, file := range s {
		if contents[name] = content(file); file.Executable {
			executable[name] = true
		}
	}
	if len(executable) == 0 {
		return digest.Of(contents)
	}
	return digest.Of(contents, executable)
}

// Body returns the main file below any frontmatter.
func (v Version) Body() string {
	_, body := frontmatter.Split(v.Text)
	return body
}

// unkeyed is what TextKey leaves out. It is part of the storage format, and unlike frontmatter.Split it knows no empty frontmatter.
var unkeyed = regexp.MustCompile(`(?s)\A---[ \t]*\n.*?\n---[ \t]*(\n|\z)`)

// TextKey identifies the wording below any frontmatter, however it is spaced or saved. It is empty where there is no skill.
// Attempts are counted by it, so that touching a file resets no count.
func (v Version) TextKey() string {
	words := strings.Fields(unkeyed.ReplaceAllString(v.Text, ""))
	if len(words) == 0 {
		return ""
	}
	return digest.Of(words)[:16]
}

// Same reports whether the bytes of two files differ at most in line endings, which git may convert on checkout.
func (f File) Same(other File) bool {
	return bytes.Equal(f.withLF(), other.withLF())
}

// IsText reports whether the file can be shown and patched line by line.
func (f File) IsText() bool { return utf8.Valid(f.Data) && !bytes.ContainsRune(f.Data, 0) }

func (f File) withLF() []byte {
	if !f.IsText() {
		return f.Data
	}
	return bytes.ReplaceAll(f.Data, []byte("\r\n"), []byte("\n"))
}

// Names returns every path in either snapshot, in order.
func Names(a, b Snapshot) []string {
	all := Snapshot{}
	maps.Copy(all, a)
	maps.Copy(all, b)
	return slices.Sorted(maps.Keys(all))
}

// Only returns those of the named files that the snapshot has.
func (s Snapshot) Only(names ...string) Snapshot {
	kept := Snapshot{}
	for _, name := range names {
		if file, ok := s[name]; ok {
			kept[name] = file
		}
	}
	return kept
}

// with returns a copy in which a file has other bytes.
func (s Snapshot) with(name string, data []byte) Snapshot {
	files := Snapshot{}
	maps.Copy(files, s)
	file := s[name]
	file.Data = data
	files[name] = file
	return files
}

// Changed returns the paths that were added, removed, edited or given another mode, in order.
func Changed(before, after Snapshot) []string {
	return slices.DeleteFunc(Names(before, after), func(name string) bool {
		old, had := before[name]
		now, has := after[name]
		return had == has && old.Same(now) && old.Executable == now.Executable
	})
}
