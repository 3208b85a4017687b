package lifecycle

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
)

// inlineBytes is the size of the largest file that a case holds itself.
const inlineBytes = 64 << 10

// A content is the bytes of a file, or says where they are.
type content struct {
	Text string `json:"text,omitempty"`
	Data []byte `json:"data,omitempty"`
	// Apart means that they lie in the folder that all cases share, under their digest.
	Apart bool `json:"apart,omitempty"`
	// Filter names the git filter that they go through, in a folder of that name inside the shared one.
	Filter string `json:"filter,omitempty"`
	// Withheld says why they must not go into git. Masked is then the digest of a copy that may, if there is one.
	Withheld string `json:"withheld,omitempty"`
	Masked   string `json:"masked,omitempty"`
}

// The reasons to withhold a file.
const (
	holdsKey = "key"
	filtered = "filter"
)

func contentDigest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func (c caseFile) sharedPath(filter, name string) string {
	return filepath.Join(filepath.Dir(c.path), "files", filepath.Base(filter), filepath.Base(name))
}
