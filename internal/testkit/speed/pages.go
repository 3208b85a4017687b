//go:build linux

package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"
)

var pages = []string{
	"/", "/lessons", "/lessons?words=always", "/lessons/$LESSON", "/note", "/cards", "/landings",
	"/experiments", "/experiments/$WAITING", "/experiments/$LANDED", "/experiments/$EVAL",
	"/experiments/$WAITING/report", "/experiments/$WAITING/label", "/experiments/$WAITING/agreement",
	"/apply?id=$WAITING", "/revert/$LANDED",
}

// timePages asks a console for each page. Every pass has a new console, so no page is ready from the last.
func (b bench) timePages(dir string, e example) (t timings, err error) {
	for pass := 0; pass < repeats && err == nil; pass++ {
		err = b.withConsole(dir, func(address string) error {
			for _, page := range pages {
				start := time.Now()
				if err := get(address + os.Expand(page[1:], func(name string) string { return e.names()[name] })); err != nil {
					return err
				}
				t.add(page, time.Since(start))
			}
			return nil
		})
	}
	return t, err
}

func (b bench) withConsole(dir string, use func(address string) error) error {
	cmd := b.command(dir, b.program("abtest"), "serve", "--json")
	output, err := cmd.StdoutPipe()
	if err := cmp.Or(err, cmd.Start()); err != nil {
		return err
	}
	var console struct{ URL string }
	if err = json.NewDecoder(output).Decode(&console); err == nil {
		err = use(console.URL)
	}
	return errors.Join(err, cmd.Process.Signal(os.Interrupt), cmd.Wait())
}

func get(address string) error {
	response, err := http.Get(address)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s\n%s", address, response.Status, page)
	}
	return err
}
