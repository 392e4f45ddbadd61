package access

import (
	"slices"
	"strconv"
	"strings"
)

// counted is the kind of the entry that Condense puts in place of many. Who is their number, and What their components.
const counted Kind = "counted"

// Counted reports the entry that Condense puts in place of many.
func (e Entry) Counted() bool { return e.Kind == counted }

// staysInside reports access that no blueprint chooses: from one child of a component to another,
// or an AWS service's to a role that is only a child.
func (e Entry) staysInside() bool {
	if e.Outsider != "" || e.Secret || e.Kind == Denial || e.rank() == 0 {
		return false
	}
	return e.parties[0] == e.Owner && e.Who != e.What || e.Kind == AssumeRole && strings.HasPrefix(e.Who, servicePrefix)
}

// Condense shortens gains or losses for a reader. It counts, in one last entry, what stays inside a component
// that is created or deleted as a whole. Any change to a component that lives on is still listed.
func Condense(entries []Entry) (condensed []Entry) {
	var inside []Entry
	var owners []string
	for i, e := range entries {
		switch {
		case e.withOwner && e.staysInside():
			inside, owners = append(inside, e), append(owners, e.Owner)
		case i > 0 && e.repeatsForStreams(entries[i-1]) && len(condensed) > 0 && condensed[len(condensed)-1].What == entries[i-1].What:
			condensed[len(condensed)-1].What += " and its log streams"
		default:
			condensed = append(condensed, e)
		}
	}
	if len(inside) < 2 {
		return append(condensed, inside...)
	}
	slices.Sort(owners)
	return append(condensed, Entry{Kind: counted, Who: strconv.Itoa(len(inside)), What: strings.Join(slices.Compact(owners), ", "), URN: inside[0].URN})
}

// repeatsForStreams reports an entry that gives on the streams of a log group just what the other gives on the group.
func (e Entry) repeatsForStreams(group Entry) bool {
	return strings.Contains(e.What, ":log-group:") && e.What == group.What+":*" && slices.Equal(e.Access, group.Access) &&
		e.Kind == group.Kind && e.Who == group.Who && e.When == group.When && e.Outsider == group.Outsider
}
