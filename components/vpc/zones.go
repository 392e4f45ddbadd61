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
	Why:  "A subnet's range follows from its zone's letter, a to f (a to d in a /24), and the zone must be one of the region's.",
	Fix:  "Use zones of the stack's region, no more than it has, or a larger cidrBlock.",
}

// lookUpZones returns the sorted zones to use. It leaves out Local and Wavelength Zones, and does not
// filter by health: a zone that drops off the list would take its subnets with it.
func lookUpZones(b *kit.Builder, args Args) ([]string, error) {
	if args.AvailabilityZones != nil {
		return slices.Sorted(slices.Values(args.AvailabilityZones)), nil
	}
	found, err := aws.GetAvailabilityZones(b.Context, &aws.GetAvailabilityZonesArgs{
		Filters: []aws.GetAvailabilityZonesFilter{{Name: "opt-in-status", Values: []string{"opt-in-not-required"}}},
	}, b.Parent())
	if err != nil {
		return nil, fmt.Errorf("looking up the zones of %s: %w", b.Name, err)
	}
	zones := slices.DeleteFunc(slices.Sorted(slices.Values(found.Names)), func(zone string) bool { return slot(zone) >= mostZones })
	if len(zones) < *args.AzCount {
		return nil, fmt.Errorf("%s: azCount %d is more than the %d zones that AWS lists for this account (%s); lower it, or name availabilityZones",
			b.Name, *args.AzCount, len(zones), strings.Join(zones, ", "))
	}
	return zones[:*args.AzCount], b.UseZones(zones)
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
		v.Fail(ruleZones, fmt.Sprintf("is more than the %d zones of %s", len(zones), target.Region), fmt.Sprintf("use at most %d", len(zones)))
	case count > slots || zones != nil && slot(zones[count-1]) >= slots:
		v.Fail(ruleZones, "needs a zone beyond d, for which a /24 has no room", "use fewer zones, or a cidrBlock of /23 or larger")
	}
}

func checkZoneNames(list kit.Value, regionName string, slots int) {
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
			item.Fail(ruleZones, "is not the name of an availability zone", "write the region and a letter, like eu-west-1a; zone ids and Local Zones will not do")
		case regionName != "" && zoneRegion != regionName:
			item.Fail(ruleZones, "is not in "+regionName, "use a zone of that region, like "+regionName+"a")
		case possible != nil && !slices.Contains(possible, zone):
			item.Fail(ruleZones, "does not exist", "use one of "+strings.Join(possible, ", "))
		case slot(zone) >= slots:
			item.Fail(ruleZones, fmt.Sprintf("has no room in this cidrBlock, which holds zones a to %c", 'a'+slots-1),
				"use an earlier zone; a cidrBlock of /23 or larger holds a to f")
		default:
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
