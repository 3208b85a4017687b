package ledger

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"abtest/internal/base/redact"
	"abtest/internal/base/store"
	"abtest/project"
)

// Read loads a project's ledger, with the events that it has lost. A missing one is empty.
// Readers share the events, so none may change or reorder them.
func Read(p project.Project) (Log, error) {
	log, _, _, err := read(p)
	return log, err
}

// read also returns the lost events apart. Discarding an edit with git, or switching branches, drops uncommitted lines.
// That must not undo an attempt or make a seen task unseen, so trials.db keeps a copy of those that were written here.
func read(p project.Project) (log Log, lost []Event, endsTorn bool, err error) {
	err = lastRead.read(p.Ledger(), func(r parsedLog) error {
		for _, line := range r.torn {
			warnOnce("%s:%d: this line was cut off while it was being written, and is passed over; every other event is intact, and you may delete the line", p.Ledger(), line)
		}
		var copies parsedLog
		err := store.UseIfThere(p.Trials(), func(db *store.Store) error {
			lines, err := db.EventsBut(r.ids)
			return cmp.Or(err, copies.add(p.Trials(), lines))
		})
		log, lost, endsTorn = slices.Clip(r.log), copies.log, r.endsTorn()
		return err
	})
	if len(lost) > 0 {
		log = inOrder(append(log, lost...))
	}
	return log, lost, endsTorn, err
}

func (e *Event) isCopied() bool { return e.Type == Sides || e.Type == Attempt }

func keepCopies(p project.Project, events []Event) error {
	for _, event := range events {
		if !event.isCopied() {
			continue
		}
		line, err := json.Marshal(event)
		if err == nil {
			err = store.Use(p.Trials(), func(db *store.Store) error { return db.KeepEvent(event.ID, line) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Update appends the events that decide returns, after any that were lost. No other process appends between the reading and the writing.
func Update(p project.Project, decide func(Log) ([]Event, error)) error {
	if err := p.Prepare(); err != nil {
		return err
	}
	lock := p.Lock("ledger")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	log, lost, endsTorn, err := read(p)
	if err != nil {
		return err
	}
	events, err := decide(log)
	if err != nil || len(lost)+len(events) == 0 {
		return err
	}
	if err := keepCopies(p, events); err != nil {
		return err
	}
	return appendEvents(p.Ledger(), endsTorn, append(lost, events...))
}

func appendEvents(path string, endsTorn bool, events []Event) error {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	start := make([]byte, 2)
	if n, _ := file.ReadAt(start, 0); isUTF16(start[:n]) {
		return fmt.Errorf("%s was saved as UTF-16, and cannot be added to; save it as UTF-8", path)
	}
	var lines bytes.Buffer
	// An editor may have dropped the last newline.
	last := []byte{0}
	if n, _ := file.ReadAt(last, info.Size()-1); n == 1 && last[0] != '\n' {
		lines.WriteByte('\n')
	}
	if endsTorn {
		lines.WriteString(seal + "\n")
	}
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	for _, event := range events {
		if err := encoder.Encode(redact.Value(event)); err != nil {
			return err
		}
	}
	if _, err := file.Write(lines.Bytes()); err != nil {
		return err
	}
	return file.Sync()
}
