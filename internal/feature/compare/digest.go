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

// refuseRepeat fails if a source holds the same as one of those that were read before it.
func (l *loader) refuseRepeat(path string, earlier []string, sum func() (string, error)) error {
	size, err := sizeOf(path)
	if err != nil {
		return err
	}
	for i, other := range earlier {
		if otherSize, _ := sizeOf(other); otherSize != size {
			continue
		}
		if digest, err := sum(); err != nil {
			return err
		} else if digest == l.digests[i] {
			return fmt.Errorf("%s holds the same as %s, and would count every trial twice; give it once", path, other)
		}
	}
	return nil
}

// sizeOf returns -1 for a folder, and fails for what cannot be read twice.
func sizeOf(path string) (int64, error) {
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return 0, fmt.Errorf("%s: %w; check the path", path, fs.ErrNotExist)
	case err != nil:
		return 0, err
	case info.IsDir():
		return -1, nil
	case !info.Mode().IsRegular():
		return 0, fmt.Errorf("%s: this is not a plain file; save the results to one first, or pipe them in and write -", path)
	default:
		return info.Size(), nil
	}
}

func copyFile(to io.Writer, path string) error {
	if _, err := sizeOf(path); err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, file)
	return err
}
