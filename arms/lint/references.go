package lint

import (
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strings"

	"abtest/arms"
)

var (
	// bundledPath matches a file in one of the conventional folders, from the skill's root. Group 2 is the path.
	bundledPath = regexp.MustCompile(`(^|[^\w./\\~$}>*@:=-]|(?i:\{baseDir\}|skill_(?:dir|root|path)[}>"]*)/)(?:\./)?((?:references|scripts|assets)/[\pL\pN_./-]*[\pL\pN_]\.[A-Za-z][A-Za-z0-9]*)`)
	placeholder = regexp.MustCompile(`(?i)[<>{}$*…]|\.\.\.|path/to/|(^|/)(foo|bar|baz|xxx+|name|file|filename|example|(your|my|some)[-_][^/]*)\.\w+$`)
	// illustration matches the words that lead up to a path which need not exist.
	illustration = regexp.MustCompile(`(?i)(\be\.g\.|\b(for (example|instance)|such as|examples?\W*:)|\b(create|write|save|generate|output)s?\b|例如|比如|\w >>? )[^.;。]*$`)
	scheme       = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]+:|//|www\.)`)
	rooted       = regexp.MustCompile(`^(/|~/|[A-Za-z]:/)`)
)

// leadIn is how many bytes before a path are searched for a sign that it is an example.
const leadIn = 80

// A referenceChecker looks for the files that a skill's Markdown points to.
type referenceChecker struct {
	*checker
	index
	// reported holds the targets that have a finding, which each gets once.
	reported map[string]bool
}

func (c *checker) references(main document) {
	r := referenceChecker{c, newIndex(c.files), map[string]bool{}}
	r.follow(main)
}

// checkTargets reports the references of a document that lead nowhere, and returns the files that its links lead to.
func (r referenceChecker) checkTargets(file string, d document) (linked []mention) {
	links, harmless := r.skimLinks(file, d)
	if !harmless {
		links = d.parsed().links
	}
	for _, l := range links {
		if target := r.checkLink(file, l); target != "" {
			linked = append(linked, mention{target, l.line})
		}
	}
	for _, found := range d.bundledPaths() {
		start, end := found.start, found.end
		target, line := path.Clean(d.text[start:end]), d.line(start)
		if r.has(target) || r.has(path.Join(path.Dir(file), target)) {
			continue
		}
		before := strings.TrimSuffix(d.text[max(d.lineStarts[line-1], start-leadIn):start], "./")
		cutShort := end < len(d.text) && strings.ContainsRune("/*{<$_-", rune(d.text[end]))
		if !cutShort && !strings.HasSuffix(before, "](") && !placeholder.MatchString(target) && !illustration.MatchString(before) && !d.inSample(start) {
			r.checkExists(deadPath, file, line, target)
		}
	}
	return linked
}

// skimLinks returns all that looks like a link to a file. If each leads to one that is there, it does not matter which
// of them really are links, and the parser can be spared.
func (r referenceChecker) skimLinks(file string, d document) (links []link, harmless bool) {
	for rest, more := d.text[d.start:], true; more; {
		if _, rest, more = strings.Cut(rest, "]"); !strings.HasPrefix(rest, "(") && !strings.HasPrefix(rest, ":") {
			continue
		}
		destination := strings.TrimLeft(rest[1:min(len(rest), longestLine)], " \t")
		end := strings.IndexAny(destination, "#) \t\n")
		if end <= 0 && !strings.HasPrefix(destination, "#") {
			return nil, false
		}
		written := destination[:end]
		if written == "" || scheme.MatchString(written) {
			continue
		}
		_, isFile := r.files[path.Join(path.Dir(file), written)]
		// A definition, "[label]: file", is a link only where it is used.
		if rest[0] == ':' || strings.ContainsFunc(written, endsWord) || written[0] == '/' || !isFile {
			return nil, false
		}
		links = append(links, link{written, d.line(len(d.text) - len(rest))})
	}
	return links, true
}

// bundledPaths tries the pattern, which is slow, only on the lines that name one of its folders.
func (d document) bundledPaths() (found []span) {
	offset := d.start
	for line := range strings.Lines(d.text[d.start:]) {
		if strings.Contains(line, "s/") && (strings.Contains(line, "references/") || strings.Contains(line, "scripts/") || strings.Contains(line, "assets/")) {
			for _, match := range bundledPath.FindAllStringSubmatchIndex(line, -1) {
				found = append(found, span{offset + match[4], offset + match[5]})
			}
		}
		offset += len(line)
	}
	return found
}

func (r referenceChecker) checkLink(file string, l link) (target string) {
	written, _, _ := strings.Cut(l.destination, "#")
	written, _, _ = strings.Cut(written, "?")
	if decoded, err := url.PathUnescape(written); err == nil && !r.has(path.Join(path.Dir(file), written)) {
		written = decoded
	}
	written = strings.ReplaceAll(written, `\`, "/")
	target = path.Join(path.Dir(file), written)
	switch {
	case written == "" || scheme.MatchString(written):
	case r.has(target) && !rooted.MatchString(written):
		return target
	case r.has(path.Clean(written)): // the specification takes paths from the skill's root
		return path.Clean(written)
	case placeholder.MatchString(written) || !strings.ContainsAny(written, "./"): // such as [title](url)
	case rooted.MatchString(written) && path.Ext(written) == "": // a page of some site
	case rooted.MatchString(written) || target == ".." || strings.HasPrefix(target, "../"):
		r.report(outsideReference, file, l.line, written, fmt.Sprintf("the link to %.200q leaves the skill, so it breaks where the skill is installed alone", written), "copy the file into references/, or link to a URL")
	default:
		return r.checkExists(deadLink, file, l.line, target)
	}
	return ""
}

// checkExists reports a path that is not in the skill. It returns the file that was meant, if there is one.
func (r referenceChecker) checkExists(dead rule, file string, line int, target string) string {
	if r.has(target) || arms.NeverSnapshotted(target) {
		return target
	}
	if actual, ok := r.folded[strings.ToLower(target)]; ok {
		r.report(referenceCase, file, line, target, fmt.Sprintf("%q differs in letter case from the file, so it is not found on Linux", target), fmt.Sprintf("write %q", actual))
		return actual
	}
	remedy := "add the file, or remove the reference"
	if namesakes := r.byEnding[strings.ToLower(path.Base(target))]; len(namesakes) == 1 {
		remedy = fmt.Sprintf("point to %q if you meant that", namesakes[0])
	} else if dead == deadPath && !strings.HasPrefix(target, "references/") {
		remedy = "add the file, or write <project>/ before the path if it lies in the user's project"
	}
	r.report(dead, file, line, target, fmt.Sprintf("%.200q is not in the skill", target), remedy)
	return ""
}

func (r referenceChecker) report(broken rule, file string, line int, target, message, remedy string) {
	if !r.reported[target] {
		r.reported[target] = true
		r.findings = append(r.findings, broken.at(file, line, target, message, remedy))
	}
}
