package securebucket

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/kit"
)

// retention is what the real rules for one prefix add up to.
type retention struct {
	// days has the soonest day of each action, by the name of its input.
	days        map[string]int
	transitions []any
}

const abortInput = "abortUploadsAfterDays"

func (im *importer) lifecycle() {
	found, values := im.setting(awstypes.BucketLifecycle)
	im.Adopt("lifecycle", found, "lifecycle")
	byPrefix := map[string]*retention{"": {days: map[string]int{}}}
	for _, rule := range kit.InspectList(values.Get("rules")) {
		if rest := addRule(byPrefix, rule.AsMap()); rest != nil {
			im.Drops("lifecycle", "the lifecycle rule %s, where it %s", kit.Quote(kit.Text(rule.AsMap(), "id")), strings.Join(rest, " and "))
		}
	}

	uploadDays := cmp.Or(byPrefix[""].days[abortInput], staleUploadDays)
	if byPrefix[""].days[abortInput] == 0 {
		im.Tightens(fmt.Sprintf("incomplete multipart uploads will be removed after %d days", uploadDays), "uploads that take longer")
	}
	lifecycle, moves := object{}, false
	for _, prefix := range slices.Sorted(maps.Keys(byPrefix)) {
		if days := byPrefix[prefix].days[abortInput]; days > 0 && days < uploadDays {
			im.Drops("lifecycle", "the earlier cleanup of incomplete multipart uploads under %s", kit.Quote(prefix))
		}
		rule := expiriesOf(byPrefix, prefix)
		if transitions := byPrefix[prefix].transitions; transitions != nil {
			rule["transitions"] = transitions
		}
		if len(rule) == 0 {
			continue
		}
		if why := im.fault(object{"lifecycle": withRule(lifecycle, prefix, rule)}); why != "" {
			im.Drops("lifecycle", "the lifecycle rules for %s (%s)", objectsUnder(prefix), why)
			continue
		}
		lifecycle, moves = withRule(lifecycle, prefix, rule), moves || rule["transitions"] != nil
		im.KeepsBy("lifecycle", "the lifecycle of %s: %s", objectsUnder(prefix), strings.Join(slices.Sorted(maps.Keys(rule)), ", "))
	}
	if uploadDays != staleUploadDays {
		lifecycle[abortInput] = uploadDays
	}
	if moves && kit.Text(values, "transitionDefaultMinimumObjectSize") == "varies_by_storage_class" {
		im.Tightens("objects under 128 KB will no longer move to Glacier", "")
	}
	im.inputs["lifecycle"] = lifecycle
}

// addRule adds what can be expressed of a rule, and says what else it does.
func addRule(byPrefix map[string]*retention, rule property.Map) (rest []string) {
	prefix, limits := awstypes.LifecycleFilter(rule)
	if kit.Text(rule, "status") != "Enabled" {
		return []string{"is disabled"}
	} else if slices.ContainsFunc(limits, func(limit property.Value) bool { return !limit.IsNull() }) {
		return []string{"selects objects by tag or size"}
	}
	if byPrefix[prefix] == nil {
		byPrefix[prefix] = &retention{days: map[string]int{}}
	}
	r := byPrefix[prefix]
	add := func(input string, path ...any) {
		if days := int(kit.Number(rule, path...)); days > 0 {
			r.days[input] = min(days, cmp.Or(r.days[input], days))
		}
	}
	add("expireAfterDays", "expiration", "days")
	add(abortInput, "abortIncompleteMultipartUpload", "daysAfterInitiation")
	if kit.Number(rule, "noncurrentVersionExpiration", "newerNoncurrentVersions") > 0 { // Without the number, more would be deleted.
		rest = append(rest, "keeps a number of old versions")
	} else {
		add("oldVersionDays", "noncurrentVersionExpiration", "noncurrentDays")
	}
	dated := kit.Text(rule, "expiration", "date") != ""
	for i := range kit.InspectList(rule.Get("transitions")) {
		if kit.Text(rule, "transitions", i, "date") != "" {
			dated = true
			continue
		}
		r.transitions = append(r.transitions,
			object{"afterDays": kit.Number(rule, "transitions", i, "days"), "storageClass": kit.Text(rule, "transitions", i, "storageClass")})
	}
	if dated {
		rest = append(rest, "acts on a date")
	}
	if kit.True(rule, "expiration", "expiredObjectDeleteMarker") {
		rest = append(rest, "removes expired delete markers")
	}
	if len(kit.InspectList(rule.Get("noncurrentVersionTransitions"))) > 0 {
		rest = append(rest, "moves old versions")
	}
	return rest
}

// expiriesOf leaves out an expiry that never applies, since a shorter prefix has a sooner one.
func expiriesOf(byPrefix map[string]*retention, prefix string) object {
	rule := object{}
	for _, input := range []string{"expireAfterDays", "oldVersionDays"} {
		days := byPrefix[prefix].days[input]
		for wider, other := range byPrefix {
			if sooner := other.days[input]; sooner > 0 && sooner < days && strings.HasPrefix(prefix, wider) {
				days = 0
			}
		}
		if days > 0 {
			rule[input] = days
		}
	}
	return rule
}

// withRule adds to a copy of the input lifecycle. The prefix "" comes first.
func withRule(lifecycle object, prefix string, rule object) object {
	rule = maps.Clone(rule)
	if prefix == "" {
		return rule
	}
	rule["prefix"], lifecycle = prefix, maps.Clone(lifecycle)
	rules, _ := lifecycle["rules"].([]any)
	lifecycle["rules"] = append(slices.Clip(rules), rule)
	return lifecycle
}
