package arms

import (
	"regexp"
	"strings"
)

// backupFile matches what editors and merge tools leave beside a file. It holds an older text, or older keys.
var backupFile = regexp.MustCompile(`~$|^#.*#$|\.(md|env|pem|key)\.(bak|orig|rej|save|tmp([.\d_][\w.]*)?)$|___jb_(old|tmp)___$`)

// Private reports whether a file or folder is, by its name, none to hand to a model: hidden, installed packages, or a file of keys.
func Private(name string) bool {
	return strings.HasPrefix(name, ".") || name == "node_modules" || keyFile.MatchString(name)
}
