package settings

import "github.com/secopslog/blueprint/internal/load"

// Parse reads the settings in a file.
func Parse(file *load.File) Settings {
	s := Settings{Findings: file.Findings}
	for _, tag := range load.Items(load.Get(file.Root, "requiredTags")) {
		s.RequiredTags = append(s.RequiredTags, load.Text(tag))
	}
	for _, name := range load.Items(load.Get(file.Root, "allowedRegions")) {
		s.AllowedRegions = append(s.AllowedRegions, load.Text(name))
	}
	for _, node := range load.Items(load.Get(file.Root, "waivers")) {
		field := func(name string) string { return load.Text(load.Get(node, name)) }
		s.Waivers = append(s.Waivers, Waiver{field("rule"), field("resource"), field("reason"), field("expires"), file.At(load.Get(node, "rule"))})
	}
	return s
}
