package wording

import (
	"fmt"
	"strings"
)

// List joins up to three names, and counts the rest.
func List(names []string) string {
	if len(names) > 3 {
		return FirstFew(names, 3)
	}
	return Series(names, "and")
}

// Series joins all names, with the conjunction before the last: "a, b or c".
func Series(names []string, conjunction string) string {
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " " + conjunction + " " + names[last]
	}
	return strings.Join(names, "")
}

// FirstFew joins up to so many names with commas, and counts the rest.
func FirstFew(names []string, most int) string {
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
