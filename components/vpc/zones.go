package vpc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/region"
)

var ruleZones = kit.Rule{
	Name: "zones",
	Why: "Each availability zone must be in the stack's region. Its letter determines its subnets' CIDR ranges, so it must be a to f (a to d in a /24). " +
		"An unrecognized zone is only a warning, because AWS adds zones; a preview checks it with AWS.",
	Fix: "Use availability zones of the stack's region, lower azCount, or use a larger cidrBlock.",
}

// lookUpZones returns the sorted zones to use.
func (n *network) lookUpZones() ([]string, error) {
	if named := slices.Sorted(slices.Values(n.args.AvailabilityZones)); named != nil {
		n.region, _ = regionOf(named[0])
		usual := region.Zones(n.region)
		if kit.IsOffline(n.Context.Context()) || !slices.ContainsFunc(named, func(zone string) bool { return !slices.Contains(usual, zone) }) {
			return named, nil
		}
		_, err := n.accountZones()
		return named, err
	}
	zones, err := n.accountZones()
	if err != nil {
		return nil, err
	}
	if zones == nil {
		zones = likelyZones(n.region, *n.args.AzCount)
	}
	if len(zones) < *n.args.AzCount {
		return nil, fmt.Errorf("%s: azCount %d is more than the %d zones that AWS lists for this account (%s); lower it, or set availabilityZones",
			n.Name, *n.args.AzCount, len(zones), strings.Join(zones, ", "))
	}
	return zones[:*n.args.AzCount], nil
}

// accountZones asks AWS, and checks the inputs against its answer. It leaves out Local and Wavelength Zones,
// and does not filter by health: a zone that drops off the list would take its subnets with it.
// It returns nil in a preview whose provider has unknown settings, since that provider answers nothing.
func (n *network) accountZones() ([]string, error) {
	found, err := aws.GetAvailabilityZones(n.Context, &aws.GetAvailabilityZonesArgs{
		Filters: []aws.GetAvailabilityZonesFilter{{Name: "opt-in-status", Values: []string{"opt-in-not-required"}}},
	}, n.Parent())
	switch {
	case err != nil:
		return nil, fmt.Errorf("looking up the zones of %s: %w", n.Name, err)
	case len(found.Names) == 0 && n.Context.DryRun():
		return nil, nil
	}
	zones := slices.DeleteFunc(append([]string{}, found.Names...), func(zone string) bool { return slot(zone) >= mostZones })
	slices.Sort(zones)
	return zones, n.UseZones(zones)
}

// likelyZones are those that a preview shows when it cannot ask.
func likelyZones(regionName string, count int) []string {
	if region.Known(regionName) {
		return region.Zones(regionName)
	}
	zones := make([]string, count)
	for i := range zones {
		zones[i] = regionName + string(rune('a'+i))
	}
	return zones
}

// azCount is the number of zones asked for by count, default included.
func azCount(in kit.Value) (count int, known bool) {
	if count := in.Field("azCount"); count.Given() {
		return count.Int()
	}
	return int(inputs().Field("azCount").Default.(float64)), !in.Field("availabilityZones").Given()
}

var inputs = kit.ShapeOf[Args]()

// regionZones are the zones that azCount chooses from, or nil while they are unknown.
func regionZones(target kit.Target) []string {
	if target.Zones != nil {
		return target.Zones
	}
	return region.Zones(target.Region)
}

func checkZoneCount(in kit.Value, target kit.Target, slots int) {
	count, known := azCount(in)
	zones := regionZones(target)
	switch v := in.Field("azCount"); {
	case !known:
	case zones != nil && count > len(zones):
		hint := fmt.Sprintf("use at most %d", len(zones))
		if target.Zones == nil {
			hint += "; if the account has more, list them in availabilityZones"
		}
		v.Fail(ruleZones, fmt.Sprintf("is more than the %d zones of %s", len(zones), target.Region), hint)
	case count > slots || zones != nil && slot(zones[count-1]) >= slots:
		v.Fail(ruleZones, "needs a zone after d, but a /24 has room only for zones a to d", "use fewer zones, or a cidrBlock of /23 or larger")
	}
}

func checkZoneNames(list kit.Value, target kit.Target, slots int) {
	regionName := target.Region
	kit.CheckDistinct(list)
	for _, item := range list.Items() {
		zone, known := item.Text()
		if !known {
			continue
		}
		zoneRegion, wellFormed := regionOf(zone)
		possible := region.PossibleZones(zoneRegion)
		switch {
		case !wellFormed:
			item.Fail(ruleZones, "is not the name of an availability zone", "write the region and a letter, like eu-west-1a; zone ids and Local Zones are not supported")
		case regionName != "" && zoneRegion != regionName:
			item.Fail(ruleZones, "is not in "+regionName, "use a zone of that region, like "+regionName+"a")
		case slot(zone) >= slots:
			item.Fail(ruleZones, fmt.Sprintf("does not fit in this cidrBlock, which has room for zones a to %c", 'a'+slots-1),
				"use an earlier zone; a cidrBlock of /23 or larger has room for a to f")
		case target.Zones != nil && !slices.Contains(target.Zones, zone):
			item.Fail(ruleZones, "is not a zone that AWS lists for this account", "use one of "+strings.Join(target.Zones, ", "))
		default:
			if possible != nil && !slices.Contains(possible, zone) {
				item.Warn(ruleZones, "is not a zone that this version of blueprint knows", "unless AWS has added it, use one of "+strings.Join(possible, ", "))
			}
			regionName = zoneRegion // Even with no region known, all zones must share one.
		}
	}
}

// regionOf splits a zone's name, whose one digit group ends the region: a Local Zone has two.
func regionOf(zone string) (name string, ok bool) {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	name = strings.TrimRight(zone, letters)
	words := strings.TrimRight(name, "0123456789")
	return name, len(zone) == len(name)+1 && words != name && strings.Count(words, "-") >= 2 &&
		strings.HasSuffix(words, "-") && strings.Trim(words, letters+"-") == ""
}
