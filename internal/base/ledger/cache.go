package ledger

import (
	"bytes"
	"errors"
	"hash/maphash"
	"io"
	"io/fs"
	"os"
	"sync"
)

// lastRead keeps a command, which reads its ledger many times, from decoding a line twice.
var lastRead cache

// A cache holds what the first bytes of a file parsed to. It goes by their hash, since git may replace a file within one tick of its clock.
type cache struct {
	mu     sync.Mutex
	size   int64
	hash   maphash.Hash
	parsed parsedLog
}

// read calls use with what the file holds now. A missing one is empty. Use may keep the log, but not its ids.
func (c *cache) read(path string, use func(parsedLog) error) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return use(parsedLog{})
	} else if err != nil {
		return err
	}
	defer file.Close()
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.isStartOf(file) {
		c.forget()
	}
	added, err := readFrom(file, c.size)
	if err == nil {
		err = c.parsed.add(path, added)
	}
	_, _ = c.hash.Write(added) // it never fails
	c.size += int64(len(added))
	// What comes next may go on with a line that has no end.
	if err != nil || isUTF16(added) || len(added) > 0 && !bytes.HasSuffix(added, []byte("\n")) {
		defer c.forget()
	}
	if err != nil {
		return err
	}
	return use(c.parsed)
}

func (c *cache) isStartOf(file io.Reader) bool {
	var hash maphash.Hash
	hash.SetSeed(c.hash.Seed())
	_, err := io.CopyN(&hash, file, c.size)
	return err == nil && hash.Sum64() == c.hash.Sum64()
}

func (c *cache) forget() {
	c.size, c.parsed = 0, parsedLog{}
	c.hash.Reset()
}

func readFrom(file *os.File, offset int64) ([]byte, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	data := make([]byte, max(info.Size()-offset, 0))
	n, err := file.ReadAt(data, offset)
	if errors.Is(err, io.EOF) {
		err = nil // it has shrunk meanwhile
	}
	return data[:n], err
}
