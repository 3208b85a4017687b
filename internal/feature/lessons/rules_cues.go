package lessons

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// anyOf compiles alternatives when they are first needed, so that other commands do not wait for it.
func anyOf(alternatives ...string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)` + strings.Join(alternatives, "|")) })
}

const (
	program = `(?:script|code|parser|regex|hook|config|function|linter|validator|cli|\w+\.(?:py|sh|js|ts|go|rb))`
	// clause is a few words that stay inside one sentence.
	clause = `[^.;,!?。；，！？\n]{0,30}?`
)

// kindCues is in the order of precedence: where code and something else would both do, it is a bug.
var kindCues = []struct {
	kind Kind
	cues func() *regexp.Regexp
}{
	{Bug, anyOf(
		`\b`+program+`s?\b`+clause+`\b(?:crash(?:es|ed)?|fail(?:s|ed)|breaks|broke|(?:is|was) broken|throws|threw|hangs|hung|panics|times out|exits|drops|ignores|mangles|`+
			`has a bug|returns (?:the )?wrong|(?:should|must|does not|doesn't) (?:check|validate|reject|refuse|handle))\b`,
		`\b(?:fix|mend|patch) (?:the |a )?(?:\w+ )?`+program+`\b`,
		`\b(?:add|needs?) an? (?:\w+ )?(?:check|assertion|validation|unit test|lint rule|hook)\b`,
		`\b(?:crashe[sd]|segfaults?|off[- ]by[- ]one|null pointer|race condition|bug in|(?:throws|threw|raises|raised|(?:fails|failed|dies) with) (?:an? )?\w*(?:error|exception))\b`,
		`(?:脚本|代码|程序|解析器|正则|配置|函数)`+clause+`(?:报错|崩溃|出错|失败|卡死|超时|写错|有\s*bug|有缺陷|没有?(?:校验|检查|处理))`,
		`(?:修复?|改)(?:一下)?(?:脚本|代码|配置)|加(?:一[道个条]|个|上)?(?:检查|校验|断言)|崩溃|空指针|抛出?异常`,
	)},
	{Ruling, anyOf(
		`\b(?:needs?|awaits?|waiting for) (?:an? )?(?:\w+ )?(?:decision|ruling)\b`,
		`\b(?:someone|somebody|we|team|owner|person|legal|product) (?:must|should|has to|have to|needs? to) (?:decide|agree|rule|choose)\b`,
		`\b(?:should we|who decides|undecided|(?:unclear|not decided|no agreement on|disagrees? (?:on|about)) (?:whether|which|if))\b`,
		`(?:需要?|待|请|由)`+clause+`(?:裁定|拍板|定夺)|待定|(?:需要|待|由)(?:人|人工|负责人|团队)来?(?:决定|确认)|口径(?:不一致?|不统一|未定|不清)|到底`+clause+`还是`,
	)},
	{Feature, anyOf(
		`\b(?:feature request|new feature|add support for|(?:should|could) (?:also )?support|would be (?:nice|useful|good|great) (?:to|if)|nice to have|there is no way to)\b`,
		`\b(?:add|needs?) an? (?:new )?(?:[\w-]+ )?(?:command|subcommand|option|flag|mode|exporter|integration)\b`,
		`新功能|功能需求|(?:希望|最好|应该|需要)(?:能够?|可以)?支持|(?:新增|增加|添加)`+clause+`(?:功能|命令|选项|支持)`,
	)},
}

// condition matches the part of a rule that says when it applies. "If the script fails, stop" reports no bug.
var condition = anyOf(`\b(?:if|when|whenever|unless)\b[^,.;\n]*,`, `(?:如果|假如|一旦|若)[^，。；\n]*，`, `[^，。；\n]*时，`)

// KindCue returns the kind that a text reads like, and the words that say so. Without any, it is wording.
func KindCue(text string) (kind Kind, cue string) {
	text = condition().ReplaceAllString(text, ".")
	for _, candidate := range kindCues {
		if cue := candidate.cues().FindString(text); cue != "" {
			return candidate.kind, cue
		}
	}
	return Wording, ""
}

const month = `(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)`

var (
	instance = anyOf(
		`\b(?:ticket|issue|bug|pr|pull request|row|line|record|order|invoice|case|task|job|run|build|customer)\s+(?:no\.?\s*|number\s+|id\s+)?#?\d+\b`,
		`\B#\d{2,}\b`, `(?-i:\b[A-Z]{2,10}-\d{2,}\b)`,
		`\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b`, `\b(?P<hash>[0-9a-f]{7,64})\b`,
		`\b\d{4}[-/]\d\d?[-/]\d\d?\b`, `\b\d\d? `+month+` \d{4}\b`, `\b`+month+` \d\d?, \d{4}\b`, `\d+\s*月\s*\d+\s*[日号]`,
		`\B/(?:home|users|tmp|var|mnt|private|root|srv|data|opt|work\w*)/[\w./-]*\w`, `\b[a-z]:\\[\w.\\-]*\w`,
		`第\s*\d+\s*[行条题单]`, `(?:工单|订单|编号|单号)号?\s*[#:：]?\s*\d+`,
	)
	// What stands before or after a number, a date or a path can make it an example, a limit or a standard.
	ruleBefore = anyOf(`(?:\b(?:as|like|e\.g\.|for example|format|form|from|since|after|before|until|under|every|each|colou?r|always \w+(?: \w+)?)|例如|比如|如|写成|格式为?|自|从|每年?)[\s:：,，"'“「(` + "`" + `]*$`)
	ruleAfter  = anyOf(`^\s*(?:(?:times|characters|seconds|minutes|tests|items|or (?:more|fewer|later)|onwards?|is (?:always|the header))\b|%|起|之?[前后]|以[前后]|是表头)`)
	standard   = anyOf(`^(?:utf|iso|sha|rfc|aes|rsa|pep|gpt|gb|ieee|ecma|base|cp|crc|covid|fips|bcp|ucs)-`, `^(?:row|line) [01]$`, `^第\s*1\s*行$`)
)

// instances returns where a text names one ticket, row, commit, day or file.
func instances(text string) (spans [][2]int) {
	const context = 40
	// Every instance has one of these, and most sentences have none.
	if !strings.ContainsAny(text, `0123456789/\`) {
		return nil
	}
	hash := 2 * instance().SubexpIndex("hash")
	for _, match := range instance().FindAllStringSubmatchIndex(text, -1) {
		start, end := match[0], match[1]
		found := text[start:end]
		plainWordOrNumber := match[hash] >= 0 && (!strings.ContainsFunc(found, unicode.IsDigit) || !strings.ContainsFunc(found, unicode.IsLetter))
		if !plainWordOrNumber && !standard().MatchString(found) && !ruleBefore().MatchString(text[max(0, start-context):start]) && !ruleAfter().MatchString(text[end:]) {
			spans = append(spans, [2]int{start, end})
		}
	}
	return spans
}

// InstanceIn returns the first instance that a text names, or "".
func InstanceIn(text string) string {
	if spans := instances(text); spans != nil {
		return text[spans[0][0]:spans[0][1]]
	}
	return ""
}
