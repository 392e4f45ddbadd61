package awstypes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/region"
)

var rdsGroupName = &kit.AutoName{Property: "name", MaxLength: 255, Fault: rdsNameFault}

// An RDS instance, its subnets and its settings.
var (
	DBInstance = kit.ResourceType{
		Token:    "aws:rds/instance:Instance",
		ImportID: idFrom("", "identifier"),
		ReplacedBy: []string{
			"availabilityZone", "backupTarget", "customIamInstanceProfile", "dbName", "engine",
			"ncharCharacterSetName", "restoreToPointInTime", "storageEncrypted", "timezone", "username",
		},
		ReplacedWhen:       instanceReplacedWhen,
		Sets:               []string{"enabledCloudwatchLogsExports", "vpcSecurityGroupIds"},
		AutoName:           &kit.AutoName{Property: "identifier", MaxLength: 63, Fault: rdsNameFault},
		Taggable:           true,
		Holds:              "its data",
		Harm:               backupHarm,
		Refuses:            instanceRefuses,
		Outage:             instanceOutage,
		DeletionProtection: "deletionProtection",
		Leaves:             finalSnapshot,
		MonthlyUSD:         instancePrice,
		Drawing:            &kit.Drawing{As: kit.SymbolStore},
		Shown:              []string{"engine", "engineVersion", "instanceClass", "allocatedStorage", "multiAz", "snapshotIdentifier"},
		Simulate: func(s kit.Simulation) (string, map[string]string) {
			name := kit.Text(s.Inputs, "identifier")
			return "db-" + strings.ToUpper(s.Hex(26)), map[string]string{
				"arn": s.ARN("rds", "db:"+name), "address": name + ".sandbox." + s.Region + ".rds." + region.DNSSuffix(s.Region),
			}
		},
	}
	DBSubnetGroup = kit.ResourceType{
		Token: "aws:rds/subnetGroup:SubnetGroup", ImportID: idFrom("", "name"),
		ReplacedBy: []string{"name", "namePrefix"}, Sets: []string{"subnetIds"}, AutoName: rdsGroupName, Taggable: true,
		Refuses:  subnetMove,
		Occupies: listAt("subnetIds"), // for its instance, which names no subnet
		Simulate: simulateRDSGroup("subgrp"),
	}
	DBParameterGroup = kit.ResourceType{
		Token: "aws:rds/parameterGroup:ParameterGroup", ImportID: idFrom("", "name"),
		ReplacedBy: []string{"description", "family", "name", "namePrefix"}, Sets: []string{"parameters"}, AutoName: rdsGroupName, Taggable: true,
		Simulate: simulateRDSGroup("pg"),
	}
)

func simulateRDSGroup(kind string) func(kit.Simulation) (string, map[string]string) {
	return func(s kit.Simulation) (string, map[string]string) {
		name := kit.Text(s.Inputs, "name")
		return name, map[string]string{"arn": s.ARN("rds", kind+":"+name)}
	}
}

func rdsNameFault(name string) string {
	switch fault := kit.Allowing("-")(name); {
	case fault != "":
		return fault
	case name != strings.ToLower(name):
		return "has capital letters"
	case name[0] < 'a':
		return "does not start with a letter"
	case strings.Contains(name, "--"):
		return "has two hyphens in a row"
	}
	return ""
}

// instanceReplacedWhen knows that taking the key or the snapshot away changes nothing, and that a snapshot decides the character set.
func instanceReplacedWhen(_, next property.Map) []string {
	inputs := []string{"snapshotIdentifier"}
	if next.Get("snapshotIdentifier").IsNull() {
		inputs = []string{"characterSetName"}
	}
	if !next.Get("kmsKeyId").IsNull() {
		inputs = append(inputs, "kmsKeyId")
	}
	return inputs
}

func finalSnapshot(inputs property.Map) (what, name string) {
	if kit.True(inputs, "skipFinalSnapshot") {
		return "", ""
	}
	return "a final snapshot", kit.Text(inputs, "finalSnapshotIdentifier")
}

func backupHarm(old, next property.Map) string {
	switch now := next.Get("backupRetentionPeriod"); {
	case now.IsComputed():
		return "backups may be deleted sooner than before"
	case now.IsNumber() && now.AsNumber() < kit.Number(old, "backupRetentionPeriod"):
		return fmt.Sprintf("backups older than %.0f days will be deleted", now.AsNumber())
	}
	return ""
}

func instanceRefuses(old, next property.Map) (why, fix string) {
	// A failed upgrade records the version that was asked for, beside the actual one.
	was, now := MajorVersion(kit.Text(old, "engine"), kit.FirstText(old, "engineVersionActual", "engineVersion")), kit.Text(next, "engineVersion")
	if wanted := MajorVersion(kit.Text(next, "engine"), now); wanted != nil && slices.Compare(wanted, was) < 0 {
		return fmt.Sprintf("AWS cannot downgrade the version from %s to %s", was, wanted),
			fmt.Sprintf("keep version %q, or set snapshot to a snapshot from before the upgrade", was)
	}
	return storageRefuses(old, next)
}

func storageRefuses(old, next property.Map) (why, fix string) {
	was, now := int(kit.Number(old, "allocatedStorage")), int(kit.Number(next, "allocatedStorage"))
	wasMost, most := int(kit.Number(old, "maxAllocatedStorage")), int(kit.Number(next, "maxAllocatedStorage"))
	// The storage may have grown by itself, and the provider then takes the input for a floor.
	grows := wasMost > 0 && (most > now || next.Get("maxAllocatedStorage").IsComputed())
	switch {
	case was == 0 || now == 0:
	case now < was && !grows:
		return fmt.Sprintf("AWS cannot shrink the storage from %d to %d GiB", was, now), fmt.Sprintf("keep storageGb at %d, or copy the data to a new database", was)
	case now > was && now < NextStorage(was):
		return fmt.Sprintf("AWS grows storage by at least 10%%, so it cannot go from %d to %d GiB", was, now), fmt.Sprintf("set storageGb to %d or more", NextStorage(was))
	case most > 0 && most != wasMost && most < NextStorage(was):
		return fmt.Sprintf("the storage has grown to %d GiB, and its maximum must be at least 10%% above that", was), fmt.Sprintf("set maxStorageGb to %d or more", NextStorage(was))
	}
	return "", ""
}

// NextStorage is the least that RDS grows storage to, in GiB.
func NextStorage(size int) int { return size + (size+9)/10 }

func instanceOutage(old, next property.Map) string {
	var effects []string
	for _, edit := range [][2]string{
		{"engineVersion", "it is unavailable while its version is upgraded"},
		{"instanceClass", "it restarts on the new instance class"},
		{"port", "it restarts on the new port, and tasks use the old port until they are replaced"},
		{"password", "tasks cannot open new connections until they are replaced and get the new password"},
	} {
		if !kit.Equal(old.Get(edit[0]), next.Get(edit[0])) {
			effects = append(effects, edit[1])
		}
	}
	return strings.Join(effects, "; ")
}

// subnetMove refuses to take away every subnet. The instance is in one of them, though the group does not say which.
func subnetMove(old, next property.Map) (why, fix string) {
	was, now := kit.InspectList(old.Get("subnetIds")), kit.InspectList(next.Get("subnetIds"))
	stays := func(subnet property.Value) bool {
		return slices.ContainsFunc(now, func(other property.Value) bool { return kit.Equal(subnet, other) })
	}
	if len(was) == 0 || slices.ContainsFunc(was, stays) || slices.ContainsFunc(slices.Concat(was, now), property.Value.IsComputed) {
		return "", ""
	}
	return "AWS cannot move a database to other subnets",
		"undo the change to its network. If the network only gained a subnet tier, set subnets to the tier that the database is in now. " +
			"To move the database, keep the old network and restore a snapshot into a second Database in the new network"
}
