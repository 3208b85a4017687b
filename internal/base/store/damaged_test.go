package store

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDamagePastTheHeaderSaysHowToRecover(t *testing.T) {
	path := filepath.Join(t.TempDir(), "trials.db")
	if err := Use(path, func(s *Store) error { return s.SaveRecord("id", "record") }); err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	const firstPage = 4096
	if err := os.WriteFile(path, append(data[:firstPage], bytes.Repeat([]byte{0xff}, len(data)-firstPage)...), 0o644); err != nil {
		t.Fatal(err)
	}
	for name, use := range map[string]func(*Store) error{
		"list":   func(s *Store) error { _, err := s.EventsBut(nil); return err },
		"load":   func(s *Store) error { _, err := s.LoadRecord("id", new(string)); return err },
		"save":   func(s *Store) error { return s.SaveRecord("id", "other") },
		"answer": func(s *Store) error { return s.SaveAnswer("id", Answer{}) },
	} {
		if err := Use(path, use); !strings.Contains(fmt.Sprint(err), "move it aside") {
			t.Errorf("%s: %v", name, err)
		}
	}
}
