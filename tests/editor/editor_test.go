package editor

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const root = "../.."

func schemaPath(t *testing.T, name string) string {
	path, err := filepath.Abs(filepath.Join(root, "schemas", name+".schema.json"))
	must(t, err)
	return path
}

// open opens a blueprint with one resource, and returns the position of the ‸ in it.
func (c *client) open(resource string) object {
	text := "# yaml-language-server: $schema=" + schemaPath(c.t, "blueprint") + "\nname: app\nruntime: yaml\nresources:\n  it:\n" + resource
	before, after, _ := strings.Cut(text, "‸")
	uri := fmt.Sprintf("file:///blueprints/%d/Pulumi.yaml", c.lastID)
	c.send(object{"method": "textDocument/didOpen", "params": object{
		"textDocument": object{"uri": uri, "languageId": "yaml", "version": 1, "text": before + after},
	}})
	return object{
		"textDocument": object{"uri": uri},
		"position":     object{"line": strings.Count(before, "\n"), "character": len(before) - strings.LastIndex(before, "\n") - 1},
	}
}

const (
	vpc    = "    type: secopslog:index:Vpc\n"
	bucket = "    type: secopslog:index:SecureBucket\n"
)

func TestCompletion(t *testing.T) {
	c := startServer(t)
	for _, want := range []struct{ resource, offered, withheld string }{
		{"    type: ‸\n", "secopslog:index:Vpc", "secopslog:Vpc"},
		{vpc + "    properties:\n      ‸\n", "enableNat", "bucketName"},
		{bucket + "    properties:\n      ‸\n", "bucketName", "enableNat"},
		{bucket + "    properties:\n      lifecycle:\n        ‸\n", "oldVersionDays", "bucketName"},
		{vpc + "    properties:\n      cidrBlock: 10.0.0.0/16\n      flowLogs: ‸\n", "reject", "GLACIER"},
		{bucket + "    options:\n      ‸\n", "protect", "ignoreChanges"},
		{bucket + "    options:\n      retainOnDelete: ‸\n", "true", "null"},
		{vpc + "    properties:\n      enableNat: ‸\n", "true", "null"},
	} {
		var completion struct{ Items []struct{ Label string } }
		c.call("textDocument/completion", c.open(want.resource), &completion)
		var labels []string
		for _, item := range completion.Items {
			labels = append(labels, item.Label)
		}
		if !slices.Contains(labels, want.offered) || slices.Contains(labels, want.withheld) {
			t.Errorf("in\n%swant %s and not %s, got %q", want.resource, want.offered, want.withheld, labels)
		}
	}
}

func TestHover(t *testing.T) {
	c := startServer(t)
	var hover struct{ Contents struct{ Value string } }
	c.call("textDocument/hover", c.open(bucket+"    properties:\n      kmsKey‸Arn: ${key.arn}\n"), &hover)
	if !strings.Contains(hover.Contents.Value, "KMS key") {
		t.Errorf("hover text is %q", hover.Contents.Value)
	}
}

func TestDiagnostics(t *testing.T) {
	for input, want := range map[string]string{"enabelNat: true": "enabelNat", "haNat: 5": "boolean", "flowLogs: some": "reject"} {
		c := startServer(t)
		c.open(vpc + "    properties:\n      cidrBlock: ${range}\n      azCount: ${zones}\n      tags:\n      " + input + "\n")
		var published struct{ Diagnostics []struct{ Message string } }
		for len(published.Diagnostics) == 0 {
			if m := c.receive(); m.Method == "textDocument/publishDiagnostics" {
				must(t, json.Unmarshal(m.Params, &published))
			}
		}
		if len(published.Diagnostics) != 1 || !strings.Contains(published.Diagnostics[0].Message, want) {
			t.Errorf("for %s want one message with %s, got %q", input, want, published.Diagnostics)
		}
	}
}

func examples(t *testing.T, name string) []string {
	var found []string
	for _, dir := range []string{"", "blueprints/*", "blueprints/*/*"} {
		matches, err := filepath.Glob(filepath.Join(root, dir, name))
		must(t, err)
		found = append(found, matches...)
	}
	if len(found) == 0 {
		t.Fatalf("no example matches %s", name)
	}
	return found
}

func TestIndependentValidatorAcceptsEveryExample(t *testing.T) {
	for _, args := range [][]string{
		{"--check-metaschema", schemaPath(t, "blueprint"), schemaPath(t, "stack"), schemaPath(t, "settings")},
		append([]string{"--schemafile", schemaPath(t, "blueprint")}, examples(t, "Pulumi.yaml")...),
		append([]string{"--schemafile", schemaPath(t, "stack")}, examples(t, "Pulumi.*.yaml")...),
	} {
		if output, err := exec.Command("check-jsonschema", args...).CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, output)
		}
	}
}

func TestIndependentValidatorRefusesMistakes(t *testing.T) {
	for _, resource := range []string{
		"    type: aws:s3:Bucket\n",
		vpc,
		vpc + "    properties: {cidrBlock: 10.0.0.0/16, azCount: 7}\n",
		bucket + "    properties: {bucketName: {fn::readFile: name}}\n",
		bucket + "    options: {ignoreChanges: [tags]}\n",
	} {
		file := filepath.Join(t.TempDir(), "Pulumi.yaml")
		must(t, os.WriteFile(file, []byte("name: app\nruntime: yaml\nresources:\n  it:\n"+resource), 0o600))
		output, _ := exec.Command("check-jsonschema", "--schemafile", schemaPath(t, "blueprint"), file).CombinedOutput()
		if !strings.Contains(string(output), "$.resources.it") {
			t.Errorf("in\n%sgot %s", resource, output)
		}
	}
}
