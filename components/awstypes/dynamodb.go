package awstypes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
)

const globalIndexes, localIndexes = "globalSecondaryIndexes", "localSecondaryIndexes"

// Table is a DynamoDB table.
var Table = kit.ResourceType{
	Token:      "aws:dynamodb/table:Table",
	ImportID:   idFrom("", "name"),
	ReplacedBy: []string{"hashKey", localIndexes, "name", "rangeKey", "restoreDateTime", "restoreToLatestTime"},
	ReplacedWhen: func(_, next property.Map) []string {
		return slices.DeleteFunc([]string{"restoreSourceName", "restoreSourceTableArn"}, func(source string) bool { return kit.Text(next, source) == "" })
	},
	Compared:           tableCompared,
	Sets:               []string{"attributes", globalIndexes, localIndexes},
	AutoName:           &kit.AutoName{Property: "name", MaxLength: 255, Fault: kit.Allowing("_.-")},
	Taggable:           true,
	Holds:              "its items",
	Harm:               tableHarm,
	Refuses:            tableRefuses,
	Outage:             tableOutage,
	DeletionProtection: "deletionProtectionEnabled",
	Leaves: func(inputs property.Map) (what, name string) {
		if !kit.True(inputs, "pointInTimeRecovery", "enabled") {
			return "", ""
		}
		return "a 35-day backup", kit.Text(inputs, "name") + "$DeletedTableBackup"
	},
	Drawing: &kit.Drawing{As: kit.SymbolStore},
	Shown:   []string{"name", "hashKey", "rangeKey"},
	Simulate: func(s kit.Simulation) (string, map[string]string) {
		name := kit.Text(s.Inputs, "name")
		return name, map[string]string{"arn": s.ARN("dynamodb", "table/"+name)}
	},
}

// tableCompared keeps only the names of attributes and local indexes, and drops the settings that are off.
func tableCompared(inputs property.Map) property.Map {
	for _, list := range []string{"attributes", localIndexes} {
		inputs = inputs.Set(list, kit.MapElements(inputs.Get(list), func(_ any, item property.Value) property.Value { return kit.Inspect(item, "name") }))
	}
	for _, setting := range []string{"serverSideEncryption", "ttl"} {
		if enabled := kit.At(inputs, setting, "enabled"); !enabled.IsComputed() && !kit.True(inputs, setting, "enabled") {
			inputs = inputs.Delete(setting)
		}
	}
	return inputs
}

func tableHarm(old, next property.Map) string {
	switch {
	case !kit.True(old, "ttl", "enabled") && (kit.True(next, "ttl", "enabled") || kit.At(next, "ttl", "enabled").IsComputed()):
		return "items whose TTL is in the past will be deleted"
	case kit.True(old, "pointInTimeRecovery", "enabled") && !kit.True(next, "pointInTimeRecovery", "enabled"):
		return "the history for point-in-time recovery will be deleted"
	}
	return ""
}

func tableRefuses(old, next property.Map) (why, fix string) {
	was := byName(old, "attributes")
	for _, attribute := range kit.InspectList(next.Get("attributes")) {
		name, now := inspectText(attribute, "name"), inspectText(attribute, "type")
		if before := inspectText(was[name], "type"); before != "" && now != "" && before != now {
			return KeyTypeChange(name, before, now)
		}
	}
	was = byName(old, localIndexes)
	for _, index := range kit.InspectList(next.Get(localIndexes)) {
		name := inspectText(index, "name")
		if before, kept := was[name]; kept && !index.HasComputed() && indexDefinition(before) != indexDefinition(index) {
			return LocalIndexChange(name)
		}
	}
	const attribute = "attributeName"
	before, now := kit.Text(old, "ttl", attribute), kit.Inspect(property.New(next), "ttl", attribute)
	switch {
	case !kit.True(old, "ttl", "enabled") || now.IsComputed() || kit.Text(next, "ttl", attribute) == before:
		return "", ""
	case kit.True(next, "ttl", "enabled"):
		return "DynamoDB cannot change the TTL attribute from " + kit.Quote(before) + " while TTL is enabled",
			"deploy ttl with the old attribute and enabled: false, wait an hour, then set the new attribute"
	default:
		return "DynamoDB needs the attribute name " + kit.Quote(before) + " to disable TTL",
			"deploy ttl with that attribute and enabled: false, then remove ttl"
	}
}

// KeyTypeChange explains why a key attribute cannot change its type, which the provider shows as no difference.
func KeyTypeChange(name, before, now string) (why, fix string) {
	words := strings.NewReplacer("S", "string", "N", "number", "B", "binary")
	return fmt.Sprintf("DynamoDB cannot change the key %s from %s to %s", kit.Quote(name), words.Replace(before), words.Replace(now)),
		"undo the edit. If only global indexes use that key, remove them in one deployment and add them again in the next; otherwise add a new table and copy the items"
}

// LocalIndexChange is KeyTypeChange for a local index that keeps its name.
func LocalIndexChange(name string) (why, fix string) {
	return "DynamoDB cannot change the local index " + kit.Quote(name),
		"undo the edit, and add a global index instead. Giving the index a new name would replace the table"
}

// tableOutage names the global indexes that the provider deletes, or deletes and builds again.
func tableOutage(old, next property.Map) string {
	if next.Get(globalIndexes).IsComputed() {
		return ""
	}
	var lost []string
	kept := byName(next, globalIndexes)
	for name, index := range byName(old, globalIndexes) {
		if indexDefinition(index) != indexDefinition(kept[name]) {
			lost = append(lost, name)
		}
	}
	if lost == nil {
		return ""
	}
	slices.Sort(lost)
	return "queries fail on a removed index, and on a changed one until it is rebuilt: " + strings.Join(lost, ", ")
}

func indexDefinition(index property.Value) string {
	var attributes []string
	for _, attribute := range kit.InspectList(kit.Inspect(index, "nonKeyAttributes")) {
		attributes = append(attributes, inspectText(attribute))
	}
	slices.Sort(attributes)
	return fmt.Sprintf("%q %q %q %q", inspectText(index, "hashKey"), inspectText(index, "rangeKey"), inspectText(index, "projectionType"), attributes)
}

func byName(inputs property.Map, list string) map[string]property.Value {
	named := map[string]property.Value{}
	for _, item := range kit.InspectList(inputs.Get(list)) {
		named[inspectText(item, "name")] = item
	}
	return named
}

func inspectText(v property.Value, path ...any) string {
	if v = kit.Inspect(v, path...); v.IsString() {
		return v.AsString()
	}
	return ""
}
