package access

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/resource"
)

const internet = "the internet"

// declaration knows the default catalog's types and their equivalents, whatever the catalog is.
func (n *names) declaration(token string) *kit.ResourceType {
	if declared := n.Catalog.ResourceType(token); declared != nil {
		return declared
	}
	all := awstypes.All()
	if i := slices.IndexFunc(all, func(t *kit.ResourceType) bool { return t.Token == token || slices.Contains(t.Equivalents, token) }); i >= 0 {
		return all[i]
	}
	return &kit.ResourceType{}
}

// readTraffic lists the rules of security groups, for the groups and for their members.
func (s *side) readTraffic(parts []part) {
	members, named := map[string][]part{}, map[string]bool{}
	var firewalls []part
	for _, p := range parts {
		if s.declaration(p.Type).Firewall != nil {
			firewalls = append(firewalls, p)
			continue
		}
		for _, id := range s.groupsOf(p) {
			if group, known := s.byID[id]; !known {
				s.add(p, fact{subject: subject{Kind: Traffic, Who: s.of(p.change), What: "everything that its security group " + s.name(id) + " may reach"}, action: "as a member"})
			} else {
				members[id], named[id] = append(members[id], p), named[id] || s.owner(group.change) == s.owner(p.change)
			}
		}
	}
	// The group's own name comes first. If its own component is in it, only that member's is listed.
	standsFor := func(id, name string) []string {
		names := []string{name}
		for _, member := range members[id] {
			names = append(names, s.of(member.change))
		}
		return names
	}
	for _, p := range firewalls {
		firewall := s.declaration(p.Type).Firewall
		allowed, complete := firewall.Allows(p.Inputs)
		if !complete {
			s.pending[p.change.URN] = true
			s.notUnderstood(p, "a security group rule is not known before it is deployed", fmt.Sprintf("%#v", p.Inputs))
		}
		id := cmp.Or(kit.FirstText(p.Inputs, firewall.Group...), p.ID)
		for _, t := range allowed {
			if t.Range.IsValid() {
				t.Peer = t.Range.String()
			}
			for i, inside := range standsFor(id, cmp.Or(s.name(id), s.owner(p.change))) {
				for j, outside := range standsFor(t.Peer, s.name(t.Peer)) {
					f := trafficFact(t, inside, outside)
					f.unlisted = i == 0 && named[id] || j == 0 && named[t.Peer]
					s.add(p, f)
				}
			}
		}
	}
}

// groupsOf lists the security groups that a resource is in.
func (s *side) groupsOf(p part) (ids []string) {
	var walk func(v property.Value, isGroup bool)
	walk = func(v property.Value, isGroup bool) {
		if isGroup && v.IsString() && !v.Secret() {
			ids = append(ids, v.AsString())
		} else if isGroup && (v.IsComputed() || v.Secret()) {
			s.notKnownYet(p, "a security group that it is in")
			return
		}
		kit.MapElements(v, func(step any, element property.Value) property.Value {
			key, isKey := step.(string)
			key = strings.ToLower(key)
			walk(element, !isKey && isGroup || strings.HasSuffix(key, "securitygroups") || strings.HasSuffix(key, "securitygroupids"))
			return element
		})
	}
	walk(property.New(p.Inputs), false)
	return ids
}

func trafficFact(t kit.Traffic, inside, outside string) fact {
	f := fact{subject: subject{Kind: Traffic, Who: outside, What: inside}, action: awstypes.Ports(t), origin: origin{Secret: t.Secret}}
	if t.Egress {
		f.Who, f.What, f.detail = inside, outside, "egress"
	} else if f.Range = t.Range; awstypes.IsPublic(t.Range) {
		f.Outsider = Public
	}
	if t.Secret {
		f.action, f.detail = "[secret]", f.detail+f.action
	}
	return f
}

// readRoutes lists the subnets' routes through a gateway.
func (s *side) readRoutes(parts []part) {
	subnets := map[string][]part{} // by route table
	var routes []part
	for _, p := range parts {
		switch drawing := s.declaration(p.Type).Drawing; {
		case drawing == nil || drawing.As != kit.SymbolLink:
		case drawing.Destination != nil:
			routes = append(routes, p)
		default:
			if subnet, known := s.byID[kit.Text(p.Inputs, drawing.From)]; known {
				table := kit.FirstText(p.Inputs, drawing.To...)
				subnets[table] = append(subnets[table], subnet)
			}
		}
	}
	for _, p := range routes {
		drawing := s.declaration(p.Type).Drawing
		f := fact{subject: subject{Kind: Route, What: kit.FirstText(p.Inputs, drawing.Destination...)}}
		if strings.HasSuffix(f.What, "/0") {
			f.What, f.detail = internet, f.What
		}
		through := slices.IndexFunc(drawing.To, func(key string) bool { return !p.Inputs.Get(key).IsNull() })
		switch key := append([]string{""}, drawing.To...)[through+1]; key {
		case "gatewayId":
			f.action, f.Outsider = "in both directions, through an internet gateway", Public
		case "natGatewayId":
			f.action = "through a NAT gateway"
		case "egressOnlyGatewayId":
			f.action = "over IPv6, through an egress-only gateway"
		default:
			f.action = "through another gateway"
		}
		users := subnets[kit.Text(p.Inputs, drawing.From)]
		if users == nil {
			f.Who = "the subnets of " + s.owner(p.change)
			s.add(p, f)
		}
		for _, subnet := range users {
			each := f
			each.Who, each.detail = s.subnetsLike(subnet), f.detail+strings.TrimPrefix(subnet.change.Name, resource.NameOf(subnet.change.Parent))
			s.add(p, each)
		}
	}
}

func (s *side) subnetsLike(subnet part) string {
	drawing := s.declaration(subnet.Type).Drawing
	if drawing == nil || drawing.Tier == nil {
		return s.of(subnet.change)
	}
	return "the " + drawing.Tier(strings.TrimPrefix(subnet.Name, resource.NameOf(subnet.Parent)+"-")) + " subnets of " + s.owner(subnet.change)
}
