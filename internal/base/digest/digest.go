// Package digest names things by their content.
package digest

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
)

// Of returns 32 hex digits that identify the parts by their JSON form.
// Digests are stored, so the JSON form of whatever is passed here is part of the storage format.
func Of(parts ...any) string {
	return hex.EncodeToString(sum(parts)[:16])
}

// OfBytes is Of for one []byte that is too large to hold, and is nil if empty.
func OfBytes(data io.Reader) (string, error) {
	hash := sha256.New()
	hash.Write([]byte(`["`))
	encoder := base64.NewEncoder(base64.StdEncoding, hash)
	size, err := io.Copy(encoder, data)
	if err := errors.Join(err, encoder.Close()); err != nil || size == 0 {
		return Of(nil), err
	}
	hash.Write([]byte("\"]\n"))
	return hex.EncodeToString(hash.Sum(nil)[:16]), nil
}

// Seed derives a random seed from the parts.
func Seed(parts ...any) uint64 {
	return binary.BigEndian.Uint64(sum(parts))
}

func sum(parts []any) []byte {
	hash := sha256.New()
	if err := json.NewEncoder(hash).Encode(parts); err != nil {
		panic(err) // only a type without a JSON form gets here
	}
	return hash.Sum(nil)
}
