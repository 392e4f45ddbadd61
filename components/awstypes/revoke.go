package awstypes

import (
	"encoding/json"
	"strings"

	"github.com/secopslog/blueprint/components/kit"
)

// IPPermissions is the value of the AWS CLI's --ip-permissions that names one rule.
func IPPermissions(t kit.Traffic) string {
	type object = map[string]any
	permission := object{"IpProtocol": strings.Replace(t.Protocol, "all", "-1", 1)}
	if HasPorts(t.Protocol) || strings.HasPrefix(t.Protocol, "icmp") {
		permission["FromPort"], permission["ToPort"] = t.FromPort, t.ToPort
	}
	switch account, group, isRemote := strings.Cut(t.Peer, "/"); {
	case t.Range.Addr().Is4():
		permission["IpRanges"] = []object{{"CidrIp": t.Range}}
	case t.Range.Addr().Is6():
		permission["Ipv6Ranges"] = []object{{"CidrIpv6": t.Range}}
	case strings.HasPrefix(t.Peer, "pl-"):
		permission["PrefixListIds"] = []object{{"PrefixListId": t.Peer}}
	case isRemote:
		permission["UserIdGroupPairs"] = []object{{"UserId": account, "GroupId": group}}
	default:
		permission["UserIdGroupPairs"] = []object{{"GroupId": t.Peer}}
	}
	text, _ := json.Marshal([]object{permission}) // Strings, numbers and prefixes always encode.
	return string(text)
}
