package guard

import (
	"slices"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/resource"
)

// RuleChangesAccount keeps a stack in its AWS account.
var RuleChangesAccount = kit.Rule{
	Name: "changes-account",
	Why:  "Resources cannot be moved to another AWS account. Each one is created again there, empty, and the old one is left unmanaged.",
	Fix:  "Undo the edit of assumeRole or allowedAccountIds, or pass --allow-destroy NAME. If the account may still be the same, --allow-harm NAME is enough.",
}

// accountLosses has one loss for each of the blueprint's resources whose account may change. It covers the children.
func (t tree) accountLosses(destroy, harm map[string]bool) (losses []Loss) {
	var owners []*resource.Change
	parts := map[*resource.Change][]*resource.Change{}
	for i := range t.Changes {
		if change := &t.Changes[i]; change.Account != nil && (change.Op != resource.Delete || change.LeavesAccount()) {
			owner := t.Owner(change)
			if parts[owner] = append(parts[owner], change); len(parts[owner]) == 1 {
				owners = append(owners, owner)
			}
		}
	}
	for _, owner := range owners {
		moved := max(slices.IndexFunc(parts[owner], func(part *resource.Change) bool { return part.LeavesAccount() }), 0)
		account := parts[owner][moved].Account
		loss := Loss{
			Rule: RuleChangesAccount.Name, URN: owner.URN, Type: owner.Type, Name: owner.Name, Owner: owner.Name, Subject: t.NameFor(owner),
			Op: resource.Update, Allowed: destroy[owner.URN] || harm[owner.URN] && !account.Moves,
			Why: "its provider changes from " + account.From + " to " + account.To + "; the resource is not moved, so it would not be found if that is a different account",
		}
		if account.Moves {
			loss.Op, loss.Why = resource.Replace, "it is created again in "+account.To+", and the old one stays unmanaged in "+account.From
			if !slices.ContainsFunc(parts[owner], func(part *resource.Change) bool { return part.Op != resource.Delete }) {
				loss.Op, loss.Why = resource.Retain, "its resources in "+account.From+" are not deleted, and stay there unmanaged"
			}
			var held []string
			for _, part := range parts[owner] {
				held = append(held, t.holds(part))
			}
			slices.Sort(held)
			if all := join(slices.Compact(held)...); all != "" {
				loss.Why += ", with " + all
			}
		}
		losses = append(losses, loss)
	}
	return losses
}
