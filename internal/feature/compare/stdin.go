package compare

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"abtest/internal/base/input"
)

const (
	// stdinPath stands for standard input.
	stdinPath  = "-"
	maxStdinMB = 1024
	// maxStdinLineMB is the most that any reader takes in one line: a whole JSON file.
	maxStdinLineMB = 64
)

// saveStdin copies standard input to a file in folder, named for what it holds. An archive cannot be read as a stream.
func saveStdin(stdin io.Reader, folder string) (path string, err error) {
	if stdin == nil {
		return "", errors.New("- stands for standard input, but nothing is piped in; name a file")
	}
	path = filepath.Join(folder, "input")
	file, err := os.Create(path)
	if err != nil {
		return "", err
	}
	size, err := io.Copy(&lineLimiter{Writer: file}, io.LimitReader(stdin, maxStdinMB<<20+1))
	start := make([]byte, 4)
	_, _ = file.ReadAt(start, 0) // what is shorter is no archive
	switch err := cmp.Or(err, file.Close()); {
	case err != nil:
		return "", err
	case size > maxStdinMB<<20:
		return "", fmt.Errorf("standard input is larger than the limit of %d MB; save it to a file", maxStdinMB)
	}
	extension := ".eval"
	if string(start) != "PK\x03\x04" {
		extension = textExtension(path)
	}
	return path + extension, os.Rename(path, path+extension)
}

// A lineLimiter fails on a line that every reader would refuse, so that the rest is not copied first.
// An archive passes too, as its packed bytes hold line ends by chance.
type lineLimiter struct {
	io.Writer
	ended, unended int
}

func (l *lineLimiter) Write(data []byte) (int, error) {
	if last := bytes.LastIndexByte(data, '\n'); last >= 0 {
		l.ended, l.unended = l.ended+bytes.Count(data, []byte("\n")), -last-1
	}
	if l.unended += len(data); l.unended > maxStdinLineMB<<20 {
		return 0, fmt.Errorf("standard input:%d: this line is longer than the limit of %d MB; remove its long texts", l.ended+1, maxStdinLineMB)
	}
	return l.Writer.Write(data)
}

// textExtension tells JSONL, JSON and CSV apart. It leaves every error to their readers.
func textExtension(path string) string {
	values := 0
	_ = eachJSONLine(path, func(line *input.Node) bool {
		values++
		return line.IsObject() && values < 2
	})
	if values == 2 {
		return ".jsonl"
	}
	file, err := input.Open(path)
	if err != nil {
		return ".csv"
	}
	defer file.Close()
	if start, _ := io.ReadAll(io.LimitReader(file, 1024)); bytes.HasPrefix(bytes.TrimSpace(start), []byte("{")) {
		return ".json"
	}
	return ".csv"
}
