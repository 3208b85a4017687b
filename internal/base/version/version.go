// Package version names this build.
package version

import "runtime/debug"

// release is replaced, in a release's build, by the version of its tag.
var release = "0.2.0-dev"

// String returns the release, and the commit if the build recorded one.
func String() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range build.Settings {
			if setting.Key == "vcs.revision" {
				return release + "+" + setting.Value[:min(len(setting.Value), 8)]
			}
		}
	}
	return release
}
