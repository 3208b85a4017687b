package git

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A tempIndex is a temporary index that holds a commit. Commands on it leave the repository as it is.
type tempIndex struct {
	repo   Repo
	folder string
}

func (r Repo) withTempIndex(commit string, use func(tempIndex) error) error {
	folder, err := os.MkdirTemp("", "abtest-index-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	s := tempIndex{r, folder}
	if _, err := s.run(nil, "read-tree", "--no-sparse-checkout", commit); err != nil {
		return err
	}
	return use(s)
}

func (s tempIndex) run(stdin []byte, args ...string) ([]byte, error) {
	command := s.repo.command(args...)
	command.Env, command.Stdin = append(command.Env, "GIT_INDEX_FILE="+filepath.Join(s.folder, "index")), bytes.NewReader(stdin)
	return output(command)
}

// Export writes the files of a commit that lie at or below a path into an empty folder. Nothing in the work tree affects it.
func (r Repo) Export(commit, folder, path string) error {
	return r.withTempIndex(commit, func(s tempIndex) error {
		listed, err := s.run(nil, "ls-files", "-z", "--", path)
		if err == nil {
			_, err = s.run(listed, "--work-tree", folder, "checkout-index", "--force", "-z", "--stdin")
		}
		return err
	})
}

// A File is a file as a checkout writes it.
type File struct {
	Data []byte
	// Filtered means that Repo.Filters names one, by the commit's attributes.
	Filtered bool
}

// conversions asks for the attributes that make a checked-out file differ from the stored one.
var conversions = []string{"check-attr", "-z", "--stdin", "filter", "text", "eol", "crlf", "ident", "working-tree-encoding"}

// Checkout returns files of a commit as a checkout would write them. Those in Git LFS stay pointers, so nothing is downloaded.
func (r Repo) Checkout(commit string, paths []string) (map[string]File, error) {
	files, listed := map[string]File{}, join(paths)
	return files, r.withTempIndex(commit, func(s tempIndex) error {
		committed, err := s.run(listed, append(slices.Clone(conversions), "--cached")...)
		if err != nil {
			return err
		}
		present, err := s.run(listed, conversions...)
		if err != nil {
			return err
		}
		folder := filepath.Join(s.folder, "files")
		// A filter may be a script in the work tree, so it runs there, unless that would bring in other attributes than the commit's.
		args := []string{"checkout-index", "--prefix", filepath.ToSlash(folder) + "/"}
		if !bytes.Equal(committed, present) {
			args = []string{"--work-tree", folder, "checkout-index"}
		}
		if err := os.Mkdir(folder, 0o700); err != nil {
			return err
		}
		if _, err := s.run(listed, slices.Concat(r.filterOptions(), args, []string{"--force", "-z", "--stdin"})...); err != nil {
			return err
		}
		filtered := filteredIn(committed)
		for _, path := range paths {
			data, err := os.ReadFile(filepath.Join(folder, path))
			if err != nil {
				return err
			}
			files[path] = File{data, filtered[path] != ""}
		}
		return nil
	})
}

// filterOptions makes a filter's failure an error. Git would otherwise write the stored bytes, and succeed.
func (r Repo) filterOptions() (options []string) {
	out, _ := r.run("config", "-z", "--name-only", "--get-regexp", `^filter\..+\.(smudge|process)$`) // it fails if there is none
	for _, key := range split(out) {
		options = append(options, "-c", key[:strings.LastIndex(key, ".")]+".required=true")
	}
	return append(options, "-c", "filter.lfs.smudge=", "-c", "filter.lfs.process=", "-c", "filter.lfs.required=false")
}

// Filters names, by path, the filters other than Git LFS through which git stores files. Such a filter may encrypt them.
func (r Repo) Filters(paths []string) (map[string]string, error) {
	command := r.command("check-attr", "-z", "--stdin", "filter")
	command.Stdin = bytes.NewReader(join(paths))
	out, err := output(command)
	return filteredIn(out), err
}

// Transforms reports whether a filter works here, and changes the bytes of a file at a path as git stores them.
func (r Repo) Transforms(filter, path string, data []byte) bool {
	hash := func(option string) string {
		command := r.command("-c", "filter."+filter+".required=true", "hash-object", "--stdin", option)
		command.Stdin = bytes.NewReader(data)
		out, _ := output(command) // a failure gives no hash
		return string(out)
	}
	stored := hash("--path=" + path)
	return stored != "" && stored != hash("--no-filters")
}

// filteredIn reads the output of check-attr: a path, an attribute and its value, over and over.
func filteredIn(out []byte) map[string]string {
	filtered := map[string]string{}
	for fields := strings.Split(string(out), "\x00"); len(fields) >= 3; fields = fields[3:] {
		if fields[1] == "filter" && !slices.Contains([]string{"unspecified", "unset", "set", "lfs", ""}, fields[2]) {
			filtered[fields[0]] = fields[2]
		}
	}
	return filtered
}

func join(paths []string) (listed []byte) {
	for _, path := range paths {
		listed = append(append(listed, path...), 0)
	}
	return listed
}
