package access

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	pulumiresource "github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/urn"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/resource"
)

// names gives ids and ARNs the names of the blueprint. A resource has one name on both sides
// of a run, so that a rename or a replacement changes nobody's access.
type names struct {
	Options
	tree     *resource.Tree
	byHandle map[string]*resource.Change
	// siblings counts the resources of each type that each owner has.
	siblings map[[2]string]int
	// ownerOf gives the blueprint's resource behind each name.
	ownerOf map[string]string
	// neighbours names the resources of other stacks. It may be nil.
	neighbours *names
}

func newNames(changes []resource.Change, options Options) *names {
	n := &names{options, resource.NewTree(options.Catalog, changes), map[string]*resource.Change{}, map[[2]string]int{}, map[string]string{}, nil}
	n.Accounts = append(slices.Clone(n.Accounts), ExampleAccount)
	for i := range changes {
		change := &changes[i]
		if !change.IsCloudResource() {
			continue
		}
		n.ownerOf[n.qualified(change)], n.ownerOf[n.owner(change)] = n.owner(change), n.owner(change)
		if n.tree.Find(change.URN) == change {
			n.siblings[[2]string{n.tree.Owner(change).URN, change.Type}]++
		}
		for _, r := range []*resource.Resource{change.Old, change.New} {
			if r == nil || !hasOwnID(r) {
				continue
			}
			arn := kit.Text(r.Outputs, "arn")
			n.byHandle[r.ID] = change
			if r.InputWith(arn) == "" { // A secret's version repeats the secret's ARN.
				n.byHandle[arn] = change
			}
			for _, output := range r.Outputs.All {
				if address, err := netip.ParseAddr(fmt.Sprint(plain(output))); err == nil { // offline, it is made up
					n.byHandle[netip.PrefixFrom(address, address.BitLen()).String()] = change
				}
			}
			if account := AccountOf(arn); account != "" && !slices.Contains(n.Accounts, account) {
				n.Accounts = append(n.Accounts, account)
			}
		}
	}
	delete(n.byHandle, "")
	if len(options.Neighbours) > 0 {
		n.neighbours = newNames(creations(options.Neighbours), Options{Catalog: options.Catalog, Qualify: true})
	}
	return n
}

// hasOwnID tells a resource from a setting of it, which has the same id and no ARN.
func hasOwnID(r *resource.Resource) bool {
	return kit.Text(r.Outputs, "arn") != "" || r.InputWith(r.ID) == ""
}

func (n *names) qualified(change *resource.Change) string {
	if at := urn.URN(change.URN); n.Qualify {
		return string(at.Project()) + "/" + string(at.Stack()) + "/" + change.Name
	}
	return change.Name
}

func (n *names) owner(change *resource.Change) string { return n.qualified(n.tree.Owner(change)) }

// of names a resource after its owner if it is what that component stands for: the child that is named after it,
// as a Queue's queue is, or else the only one of the type that it declares first.
func (n *names) of(change *resource.Change) string {
	owner, parent := n.tree.Owner(change), n.tree.Parent(change)
	if parent == nil {
		return n.qualified(change)
	}
	entry := n.Catalog.Lookup(parent.Type)
	switch {
	case entry == nil || len(entry.Types) == 0:
	case parent == owner && change.Name == parent.Name+"-"+strings.ToLower(entry.Name()),
		entry.Types[0].Token == change.Type && n.siblings[[2]string{owner.URN, change.Type}] == 1:
		return n.qualified(owner)
	}
	return n.qualified(change)
}

// resolve names an id or an ARN. Within is what follows the ARN of a resource of the stack, such as /*.
func (n *names) resolve(handle string) (name, within string) {
	for end := len(handle); end > 0; end = strings.LastIndexAny(handle[:end], "/:") {
		if change := n.byHandle[handle[:end]]; change != nil && (end == len(handle) || strings.HasPrefix(handle, "arn:")) {
			return n.of(change), handle[end:]
		}
	}
	if n.neighbours != nil {
		return n.neighbours.resolve(handle)
	}
	return handle, ""
}

func (n *names) name(handle string) string {
	name, within := n.resolve(handle)
	return name + within
}

// AccountOf gives the account in an ARN, or the text itself if it is an account's id.
func AccountOf(text string) string {
	const accountPart, length = 4, 12
	if parts := strings.Split(text, ":"); parts[0] == "arn" && len(parts) > accountPart {
		text = parts[accountPart]
	}
	if len(text) != length || strings.Trim(text, "0123456789") != "" {
		return ""
	}
	return text
}

// ExampleAccount is the one that AWS keeps for its documentation, and the sandbox's own.
const ExampleAccount = "123456789012"

// foreign gives the account of an ARN or id, unless it is the stack's own.
func (s *side) foreign(text string) string {
	if account := AccountOf(text); !slices.Contains(s.own, account) {
		return account
	}
	return ""
}

// isThisAccount is false for each account of a stack that has several, so that one is not taken for another.
func (s *side) isThisAccount(account string) bool {
	return slices.Contains(s.own, account) &&
		(account == ExampleAccount || !slices.ContainsFunc(s.own, func(other string) bool { return other != account && other != ExampleAccount }))
}

// AccountsOf lists the accounts that a stack's AWS providers name as theirs. Config has the default one's settings, by full key.
func AccountsOf(changes []resource.Change, config property.Map) []string {
	var settings property.Map
	for key, value := range config.All {
		if name, isAWS := strings.CutPrefix(key, "aws:"); isAWS {
			settings = settings.Set(name, value)
		}
	}
	accounts := OwnAccounts(settings)
	for _, change := range changes {
		if change.Type == "pulumi:providers:aws" {
			accounts = append(accounts, OwnAccounts(cmp.Or(change.New, change.Old).Inputs)...)
		}
	}
	return accounts
}

// digits spells out an account id that YAML read as a number.
func digits(_ any, v property.Value) property.Value {
	if v.IsNumber() {
		return property.New(fmt.Sprintf("%.0f", v.AsNumber()))
	}
	return v
}

// OwnAccounts lists the accounts that an AWS provider's settings name as its own.
func OwnAccounts(settings property.Map) (accounts []string) {
	for _, key := range []string{"allowedAccountIds", "assumeRole"} {
		// Stack config holds a list or a mapping as JSON.
		text := fmt.Sprint(pulumiresource.ToResourcePropertyValue(kit.MapElements(settings.Get(key), digits)).Mappable())
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(` ,"[]{}`, r) }) {
			if _, arn, isARN := strings.Cut(word, "arn:"); isARN {
				word = "arn:" + arn
			} else if key == "assumeRole" {
				continue
			}
			if account := AccountOf(word); account != "" {
				accounts = append(accounts, account)
			}
		}
	}
	return accounts
}
