package kit

import (
	"fmt"
	"net/netip"
	"strings"
)

// Stray returns the first character of text that is neither an ASCII letter or digit nor in others.
func Stray(text, others string) (rune, bool) {
	for _, r := range text {
		alphanumeric := r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9'
		if !alphanumeric && !strings.ContainsRune(others, r) {
			return r, true
		}
	}
	return 0, false
}

// CheckCharacters reports known text that holds a character that Stray finds.
func CheckCharacters(v Value, others string) {
	text, _ := v.Text()
	if r, found := Stray(text, others); found {
		v.Fail(RuleInputValue, fmt.Sprintf("contains %q, which AWS does not allow here", r), "use letters, digits and "+Quote(others))
	}
}

// CheckRange returns the address range in v, if it is known and well-formed.
func CheckRange(v Value) (netip.Prefix, bool) {
	text, known := v.Text()
	if !known {
		return netip.Prefix{}, false
	}
	prefix, err := netip.ParsePrefix(text)
	address, notAddress := netip.ParseAddr(text)
	switch {
	case notAddress == nil:
		v.Fail(RuleAddressRange, "is an IP address, not a CIDR range",
			fmt.Sprintf("add a prefix length; %s/%d matches only that address", text, address.BitLen()))
	case err != nil || prefix.Addr().Is4In6():
		v.Fail(RuleAddressRange, "is not a CIDR range", "write it like 10.0.0.0/16")
	case prefix != prefix.Masked():
		v.Fail(RuleAddressRange, "has host bits set", "write "+prefix.Masked().String())
	default:
		return prefix, true
	}
	return netip.Prefix{}, false
}

// CheckDistinct reports each item of a list that repeats an earlier one, as a value or as a reference.
func CheckDistinct(list Value) {
	seen := map[string]Value{}
	for _, item := range list.Items() {
		key, known := item.Identity()
		if first, repeated := seen[key]; known && repeated {
			item.secret = item.secret || first.secret
			item.Fail(RuleInputValue, "repeats "+first.path.String(), "remove one of them")
		} else if known {
			seen[key] = item
		}
	}
}
