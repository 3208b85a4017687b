package input

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// IsTree reports whether ReadTree knows the file's extension.
func IsTree(path string) bool { return IsYAML(path) || endsIn(path, ".json") || isJSONLines(path) }

// IsYAML reports whether the file's extension is that of YAML.
func IsYAML(path string) bool { return endsIn(path, ".yaml", ".yml") }

// IsTable reports whether the file's extension is that of a CSV or TSV file.
func IsTable(path string) bool { return endsIn(path, ".csv", ".tsv") }

// IsMarkdown reports whether the file's extension is that of Markdown.
func IsMarkdown(path string) bool { return endsIn(path, ".md") }

func isJSONLines(path string) bool { return endsIn(path, ".jsonl", ".ndjson") }

func endsIn(path string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

// IsFile reports whether a path leads to a plain file.
func IsFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// IsFolder reports whether a path leads to a folder.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
