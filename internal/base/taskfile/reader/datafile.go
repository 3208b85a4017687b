package reader

import (
	"bytes"
	"cmp"
	"os"

	"golang.org/x/text/transform"

	"abtest/internal/base/digest"
)

// digestOfData streams a compiled program or a data file, which may be of any size.
func digestOfData(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return digest.OfBytes(transform.NewReader(file, withoutCR{}))
}

// withoutCR turns CRLF into LF, so that a checkout on Windows has the same digest.
type withoutCR struct{ transform.NopResetter }

func (withoutCR) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	if read = len(src); read > len(dst) {
		read, err = len(dst), transform.ErrShortDst
	}
	if read > 0 && src[read-1] == '\r' && (err != nil || !atEOF) {
		read, err = read-1, cmp.Or(err, transform.ErrShortSrc)
	}
	return copy(dst, bytes.ReplaceAll(src[:read], []byte("\r\n"), []byte("\n"))), read, err
}
