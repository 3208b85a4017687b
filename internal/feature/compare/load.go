package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"abtest/internal/base/input"
	"abtest/project"
)

// A loader reads sources of every kind into one dataset.
type loader struct {
	Options
	*dataset
	scale     scale
	usedScale bool
	// sourceArm is the arm that the whole of the present source stands for, if it does, and innerArm is what the source calls it.
	sourceArm, innerArm string

	// promptfoo waits for the last file, since each arm may have a file of its own.
	promptfoo promptfooRows
	// Later sources must agree with these.
	firstInspectLog *inspectLog
	ablation        string
}

func load(ctx context.Context, options Options) (*dataset, error) {
	scale, err := parseScale(options.Scale)
	if err != nil {
		return nil, err
	}
	l := &loader{Options: options, scale: scale, dataset: &dataset{beforeName: options.Before, afterName: options.After}}
	paths := slices.Clone(options.sources())
	piped := slices.Index(paths, stdinPath)
	if piped < 0 {
		return l.dataset, l.readAll(ctx, paths)
	}
	if slices.Contains(paths[piped+1:], stdinPath) {
		return nil, errors.New("standard input can be read only once; give - once")
	}
	folder, err := os.MkdirTemp("", "abtest-compare")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	if paths[piped], err = saveStdin(options.Stdin, folder); err != nil {
		return nil, err
	}
	if err = l.readAll(ctx, paths); err != nil && ctx.Err() == nil {
		err = errors.New(strings.ReplaceAll(err.Error(), paths[piped], "standard input"))
	}
	return l.dataset, err
}

func (l *loader) readAll(ctx context.Context, paths []string) error {
	if err := refuseOverlap(paths); err != nil {
		return err
	}
	for i, path := range paths {
		// A digest reads the whole file, so it waits until the reader has had its chance to refuse one.
		sum := sync.OnceValues(func() (string, error) { return contentDigest(path) })
		if err := l.refuseRepeat(path, paths[:i], sum); err != nil {
			return err
		}
		if l.fileForEachArm() {
			l.sourceArm, l.innerArm = []string{l.Before, l.After}[i], ""
		}
		if err := l.read(ctx, path); err != nil {
			return err
		}
		digest, err := sum()
		if err != nil {
			return err
		}
		l.digests = append(l.digests, digest)
	}
	switch err := l.addPromptfoo(ctx); {
	case err != nil:
		return err
	case l.Metric != "" && l.metric == "":
		return errors.New("--metric is for the results of Inspect, Harbor and lm-eval; leave it out")
	case l.Scale != "" && !l.usedScale:
		return errors.New("--scale is for the results of Inspect, Harbor, lm-eval and promptfoo; leave it out")
	}
	if err := l.checkArms(); err != nil {
		return err
	}
	return l.arrange()
}

// baselineArms ran without the skill, so they say nothing about its versions.
var baselineArms = []string{"without", "without_skill"}

// add takes one record, under the arm that its source stands for if it stands for one.
func (l *loader) add(ctx context.Context, r record) error {
	if l.sourceArm != "" && !hasLabel(baselineArms, r.arm) {
		if l.innerArm = cmp.Or(l.innerArm, r.arm); !strings.EqualFold(l.innerArm, r.arm) {
			return severalArms(r, l.innerArm, r.arm)
		}
		r.arm = l.sourceArm
	}
	return l.dataset.add(ctx, r)
}

func severalArms(at record, arms ...string) error {
	return fmt.Errorf("%s:%d: these results have several arms (%s), so they cannot stand for one; write abtest compare FILE --before NAME --after NAME", at.file, at.line, quoted(arms))
}

// warn adds a note to the result, once.
func (l *loader) warn(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(l.warnings, note) {
		l.warnings = append(l.warnings, note)
	}
}

// refuseOverlap keeps a benchmark.json from being counted beside the grades that it sums up.
func refuseOverlap(paths []string) error {
	for _, folder := range paths {
		if !input.IsFolder(folder) {
			continue
		}
		outer, _ := filepath.Abs(folder)
		for _, path := range paths {
			inner, _ := filepath.Abs(path)
			if inner != outer && project.Within(outer, inner) {
				return fmt.Errorf("%s lies in %s, and may hold the same trials; give one of them", path, folder)
			}
		}
	}
	return nil
}
