package compare

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"abtest/internal/base/input"
)

// contentDigest identifies a file by its bytes, and a folder by its grades.
func contentDigest(path string) (string, error) {
	hash := sha256.New()
	if !input.IsFolder(path) {
		err := copyFile(hash, path)
		return fmt.Sprintf("%x", hash.Sum(nil)), err
	}
	if isHarborJob(source{path: path}) {
		for _, file := range harborFiles(path) {
			if err := copyFile(hash, file); err != nil {
				return "", err
			}
		}
		return fmt.Sprintf("%x", hash.Sum(nil)), nil
	}
	runs, err := gradedRuns(path)
	for _, run := range runs {
		fmt.Fprintf(hash, "%q %q %g\n", run.task, run.arm, run.repeat)
		if run.graded {
			err = errors.Join(err, copyFile(hash, run.file))
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}

func copyFile(to io.Writer, path string) error {
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s: %w; check the path", path, fs.ErrNotExist)
	case err == nil && !info.Mode().IsRegular():
		return fmt.Errorf("%s: this is not a plain file; save the results to one first, or pipe them in and write -", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, file)
	return err
}
