package vpc

import (
	"fmt"
	"net/netip"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/kit"
)

func check(in kit.Value, target kit.Target) {
	slots := mostZones
	if block, ok := checkBlock(in.Field("cidrBlock")); ok {
		slots = zoneSlots(block)
	}
	checkZoneCount(in, target, slots)
	checkZoneNames(in.Field("availabilityZones"), target, slots)
	checkNames(in, target)
	checkTags(in, target)

	if nat := in.Field("enableNat"); in.Field("haNat").True() && !nat.True() && !nat.Unknown() {
		in.Field("haNat").Fail(kit.RuleConflictingInputs, "has no effect without enableNat", "add enableNat: true, or remove haNat")
	}
	kit.CheckDistinct(in.Field("gatewayEndpoints"))
	checkServices(in, target)
}

// quotas leaves out internet gateways, whose quota follows that of VPCs.
func quotas(in kit.Value, target kit.Target) map[kit.Quota]int {
	_, zones := foreseeZones(in, target)
	return map[kit.Quota]int{
		{Of: "VPCs", Limit: 5}:                 1,
		{Of: "Elastic IP addresses", Limit: 5}: natCount(in.Field("enableNat").True(), in.Field("haNat").True(), zones),
	}
}

// specialBlocks are judged in order, and the first that overlaps decides.
var specialBlocks = []struct {
	block   string
	refused bool
	why     string
}{
	{"0.0.0.0/8", true, "which AWS does not allow"},
	{"127.0.0.0/8", true, "which is for loopback"},
	{"169.254.0.0/16", true, "which is link-local"},
	{"224.0.0.0/4", true, "which is for multicast"},
	{"172.17.0.0/16", false, "which Docker and some AWS services use"},
	{"172.31.0.0/16", false, "which the default VPC uses"},
	{"100.64.0.0/10", false, "where AWS does not let you add a private CIDR range later"},
	{"198.19.0.0/16", false, "where AWS does not let you add a private CIDR range later"},
}

func checkBlock(v kit.Value) (netip.Prefix, bool) {
	block, ok := kit.CheckRange(v)
	switch {
	case !ok:
		return block, false
	case !block.Addr().Is4():
		v.Fail(kit.RuleAddressRange, "is not an IPv4 range", "write one like 10.0.0.0/16; ipv6: true adds IPv6")
		return block, false
	case block.Bits() < widestPrefix || block.Bits() > narrowestPrefix:
		nearest := netip.PrefixFrom(block.Addr(), min(max(block.Bits(), widestPrefix), narrowestPrefix)).Masked()
		v.Fail(kit.RuleAddressRange, fmt.Sprintf("is not between /%d and /%d", widestPrefix, narrowestPrefix), "use a range like "+nearest.String())
		return block, false
	}
	const hint = "use a range in 10.0.0.0/8"
	for _, special := range specialBlocks {
		if fault := "is in " + special.block + ", " + special.why; netip.MustParsePrefix(special.block).Overlaps(block) {
			if special.refused {
				v.Fail(kit.RuleAddressRange, fault, hint)
			} else {
				v.Warn(kit.RuleAddressRange, fault, hint)
			}
			return block, true
		}
	}
	if !block.Addr().IsPrivate() {
		v.Warn(kit.RuleAddressRange, "is a public range, so the VPC could not reach the internet hosts that use those addresses", hint)
	}
	return block, true
}

// checkNames reports the resource's name once, however many AWS names it would break.
func checkNames(in kit.Value, target kit.Target) {
	mode, _ := in.Field("flowLogs").Text()
	if mode != "off" && (!awstypes.Role.AutoName.Check(in, target, roleSuffix) || !awstypes.LogGroup.AutoName.Check(in, target, logGroupSuffix)) {
		return
	}
	if len(in.Field("interfaceEndpoints").Items()) > 0 {
		awstypes.SecurityGroup.AutoName.Check(in, target, endpointsSuffix)
	}
}

func checkTags(in kit.Value, target kit.Target) {
	if !kit.CheckTags(in.Field("tags"), target, kit.NameTag) {
		return
	}
	common := []string{kit.NameTag}
	for key := range in.Field("tags").Entries() {
		common = append(common, key)
	}
	kit.CheckTags(in.Field("publicSubnetTags"), target, common...)
	kit.CheckTags(in.Field("privateSubnetTags"), target, common...)
}
