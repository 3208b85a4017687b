package library

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"abtest/arms"
	"abtest/internal/base/digest"
	"abtest/internal/base/input"
)

// What is read of one skill. A file past the limits on bytes is known by its name alone.
const (
	maxFiles      = 2000
	maxFileBytes  = 2 << 20
	maxSkillBytes = 8 << 20
	// maxProseBytes is how much of a skill's Markdown is searched.
	maxProseBytes = 256 << 10
)

// settleTime is the coarsest clock of a file system. A file younger than this may change again, and keep its time.
const settleTime = 2 * time.Second

// A folder lists a skill's files. Unlike a snapshot, it starts no git and follows no link out of the library.
type folder struct {
	// library is for a main file that is a link. All else is opened from the skill's own folder, which saves walking down to it each time.
	library, root *os.Root
	dir, main     string
	linked        bool
	listed        []listedFile
	hasTasks      bool
	unsettled     bool
}

type listedFile struct {
	Name          string
	Size, Changed int64
}

var errNoMainFile = errors.New("it has no SKILL.md")

// listFolder returns a folder that is to be closed.
func listFolder(library *os.Root, dir string) (*folder, error) {
	root, err := library.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	f := &folder{library: library, root: root, dir: dir}
	if err = f.list("."); err == nil && f.main == "" {
		err = errNoMainFile
	}
	if err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

func (f *folder) close() { _ = f.root.Close() } // it was only read

// open never waits for a pipe that has taken a file's place. Saying so also spares Go four system calls.
func (f *folder) open(name string) (*os.File, error) {
	const flags = os.O_RDONLY | syscall.O_NONBLOCK
	if name == f.main && f.linked {
		return f.library.OpenFile(path.Join(f.dir, name), flags, 0)
	}
	return f.root.OpenFile(name, flags, 0)
}

func (f *folder) list(below string) error {
	dir, err := f.open(below)
	if err != nil {
		return err
	}
	entries, err := dir.ReadDir(-1)
	if err := errors.Join(err, dir.Close()); err != nil {
		return err
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return cmp.Compare(a.Name(), b.Name()) })
	for _, entry := range entries {
		name := path.Join(below, entry.Name())
		switch {
		case arms.NeverSnapshotted(name):
			f.hasTasks = f.hasTasks || below == "." && holdsTasks(name)
		case entry.IsDir():
			err = f.list(name)
		default:
			err = f.add(name, entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func holdsTasks(name string) bool {
	return slices.ContainsFunc([]string{"eval", "tasks", "candidate"}, func(start string) bool { return strings.HasPrefix(strings.ToLower(name), start) })
}

func (f *folder) add(name string, entry fs.DirEntry) error {
	isMain := f.main == "" && strings.EqualFold(name, "SKILL.md")
	info, err := entry.Info()
	if isMain && entry.Type() == fs.ModeSymlink {
		f.linked = true
		info, err = f.library.Stat(path.Join(f.dir, name))
	}
	switch {
	case err != nil || !info.Mode().IsRegular():
		return err
	case len(f.listed) == maxFiles:
		return fmt.Errorf("it has over %d files", maxFiles)
	case isMain && info.Size() > maxFileBytes:
		return fmt.Errorf("%s is over %d MB", name, maxFileBytes>>20)
	case isMain:
		f.main = name
	}
	f.listed = append(f.listed, listedFile{name, info.Size(), info.ModTime().UnixNano()})
	f.unsettled = f.unsettled || time.Since(info.ModTime()).Abs() < settleTime
	return nil
}

// stamp changes when a file does. It is empty where the files' times cannot be relied on.
func (f *folder) stamp() string {
	if f.unsettled {
		return ""
	}
	return digest.Of(f.listed, f.hasTasks)
}

// contents are a skill's files.
type contents struct {
	main     string
	files    arms.Snapshot
	hasTasks bool
	// texts holds the files that are text, decoded.
	texts map[string]string
}

func (f *folder) read() (*contents, error) {
	c := &contents{main: f.main, files: arms.Snapshot{}, hasTasks: f.hasTasks, texts: map[string]string{}}
	room := int64(maxSkillBytes)
	for _, file := range f.listed {
		if file.Name != f.main && file.Size > min(room, maxFileBytes) {
			c.files[file.Name] = arms.File{}
			continue
		}
		data, err := f.readFile(file)
		if err != nil {
			return nil, err
		}
		c.files[file.Name], room = arms.File{Data: data}, room-file.Size
		if text, err := input.Text(data); err == nil {
			c.texts[file.Name] = text
		} else if file.Name == f.main {
			return nil, fmt.Errorf("%s: %w", f.main, err)
		}
	}
	return c, nil
}

// readFile reads no more than was listed. If the file has grown since, so has its stamp.
func (f *folder) readFile(listed listedFile) ([]byte, error) {
	file, err := f.open(listed.Name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, listed.Size)
	size, err := io.ReadFull(file, data)
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		err = nil
	}
	return data[:size], err
}

func readFolder(root *os.Root, dir string) (*contents, error) {
	f, err := listFolder(root, dir)
	if err != nil {
		return nil, err
	}
	defer f.close()
	return f.read()
}

// digest is part of the storage format, as the author's judgements are kept under it.
func (c *contents) digest() string { return digest.Of(c.files, c.hasTasks) }

// others returns the names of the text files beside the main one, in order.
func (c *contents) others() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.texts)), func(name string) bool { return name == c.main })
}

// prose returns the text that is searched: the main file, and then the other Markdown.
func (c *contents) prose() string {
	parts := []string{c.texts[c.main]}
	for _, name := range c.others() {
		if input.IsMarkdown(name) {
			parts = append(parts, c.texts[name])
		}
	}
	all := strings.Join(parts, "\n")
	return all[:min(len(all), maxProseBytes)]
}

// whyUnreadable words an error for a profile. The os package does not export the one for a path that leaves its root.
func whyUnreadable(err error) string {
	if fault, ok := errors.AsType[*fs.PathError](err); ok {
		plain := map[string]string{"path escapes from parent": "it is a link that is absolute or leaves the library; copy it in"}
		return path.Base(fault.Path) + ": " + cmp.Or(plain[fault.Err.Error()], fault.Err.Error())
	}
	return err.Error()
}
