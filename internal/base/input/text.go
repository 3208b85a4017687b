// Package input is the one place that reads users' files: as text, or as a tree that remembers its lines.
package input

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	megabyte = 1 << 20
	maxBytes = 64 * megabyte
)

// Text decodes UTF-8, or UTF-16 with a byte-order mark, and turns CRLF into LF.
// Anything else is an error that names the line.
func Text(data []byte) (string, error) {
	return decode(data, "")
}

// ReadText reads a file of up to 64 MB as Text does.
func ReadText(path string) (string, error) {
	data, err := ReadBytes(path)
	if err != nil {
		return "", err
	}
	return decode(data, path)
}

// ReadBytes reads a file of up to 64 MB as it is.
func ReadBytes(path string) ([]byte, error) {
	file, err := openFile(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	tooLarge := fmt.Errorf("%s: the file is larger than the limit of %d MB; use a part of it", path, maxBytes/megabyte)
	info, err := file.Stat()
	if err != nil || info.Size() > maxBytes {
		return nil, cmp.Or(err, tooLarge)
	}
	// A pipe has no size until it is read.
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(file, maxBytes+1)); err != nil || data.Len() > maxBytes {
		return nil, cmp.Or(err, tooLarge)
	}
	return data.Bytes(), nil
}

// Open streams a file of any size, decoded as Text does.
func Open(path string) (io.ReadCloser, error) {
	file, err := openFile(path)
	if err != nil {
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{filler{transform.NewReader(file, decoder(path))}, file}, nil
}

// A filler fills each read. A decoder gives 4 KB at a time, after each of which a bufio.Scanner would search its whole line again.
type filler struct{ decoded *transform.Reader }

func (f filler) Read(data []byte) (int, error) {
	size, err := io.ReadFull(f.decoded, data)
	if size > 0 {
		return size, nil // the decoder repeats its error at the next read
	}
	return 0, err
}

func openFile(path string) (*os.File, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s: %w; check the path", path, fs.ErrNotExist)
	case err == nil && info.IsDir():
		return nil, fmt.Errorf("%s: this is a folder; name a file in it", path)
	}
	return os.Open(path)
}

func decode(data []byte, path string) (string, error) {
	if utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 && bytes.IndexByte(data, '\r') < 0 {
		return strings.TrimPrefix(string(data), "\ufeff"), nil // as most files are, which is many times quicker
	}
	text, _, err := transform.Bytes(decoder(path), data)
	if err != nil {
		return "", err
	}
	return string(text), nil
}

func decoder(path string) transform.Transformer {
	return transform.Chain(unicode.BOMOverride(transform.Nop), &lineReader{path: path})
}

// A lineReader drops the CR of each CRLF, and counts lines to say where the input stops being text.
type lineReader struct {
	path  string
	ended int
}

func (l *lineReader) Reset() { l.ended = 0 }

func (l *lineReader) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		// Printable ASCII is most of any file.
		if b := src[read]; ' ' <= b && b < utf8.RuneSelf && written < len(dst) {
			dst[written] = b
			written, read = written+1, read+1
			continue
		}
		rest := src[read:]
		char, size := utf8.DecodeRune(rest)
		switch {
		case !atEOF && (!utf8.FullRune(rest) || char == '\r' && len(rest) == 1):
			return written, read, transform.ErrShortSrc
		case char == 0, char == utf8.RuneError && size == 1:
			return written, read, errorAt(l.path, l.ended+1, "this is binary data or text in another encoding; save the file as UTF-8 text")
		case char == '\r' && len(rest) > 1 && rest[1] == '\n':
			read++
			continue
		case written+size > len(dst):
			return written, read, transform.ErrShortDst
		case char == '\n':
			l.ended++
		}
		written += copy(dst[written:], rest[:size])
		read += size
	}
	return written, read, nil
}

// A LineError is a fault at one line of a text. Path is empty if the text is in no file.
type LineError struct {
	Path string
	Line int
	Err  error
}

func (e *LineError) Error() string {
	if e.Path == "" {
		return fmt.Sprintf("line %d: %v", e.Line, e.Err)
	}
	return fmt.Sprintf("%s:%d: %v", e.Path, e.Line, e.Err)
}

func (e *LineError) Unwrap() error { return e.Err }

func errorAt(path string, line int, format string, args ...any) error {
	return &LineError{path, line, fmt.Errorf(format, args...)}
}

// OneLine joins a text's words with single spaces.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Shorten cuts a user's text to so many characters, of which the last is then an ellipsis.
func Shorten(text string, most int) string {
	if characters := []rune(text); len(characters) > most {
		return string(characters[:most-1]) + "…"
	}
	return text
}
