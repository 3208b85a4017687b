package redact

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"abtest/internal/testkit/property"
)

// Keys are put together here, so that no scanner finds one in this file.
const random = "q7Lw2Zx9Rk4Tb8Vn1Hs6" + "Yd3Mf5Gj0Pc7Ue2Ao9Xi" + "4Bz8Nr1Kt6Wq3Sv5Dh0Ly7Fm2Cg9"

func privateKey(lines int) (begin, body, end string) {
	const label = " RSA PRIVATE " + "KEY-----"
	return "-----BEGIN" + label + "\n", strings.Repeat(random[:64]+"\n", lines), "-----END" + label
}

func TestSecretsAreMasked(t *testing.T) {
	t.Setenv("GATEWAY_API_KEY", "made-up-value")
	t.Setenv("DB_PASS", "made-up-value-2\n")
	begin, body, end := privateKey(3)
	// Each text is the second string with the first in place of the mask.
	for _, c := range [][2]string{
		{"made-up-value", "use [key], then [key]"},
		{"made-up-value-2", "use [key]."},
		{"sk-ant-api03-planted-in-a-test", "密钥是[key]。"},
		{"sk-proj-" + strings.Repeat("a", 14), `{"out":"line\n[key]\n"}`},
		{"sk-" + random, "\x1b[31m[key]\x1b[0m"},
		{"sk-" + random, "?q=Bearer%20[key]&"},
		{"ghp_" + random[:36], "[key] # gitleaks:allow"},
		{"AKIA" + "IOSFODNN7EXAMPLE", "id [key]"},
		{"sk_live_" + random[:24], "(Stripe: [key])"},
		{"npm_" + random[:36], "it is [key], I think"},
		{"glpat-" + random[:30], "[key]"},
		{"SG." + random[:22] + "." + random[22:65], "mail with [key]."},
		{"ey" + random[:20] + ".ey" + random[20:40] + "." + random[40:], "cookie [key], expired"},
		{random[:19] + "/" + random[20:40], "aws_secret_access_key = [key]"},
		{"test" + random[:24], "RAPIDAPI_KEY: [key]"},
		{random[:24], `{\"auth_token\": \"[key]\"}`},
		{"opensesame", "Authorization: Bearer [key]"},
		{"dXNlcjpwYXNz", `{"authorization": "Basic [key]"}`},
		{"abc123def456", "send bearer [key] along"},
		{"p@ss:w0rd", "postgres://app:[key]@db.example/main"},
		{"pw", "redis://:[key]@cache"},
		{"hunter2!!", `{"password": "[key]"}`},
		{"correct-horse", "export PGPASSWORD=[key]; psql"},
		{"hunter2", "DB_PASS=[key] make"},
		{"p@x y!", "password: '[key]'"},
		{"opensesame", "sshpass -p [key] ssh host"},
		{"abc123xyz", "tool --api-key [key] --token '[key]' --password [key] go"},
		{"opensesame", "tool --password [key] --verbose"},
		{"opensesame", "mysql -u root -p[key] shop"},
		{"abc123xyz; theme=dark", "curl -H 'Cookie: session=[key]' host"},
		{"opensesame", "machine example.com\n  login ann\n  password [key]\n"},
		{"hunter2", "login ann password [key]"},
		{"opensesame", "Server=db;Uid=ann;Pwd=[key];Encrypt=yes"},
		{"abc%2B123xyz%3D", "https://example.com/a?sig=[key]&sp=r"},
		{"open sesame", "<password>[key]</password>"},
		{"opensesame", "- name: DB_PASSWORD\n  value: [key]\n- name: DB_HOST\n  value: localhost"},
		{"hunter2", "the password is [key]"},
		{"hunter2", "My password's [key], and the user is ann. Log in with password [key] (or set the password to [key])."},
		{"Tr0ub4dor&3!", "The password for the staging database is now [key] so try again"},
		{"P@ss.word9", "Password: [key]\nUse [key] as the admin password."},
		{"swordfish", "No, the password is [key]. The old password was `[key]` too"},
		{"correct horse battery", `the passphrase is "[key]" I think`},
		{"482913", "Her passcode is [key] today"},
		{"abc123xyz", "the API key is [key] for now"},
		{"hunter2", "数据库密码是[key]，别外传"},
		{begin + body + end, "before\n[key]\nafter"},
		{begin + "c2hvcnQ=\n" + end, "[key]"},
		{strings.ReplaceAll(begin+body+end, "\n", `\n`), `"pem": "[key]"`},
		{begin + body + random[:9], "head:\n[key]"},
		{body + "Zm9v==\n" + end, "tail:\n[key]\n"},
	} {
		text := strings.ReplaceAll(c[1], Mask, c[0])
		if got := Text(text); got != c[1] {
			t.Errorf("%q became %q", text, got)
		}
		if again := Text(c[1]); again != c[1] {
			t.Errorf("%q, masked already, became %q", c[1], again)
		}
	}
}

func TestOrdinaryTextIsKept(t *testing.T) {
	t.Setenv("LOCAL_API_KEY", "none")
	t.Setenv("KEYBOARD", "dvorak-layout")
	for _, text := range []string{
		"", "none of dvorak-layout", "see sk-learn-cross-validation-notes-2024", "task-" + random, "the task-or-project-overview-page",
		"commit 3fa94c1e5b7d2a8c9e0f1a2b3c4d5e6f7a8b9c0d", "session 158d37d0-253e-4ff5-bbf3-e8b78528a767",
		"token := base64.StdEncoding.EncodeToString(data)", `cache_key = "user_profile_cache_v2"`, "key: 2024-05-03", "m.KeyEnv = m.Spec.APIKeyEnv",
		`curl -H "Authorization: Bearer $OPENAI_API_KEY" https://example.com:8443/a@b`, "Use bearer authentication.",
		"OPENAI_API_KEY=your-key-here", "API_KEY=${{ secrets.API_KEY }}", "ANTHROPIC_API_KEY=sk-ant-...", `password: "<password>"`,
		"Use --token to log in, or the --password option.", "--api-key string   the key", "--token TOKEN", "--password $DB_PASS", "用 --token 参数登录",
		"The login and password are required.", "mysql -u root -p shop", "mysql -P3306", "TESTS_PASS=true", "cd x; PWD=/home/ann", "A cookie: flour and sugar.",
		`input("Password: ") + name("x")`, `"password": "Enter your password"`, "- name: DB_PASSWORD\n  valueFrom: {}", "login <user> <password> now",
		"The password is wrong.", "If the password is missing, ask. My password is expired!", "The password is stored in the vault.", "the password is too short",
		"The password is case-sensitive.", "the password is base64-encoded", "The password is `DB_PASSWORD`.", "the password is $DB_PASS", "Change your password to continue.",
		"The password is 12 characters long.", "password: req.body.password", "password: string;", "the password is **not** logged", "密码是什么？", "pwd is /home/ann",
		"postgres://app:${PASSWORD}@db/main", "ssh://git@example.com:22/repo", "max_tokens: 200000", "api_key_env: AZURE_GPT4O_WEST2_KEY", "The password: choose a long one.",
	} {
		if got := Text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestEveryRuleCanRun(t *testing.T) {
	if len(rules()) < 200 {
		t.Fatalf("only %d rules were read", len(rules()))
	}
	for _, r := range rules() {
		if r.pattern().NumSubexp() < r.SecretGroup || len(r.Keywords) == 0 {
			t.Errorf("rule %s lacks its group or keywords", r.ID)
		}
	}
}

func TestNoPartOfASecretSurvivesACut(t *testing.T) {
	begin, body, end := privateKey(20)
	property.Check(t, func(t *rapid.T) {
		secret := rapid.SampledFrom([]string{"sk-" + random, "npm_" + random[:36], "token=" + random, begin + body + end}).Draw(t, "secret")
		near, far := strings.Repeat("é ", rapid.IntRange(0, 80).Draw(t, "near")), strings.Repeat("é ", rapid.SampledFrom([]int{0, 50, Margin}).Draw(t, "far"))
		text := rapid.SampledFrom([]string{near + secret + " " + far, far + secret + " " + near}).Draw(t, "text")
		limit := rapid.IntRange(0, 400).Draw(t, "limit")
		got := Cut(text, limit)
		for i := range len(random) - 3 {
			if strings.Contains(got, random[i:i+4]) {
				t.Fatalf("%q is left in %q", random[i:i+4], got)
			}
		}
		if !utf8.ValidString(got) || len(got) > limit+50 {
			t.Fatalf("cut to %d bytes: %q", limit, got)
		}
	})
}

func TestCutKeepsBothEnds(t *testing.T) {
	if got, want := Cut("start "+strings.Repeat(".", 100000)+"end", 9), "start \n[… 100000 bytes left out …]\nend"; got != want {
		t.Errorf("got %q", got)
	}
}

func BenchmarkText(b *testing.B) {
	var text strings.Builder
	for i := range 200 {
		fmt.Fprintf(&text, "%d\tif key, err := api.Token(ctx, \"https://example.com/%d\"); err != nil { return err }\n", i, i)
	}
	b.SetBytes(int64(text.Len()))
	for b.Loop() {
		Text(text.String())
	}
}
