package service

import (
	"strconv"
	"strings"

	"github.com/secopslog/blueprint/components/kit"
)

// checkCommands finds commands that are written for a shell, or for a task definition.
func checkCommands(in kit.Value) {
	health := in.Field("healthCheck").Field("command")
	for _, command := range []kit.Value{in.Field("command"), in.Field("migrate"), health} {
		items := command.Items()
		if len(items) != 1 || items[0].Secret() {
			continue
		}
		// It is only a warning, since the image's entry point may be a shell.
		if line, _ := items[0].Text(); len(strings.Fields(line)) > 1 {
			items[0].Warn(ruleCommand, "is passed as a single argument, because the command does not run in a shell", "write "+asList(line))
		}
	}
	if items := health.Items(); len(items) > 0 {
		switch first, _ := items[0].Text(); first {
		case "CMD":
			items[0].Fail(ruleCommand, "would be run as the program name", "remove it")
		case "CMD-SHELL":
			items[0].Fail(ruleCommand, "would be run as the program name", `write "sh", "-c" instead`)
		}
	}
}

func asList(line string) string {
	words := strings.Fields(line)
	if strings.ContainsAny(line, "|&;<>()$`\\\"'*?~\n") || strings.Contains(words[0], "=") {
		words = []string{"sh", "-c", line}
	}
	for i, word := range words {
		words[i] = strconv.Quote(word)
	}
	return "[" + strings.Join(words, ", ") + "]"
}
