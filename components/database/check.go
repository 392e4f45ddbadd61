package database

import (
	"fmt"
	"slices"
	"strings"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/kit"
)

var (
	ruleZones = kit.Rule{
		Name: "database-zones",
		Why:  "RDS requires subnets in at least two availability zones, even without multiAz.",
		Fix:  "Give the Vpc at least two zones. Without NAT gateways or endpoints, an extra zone is free.",
	}
	ruleVersion = kit.Rule{
		Name: "database-version",
		Why:  "RDS offers only certain major versions. It upgrades the minor version automatically, so a pinned minor version would soon look like a downgrade.",
		Fix:  `Use a major version in quotes, such as "17" for postgres or "8.4" for mysql.`,
	}
	ruleExtendedSupport = kit.Rule{
		Name: "extended-support",
		Why:  "Once a version's standard support has ended, RDS charges for Extended Support, which can cost many times as much as the instance.",
		Fix:  "Upgrade to a newer version.",
	}
)

func check(in kit.Value, target kit.Target) {
	kit.CheckTags(in.Field("tags"), target, kit.NameTag)
	awstypes.CheckKey(in.Field("kmsKeyArn"), target, "database")
	checkName(in, target)
	checkNetwork(in, target)
	checkSize(in)
	checkSnapshot(in.Field("snapshot"), target)

	name, _ := in.Field("engine").Text()
	e, known := engineOf(name)
	if known {
		checkVersion(in.Field("version"), name, e)
	}
	checkIdentifier(in.Field("databaseName"), e.reservedDatabases)
	if user := in.Field("username"); checkIdentifier(user, e.reservedUsers) && name == "postgres" {
		switch text, _ := user.Text(); {
		case strings.EqualFold(text, "user"), strings.HasPrefix(strings.ToLower(text), "pg_"), strings.HasPrefix(strings.ToLower(text), "rds_"):
			user.Fail(kit.RuleInputValue, "is reserved", "choose another name, such as app")
		}
	}
}

// checkName asks first about the child that has the least room, so that the advice holds for all.
func checkName(in kit.Value, target kit.Target) {
	if awstypes.Role.AutoName.Check(in, target, monitoringSuffix) {
		awstypes.DBInstance.AutoName.Check(in, target, instanceSuffix)
	}
}

func checkNetwork(in kit.Value, target kit.Target) {
	network := in.Field("network")
	kit.CheckNetwork(network, target)
	tier, _ := in.Field("subnets").Text()
	isolated, isolatedKnown := kit.CountSubnets(network, "isolatedSubnetIds", target)
	count, known := kit.CountSubnets(network, "privateSubnetIds", target)
	switch {
	case in.Field("subnets").Unknown():
		return
	case tier == "isolated" && target.Offline && !known: // A placeholder for a network has only the required parts.
		return
	case tier == "isolated" && isolatedKnown && isolated == 0:
		in.Field("subnets").Fail(kit.RuleConflictingInputs, "is not a subnet tier of the network",
			kit.NetworkFix(network, "set isolatedSubnets: true on the Vpc", "list them under isolatedSubnetIds")+", or use private")
		return
	case tier == "isolated" || tier == "" && (isolated > 0 || !isolatedKnown):
		count, known = isolated, isolatedKnown
	}
	if known && count < 2 {
		network.Fail(ruleZones, "has subnets in fewer than two availability zones, and RDS requires two even without multiAz",
			kit.NetworkFix(network, "give the Vpc at least two zones, such as with azCount: 2", "list at least two subnets in the database's tier"))
	}
}

func checkSize(in kit.Value) {
	if text, known := in.Field("instanceClass").Text(); known {
		if _, ok := awstypes.ParseInstanceClass(text); !ok {
			in.Field("instanceClass").Fail(kit.RuleInputValue, "is not an RDS instance class",
				"write it like db.t4g.small or db.m7g.large; t classes go from micro to 2xlarge, and the others start at large")
		}
	}
	size, known := in.Field("storageGb").Int()
	if most, given := in.Field("maxStorageGb").Int(); known && given && most < awstypes.NextStorage(size) {
		in.Field("maxStorageGb").Fail(kit.RuleConflictingInputs, "is less than 10% above storageGb", "raise it, or leave it out")
	}
}

func checkSnapshot(snapshot kit.Value, target kit.Target) {
	text, known := snapshot.Text()
	if !known {
		return
	}
	if parts := strings.SplitN(text, ":", 7); parts[0] == "arn" {
		switch {
		case len(parts) < 7 || parts[2] != "rds" || parts[5] != "snapshot":
			snapshot.Fail(kit.RuleInputValue, "is not the ARN of a DB instance snapshot", "write it like arn:aws:rds:REGION:ACCOUNT:snapshot:NAME")
		case target.Region != "" && parts[3] != target.Region:
			snapshot.Fail(kit.RuleInputValue, "is in "+kit.Quote(parts[3])+", but the database is in "+target.Region, "copy the snapshot to "+target.Region)
		}
	} else if _, stray := kit.Stray(text, "-:"); stray || !startsWithLetter(text) { // Automated ones have a colon.
		snapshot.Fail(kit.RuleInputValue, "is not a valid snapshot name", "start with a letter, and use letters, digits and hyphens")
	}
}

func checkVersion(version kit.Value, name string, e engine) {
	text, known := version.Text()
	if !known {
		return
	}
	major, newest := awstypes.MajorVersion(name, text), e.versions[len(e.versions)-1]
	offered := slices.ContainsFunc(e.versions, func(v awstypes.Version) bool { return slices.Equal(v, major) })
	// RDS may offer the next few before this catalog knows of them.
	upcoming := major != nil && major[0] > newest[0] && major[0] <= newest[0]+3
	switch {
	case !offered && !upcoming:
		version.Fail(ruleVersion, "is not a supported major version of "+name, fmt.Sprintf("use one of %q", e.versions))
	case text != major.String():
		version.Fail(ruleVersion, "includes a minor version", fmt.Sprintf("write %q; AWS keeps the minor version up to date", major))
	case upcoming:
		version.Warn(ruleVersion, "is newer than any version that this catalog knows", "check that RDS offers it")
	case awstypes.InExtendedSupport(name, major):
		version.Warn(ruleExtendedSupport, fmt.Sprintf("is past standard support, so RDS adds $%d a month for each vCPU", awstypes.ExtendedSupportUSD),
			fmt.Sprintf("use %q", e.advised))
	}
}

func checkIdentifier(v kit.Value, reserved string) (ok bool) {
	text, known := v.Text()
	switch _, stray := kit.Stray(text, "_"); {
	case !known:
	case stray || !startsWithLetter(text):
		v.Fail(kit.RuleInputValue, "is not a valid name in RDS", "start with a letter, and use letters, digits and _")
	case slices.Contains(strings.Fields(reservedWords+" "+reserved), strings.ToLower(text)):
		v.Fail(kit.RuleInputValue, "is reserved", "choose another name, such as app")
	default:
		return true
	}
	return false
}

func startsWithLetter(text string) bool {
	lower := strings.ToLower(text)
	return lower != "" && lower[0] >= 'a' && lower[0] <= 'z'
}
