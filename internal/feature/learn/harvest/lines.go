package harvest

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// maxLine leaves room for a message with pictures in it.
	maxLine = 32 << 20
	// maxSkipped bounds the search for the end of a longer line.
	maxSkipped = 256 << 20
)

// lines streams a file. Unlike input.Open it lets bytes that are not text through, as they spoil one line only:
// a transcript may end in half a character, or hold the zeros that a crash left.
type lines struct {
	io.Closer
	path   string
	reader *bufio.Reader

	// text is the current line without outer space, and empty if the line is huge.
	text   []byte
	number int
	huge   bool
	// open means that the line has no end yet.
	open bool
	// checksum covers the lines so far.
	checksum uint32
	err      error
}

func openLines(path string) (*lines, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return &lines{Closer: file, path: path, reader: bufio.NewReaderSize(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), 64<<10)}, nil
}

func (l *lines) next() bool {
	if l.open {
		return false // what has been written since is the rest of that line
	}
	l.text, l.huge = l.text[:0], false
	err := bufio.ErrBufferFull
	for size := 0; errors.Is(err, bufio.ErrBufferFull); {
		var piece []byte
		piece, err = l.reader.ReadSlice('\n')
		switch size += len(piece); {
		case size > maxSkipped:
			err = fmt.Errorf("%s:%d: this line is over %d MB, so the rest of the file is not read; remove the line, or the file", l.path, l.number+1, maxSkipped>>20)
		case size > maxLine:
			l.text, l.huge = l.text[:0], true
		case size > cap(l.text):
			l.text = append(slices.Grow(l.text, min(size, maxLine-len(l.text))), piece...) // doubling leaves less garbage than append does
		default:
			l.text = append(l.text, piece...)
		}
	}
	if l.open = errors.Is(err, io.EOF); err != nil && !l.open {
		l.err = err
		return false
	}
	if l.text = bytes.TrimSpace(l.text); l.open && len(l.text) == 0 && !l.huge {
		return false
	}
	l.number++
	l.checksum = crc32.Update(l.checksum, crc32.IEEETable, l.text)
	return true
}

// beginsAs reports whether a file still starts with the lines that were marked.
func beginsAs(path string, mark Mark) (bool, error) {
	l, err := openLines(path)
	if err != nil {
		return false, err
	}
	defer l.Close()
	for l.next() {
		if l.number == mark.Lines {
			return l.checksum == mark.Content, nil
		}
	}
	return false, l.err
}
