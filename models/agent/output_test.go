package agent

import (
	"strings"
	"testing"

	"abtest/internal/base/redact"
)

func TestAbridgingLeavesNoPartOfASecret(t *testing.T) {
	const secret = "Zq8Xv2Lm9Rt4Kp7W"
	for _, line := range []string{"DB_PASSWORD=" + secret, "postgres://shop:" + secret + "@db/orders"} {
		filler := strings.Repeat(".\n", 400)
		for shift := range len(line) + 2 {
			start := filler[:maxBriefStep/2-shift] + "\n" + line + "\n" + filler
			end := func(kept int) string { return filler + line + "\n" + filler[:kept-shift] }
			for _, kept := range []string{abridged(start, maxBriefStep), abridged(end(maxBriefStep/2), maxBriefStep), lastWords(end(380))} {
				if shown := redact.Text(kept); strings.Contains(shown, secret[:4]) || strings.Contains(shown, secret[len(secret)-4:]) {
					t.Fatalf("cut %d bytes into %s, it keeps %q", shift, line, strings.ReplaceAll(shown, ".\n", ""))
				}
			}
		}
	}
}
