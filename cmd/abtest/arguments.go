package main

// argumentOr returns a command's optional argument, or the fallback without one.
func argumentOr(args []string, fallback string) string {
	if len(args) == 0 {
		return fallback
	}
	return args[0]
}
