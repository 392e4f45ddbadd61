// Package editor tests the JSON Schemas and the language server with the tools that people use them in. Start it with ./run.
package editor

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/secopslog/blueprint/tests/lspclient"
)

const root = "../.."

func schemaPath(t *testing.T, name string) string {
	path, err := filepath.Abs(filepath.Join(root, "schemas", name+".schema.json"))
	must(t, err)
	return path
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startYAMLServer(t *testing.T) *lspclient.Client {
	server := exec.CommandContext(t.Context(), "yaml-language-server", "--stdio")
	server.Dir = t.TempDir()
	c := lspclient.Start(server, func(err error) { must(t, err) })
	t.Cleanup(c.Stop)
	return c
}

// open opens a blueprint with one resource, and returns its path and its text up to the ‸.
func open(t *testing.T, c *lspclient.Client, resource string) (path, before string) {
	text := "# yaml-language-server: $schema=" + schemaPath(t, "blueprint") + "\nname: app\nruntime: yaml\nresources:\n  it:\n" + resource
	before, after, _ := strings.Cut(text, "‸")
	path = filepath.Join(t.TempDir(), "Pulumi.yaml")
	c.Open(path, before+after)
	return path, before
}

const (
	vpc    = "    type: secopslog:index:Vpc\n"
	bucket = "    type: secopslog:index:SecureBucket\n"
)

func TestCompletion(t *testing.T) {
	c := startYAMLServer(t)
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
		c.Call("textDocument/completion", lspclient.At(open(t, c, want.resource)), &completion)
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
	c := startYAMLServer(t)
	var hover struct{ Contents struct{ Value string } }
	c.Call("textDocument/hover", lspclient.At(open(t, c, bucket+"    properties:\n      kmsKey‸Arn: ${key.arn}\n")), &hover)
	if !strings.Contains(hover.Contents.Value, "KMS key") {
		t.Errorf("hover text is %q", hover.Contents.Value)
	}
}

func TestDiagnostics(t *testing.T) {
	c := startYAMLServer(t)
	for input, want := range map[string]string{"enabelNat: true": "enabelNat", "haNat: 5": "boolean", "flowLogs: some": "reject"} {
		path, _ := open(t, c, vpc+"    properties:\n      cidrBlock: ${range}\n      azCount: ${zones}\n      tags:\n      "+input+"\n")
		found := c.Await(path, func(found []lspclient.Diagnostic) bool { return len(found) > 0 })
		if len(found) != 1 || !strings.Contains(found[0].Message, want) {
			t.Errorf("for %s want one message with %s, got %q", input, want, found)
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
