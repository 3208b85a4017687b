package library

import (
	"context"
	"errors"
	"os"
	"sync"

	"abtest/internal/base/store"
	"abtest/internal/feature/author"
	"abtest/models"
	"abtest/project"
)

// judged is what an author made of a skill's contents. It lies in the store, since it was paid for and the index is a cache.
type judged struct {
	Author     string                  `json:"author"`
	Judgements []author.SkillJudgement `json:"judgements"`
}

// recall takes up what an author has said of these very contents, wherever they lay then.
func (p *Profile) recall(kept *store.Store, digest string) error {
	all, err := store.Get[judged](kept, store.SkillJudgements, digest)
	for _, j := range all {
		p.take(j)
	}
	return err
}

// take lets an author's answer replace a guess, but not a need that a line of the skill shows.
func (p *Profile) take(j judged) {
	p.Author = j.Author
	needs := map[string]*Judgement{
		author.WritesWorkspace: &p.Needs.WritesWorkspace, author.WritesSystem: &p.Needs.WritesSystem,
		author.Privilege: &p.Needs.Privilege, author.Network: &p.Needs.Network,
	}
	opinions := map[string]*Judgement{
		author.OnePurpose: &p.Quality.OnePurpose, author.Actionable: &p.Quality.Actionable,
		author.Checkable: &p.Checking.Checkable, author.Reproducible: &p.Checking.Reproducible, author.CheapTasks: &p.Checking.CheapTasks,
	}
	for _, given := range j.Judgements {
		old := opinions[given.Question]
		if need := needs[given.Question]; need != nil && need.At == "" {
			old = need
		}
		if old != nil && (Answer(given.Answer) != Unknown || old.Is == Unknown) {
			*old = Judgement{Is: Answer(given.Answer), Reason: given.Reason, ByAuthor: true}
		}
	}
}

// Judging is what an author has done for a profile.
type Judging struct {
	Author string `json:"author"`
	Judged int    `json:"judged"`
	// Unanswered counts the skills on which it gave no readable reply, and Waiting those that the budget did not reach.
	Unanswered int `json:"unanswered"`
	Waiting    int `json:"waiting"`
	// Failed counts the skills whose request failed, as at a content filter. Failure names the last, and says why.
	Failed  int          `json:"failed"`
	Failure string       `json:"failure,omitempty"`
	Spent   author.Spent `json:"spent"`
}

// Judge has an author judge the indexed skills that it has not judged as they are, so many at once.
// Running out of budget is no error.
func (l *Library) Judge(ctx context.Context, judge *author.Author, concurrency int) (Judging, error) {
	var pending []string
	err := l.Each(ctx, func(s Skill) error {
		if s.Unreadable == "" && s.Author != judge.Name() {
			pending = append(pending, s.Path)
		}
		return nil
	})
	if err != nil {
		return Judging{}, err
	}
	var mu sync.Mutex
	j := Judging{Author: judge.Name()}
	err = store.Use(l.project.Trials(), func(kept *store.Store) error {
		return author.ForEach(ctx, pending, concurrency, func(path string) error {
			answered, err := l.judgeOne(ctx, judge, kept, path)
			mu.Lock()
			defer mu.Unlock()
			switch {
			case errors.As(err, new(failedRequest)):
				j.Failed, j.Failure = j.Failed+1, path+": "+err.Error()
			case err != nil:
				return err
			case answered:
				j.Judged++
			default:
				j.Unanswered++
			}
			return nil
		})
	})
	if errors.Is(err, models.ErrBudget) {
		err = nil
	}
	j.Waiting, j.Spent = len(pending)-j.Judged-j.Unanswered-j.Failed, judge.Spent()
	return j, err
}

// A failedRequest costs one skill its judgement. If it ended the command, that skill would block the rest every time.
type failedRequest struct{ error }

func (l *Library) judgeOne(ctx context.Context, judge *author.Author, kept *store.Store, path string) (answered bool, err error) {
	c, unreadable := readFolder(l.root, path)
	if unreadable != nil {
		return false, nil //nolint:nilerr // it has gone since the update, and the next one says so
	}
	given, err := judge.JudgeSkill(ctx, c.shown())
	if err != nil && !author.CannotGoOn(err) {
		return false, failedRequest{err}
	}
	if err != nil || len(given) == 0 {
		return false, err
	}
	j, p, digest := judged{judge.Name(), given}, profileOf(l.folderName(path), c), c.digest()
	p.take(j)
	if err := kept.Put(store.SkillJudgements, digest, j); err != nil {
		return false, err
	}
	_, err = l.db.Exec("UPDATE skills SET profile = ? WHERE path = ? AND digest = ?", p.encode(), path, digest)
	return true, err
}

func (c *contents) shown() []author.SkillFile {
	files := []author.SkillFile{{Name: c.main, Text: c.texts[c.main]}}
	for _, name := range c.others() {
		files = append(files, author.SkillFile{Name: name, Text: c.texts[name]})
	}
	return files
}

// Checkable reports whether a skill's files, or an author that has judged them, show that its results can be checked mechanically.
func Checkable(p project.Project, dir string) (bool, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return false, err
	}
	defer root.Close()
	c, err := readFolder(root, ".")
	if err != nil {
		return false, err
	}
	profile := profileOf("", c)
	err = store.UseIfThere(p.Trials(), func(kept *store.Store) error { return profile.recall(kept, c.digest()) })
	return profile.Checking.Checkable.Is == True, err
}
